import pytest

from shiftlab.data.tables import MAX_TEXT
from shiftlab.errors import SettingsError
from tests.data.uploads.files import asked, read, refused

HEADER = "text,label,source\n"
BODY = "".join(f"Review number {n},{'ab'[n % 2]},{'XYZ'[n % 3]}\n" for n in range(36))


def test_labels_and_sources_in_any_case_are_one_value_in_their_commonest_spelling():
    text = "a,GOOD,Web\nb,good,web\nc,good,ｗｅｂ\nd,Good.,web\ne,bad,Shop\n"
    about = read("texts", HEADER + text).about
    assert about["counts"] == {"web": {"bad": 0, "good": 4}, "Shop": {"bad": 1, "good": 0}}
    assert about["preview"][0] == {"text": "a", "label": "good", "source": "web"}
    assert about["mean_length"] == 1


def test_duplicates_go_whatever_their_case_spacing_or_source():
    text = "Very good,p,A\nvery  GOOD,p,B\n很好吃,p,A\n很 好吃,p,B\nPoor,n,B\nVery good,n,B\n"
    reading = read("texts", HEADER + text)
    assert reading.rows == [("Very good", "p", "A"), ("很好吃", "p", "A"), ("Poor", "n", "B")]
    assert reading.warnings == [
        "2 rows were left out: the same text as an earlier row. Rows 3, 5.",
        "Row 7 was left out: the same text as an earlier row, but another label.",
    ]


def test_every_unusable_row_is_counted_and_named():
    faulty = f",a,X\nUnlabelled,,X\nBroken,#N/A,X\nNowhere,a\n{'x' * (MAX_TEXT + 1)},a,X\nOdd,c,X\n"
    reading = read("texts", HEADER + faulty + BODY)
    assert reading.about["row_count"] == 36
    assert reading.warnings == [
        "Row 2 was left out: no text.",
        "2 rows were left out: no label. Rows 3, 4.",
        "Row 5 was left out: no source.",
        f"Row 6 was left out: a text of more than {MAX_TEXT:,} characters.",
        "Row 7 was left out: a label that no other row has.",
    ]


def test_many_unusable_rows_are_all_counted():
    [warning] = read("texts", HEADER + BODY + BODY).warnings
    assert warning.startswith("36 rows were left out")
    assert warning.endswith("46, 47, ….")


@pytest.mark.parametrize(
    "header", ["Review,Sentiment,Site", "评论,类别,来源", "review_text,label,Domain"]
)
def test_usual_names_for_the_columns_are_known(header):
    reading = read("texts", f"{header}\n{BODY}")
    assert list(reading.about["roles"].values()) == header.split(",")
    assert reading.warnings == []


def test_columns_that_cannot_be_told_apart_are_asked_about():
    text = f"My survey\nOpinion,Verdict,Shop\n{BODY}"
    assert asked("texts", text) == {"label_column": ["Verdict", "Shop"], "source_column": ["Shop"]}
    reading = read("texts", text, label_column="verdict", source_column=" SHOP ")
    assert reading.rows[1] == ("Review number 1", "b", "Y")


@pytest.mark.parametrize(
    ("text", "columns", "setting", "cause"),
    [
        (
            "text,source\na,p\nb,n\n",
            {},
            "label_column",
            "No column was found that holds the labels",
        ),
        (HEADER + "a,p,A\nb,P,B\n", {}, "label_column", "Two or more classes"),
        (HEADER + BODY, {"text_column": "body"}, "text_column", "no column called “body”"),
        (HEADER + BODY, {"text_column": "text", "label_column": "Text"}, "label_column", "twice"),
        (HEADER + "".join(f"t{n},{n},A\n" for n in range(21)), {}, "label_column", "limit is 20"),
        (HEADER + "".join(f"t{n},{n % 2},{n}\n" for n in range(51)), {}, "source_column", "is 50"),
    ],
)
def test_a_refusal_names_its_cause_and_the_setting_to_change(text, columns, setting, cause):
    fault = refused("texts", text, **columns)
    assert cause in fault.text
    assert fault.settings == [setting]
    assert fault.members["columns"][0] == "text"


