from tests.data.uploads.files import read

HEADER = "text,label,source\n"
SHOP = "".join(f"Bought item {n},{'ab'[n % 2]},Shop\n" for n in range(24))


def inn(count, label="", start=0):
    return "".join(f"Stayed night {n},{label},Inn\n" for n in range(start, start + count))


def test_a_source_without_labels_is_kept_apart_from_the_labelled_ones():
    reading = read("texts", HEADER + inn(20) + SHOP)
    about = reading.about
    assert (about["counts"], about["unlabelled"]) == ({"Shop": {"a": 12, "b": 12}}, {"Inn": 20})
    assert about["row_count"] == 44
    assert about["preview"][0] == {"text": "Stayed night 0", "label": None, "source": "Inn"}
    [warning] = reading.warnings
    assert "“Inn” has no labels. Its 20 texts are kept" in warning


def test_a_handful_of_labels_is_ignored_and_a_text_that_is_labelled_elsewhere_stays_there():
    reading = read("texts", HEADER + "Bought item 3,,Inn\n" + inn(20) + inn(2, "c", 20) + SHOP)
    assert reading.about["unlabelled"] == {"Inn": 22}
    assert reading.about["counts"] == {"Shop": {"a": 12, "b": 12}}
    assert "too few labels to test on" in reading.warnings[0]
    assert reading.warnings[1].startswith("Row 2 was left out: the same text")


def test_rows_without_a_label_are_left_out_if_they_are_few_or_their_source_has_enough_labels():
    for rows in inn(19), inn(30) + inn(20, "a", 30):
        reading = read("texts", HEADER + SHOP + rows)
        assert reading.about["unlabelled"] == {}
        assert "left out: no label" in reading.warnings[-1]