def texts(**labels):
    """Forty texts of each source, which take that source's labels in turn."""
    rows = (
        f'{source} {n},"{cycle[n % len(cycle)]}",{source}\n'
        for source, cycle in labels.items()
        for n in range(40)
    )
    return HEADER + "".join(rows)


@pytest.mark.parametrize("spelling", ["{}.0", "{},00", "+{}", "{}.000000e+00"])
def test_a_whole_number_is_one_class_however_it_is_written(spelling):
    reading = read("texts", texts(A=[spelling.format(n) for n in (0, 1)], B=["0", "1"]))
    assert reading.about["counts"] == {"A": {"0": 20, "1": 20}, "B": {"0": 20, "1": 20}}
    assert reading.warnings == []


def test_numbers_that_are_names_stay_apart():
    labels = ["1.1", "1.10", "01", "1", "1,000"]
    assert len(read("texts", texts(A=labels, B=labels)).about["counts"]["A"]) == 5


@pytest.mark.parametrize("other", [["0", "1"], ["pos", "negative"]])
def test_sources_whose_classes_hardly_overlap_are_named_with_their_classes(other):
    [warning] = read("texts", texts(A=["pos", "neg"], B=["neg", "pos"], C=other)).warnings
    assert "hardly overlap" in warning
    assert all(f"“{name}”" in warning for name in ["A", "C", "pos", "neg", *other])


def test_a_shift_in_how_common_the_classes_are_is_no_fault():
    assert read("texts", texts(A=["p"] * 9 + ["n"], B=["n"] * 9 + ["p"])).warnings == []


@pytest.mark.parametrize("both", ["a;b", "a, c", "a|b", "a、b", "['a', 'b']", "a b", "a/b"])
def test_several_labels_in_a_cell_draw_a_warning(both):
    [warning] = read("texts", texts(A=["a", "b", both], B=["a", "b", both])).warnings
    assert f"several labels, such as “{both}”" in warning


def test_one_label_of_several_words_draws_none():
    labels = ["good", "very good", "very bad", "Sci/Tech", "Arts, crafts"]
    assert read("texts", texts(A=labels, B=labels)).warnings == []


def test_too_many_combinations_of_labels_are_refused_with_that_cause():
    labels = [f"{a};{b}" for a in "abcde" for b in "vwxyz"]
    assert "several labels" in refused("texts", texts(A=labels, B=labels)).text


@pytest.mark.parametrize("heading", ["batch_id", "source_id", "source"])
def test_a_column_with_hundreds_of_values_is_never_taken_for_the_source(heading):
    rows = [f"{n // 3},Review {n},{n % 2},{'XY'[n // 300]}" for n in range(600)]
    other = "site" if heading == "source" else "venue"
    table = "\n".join([f"{heading},text,label,{other}", *rows])
    assert asked("texts", table) == {"source_column": [other]}


@pytest.mark.parametrize(
    ("sources", "order"),
    [
        ("test train", "train test"),
        ("validation test train", "train test validation"),
        ("test dev", "dev test"),
        ("Test cafe hotel", "cafe Test hotel"),
    ],
)
def test_splits_mean_what_they_say(sources, order):
    table = texts(**dict.fromkeys(sources.split(), "ab")).replace("source", "split", 1)
    assert list(read("texts", table).about["counts"]) == order.split()


@pytest.mark.parametrize(
    ("sizes", "order"),
    [((1000, 25, 1000), "ACB"), ((25, 900, 900), "BCA"), ((900, 300, 900), "ABC")],
)
def test_a_source_that_would_shrink_the_tests_goes_last(sizes, order):
    rows = (
        f"{s}{n},{n % 2},{s}\n" for s, size in zip("ABC", sizes, strict=True) for n in range(size)
    )
    assert "".join(read("texts", HEADER + "".join(rows)).about["counts"]) == order


def test_a_choice_for_the_other_kind_of_table_is_refused():
    with pytest.raises(SettingsError, match="id_column does not apply to texts"):
        read("texts", HEADER + BODY, id_column="label")


def test_markup_and_formulas_stay_as_they_were_written():
    rows = [("<b>{x}</b>", "=1+1", "<a>"), ("@SUM(A1)", "{y}", "-B")]
    assert read("texts", HEADER + "\n".join(map(",".join, rows))).rows == rows
