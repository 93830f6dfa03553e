"""A role is taken unasked only if a heading names it, or if only one reading makes sense."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftlab.i18n import say
from tests.data.uploads.files import (
    MODELS,
    REVIEWS,
    accepted,
    as_csv,
    asked,
    attempt,
    clean_models,
    read,
    refused,
    zipped,
)
from tests.data.uploads.test_long_table import LONG

THREE = [(*model, model[2] - 9) for model in MODELS]
GRADED = [(m, t, level, a - 3 * level) for m, t, a in LONG for level in (1, 3)]


@pytest.mark.parametrize(
    ("header", "axes"),
    [
        ("model,val acc,ood acc", ["val acc", "ood acc"]),
        ("Method,mCE,Clean Error", ["Clean Error", "mCE"]),
        ("net,robust accuracy,clean accuracy", ["clean accuracy", "robust accuracy"]),
    ],
)
def test_a_test_that_a_heading_names_settles_the_only_other(header, axes):
    roles = read("accuracies", as_csv(header, MODELS)).about["roles"]
    assert [roles["id_column"], roles["ood_column"]] == axes


@pytest.mark.parametrize(
    ("header", "questions"),
    [
        ("model,avg,en,sw", {"id_column": ["en", "sw"], "ood_column": ["sw", "avg"]}),
        ("model,clean,fog,snow", {"ood_column": ["fog", "snow"]}),
        ("model,id,ood fog,ood snow", {"ood_column": ["ood fog", "ood snow"]}),
        ("model,val,test,ood", {"id_column": ["val", "test"]}),
    ],
)
def test_tests_that_nothing_singles_out_are_asked_about(header, questions):
    assert asked("accuracies", as_csv(header, THREE)) == questions


def test_an_average_is_not_taken_for_the_id_test_even_if_nothing_else_is_left():
    assert "id_column" in asked("accuracies", as_csv("model,average,ood", MODELS))


def test_nothing_is_stored_while_a_question_is_open_but_the_likeliest_reading_is_shown():
    reading = attempt("accuracies", as_csv("model,dataset,acc1", LONG))
    assert [(q.setting, q.candidates) for q in reading.questions] == [
        ("id_column", ["photos", "drawings"])
    ]
    assert (reading.archive, say(reading.comparison)) == (b"", "6 models, photos against drawings.")
    assert reading.found["first_rows"][0] == {
        "model": "net-0",
        "dataset": "drawings",
        "acc1": "28.25",
    }


def test_a_table_that_may_be_long_or_wide_is_asked_about():
    table = as_csv("model,dataset,acc1,acc5,latency", ((*row, 90.5, 1.5) for row in LONG))
    assert asked("accuracies", table)["test_set_column"] == ["dataset", ""]
    named = read("accuracies", table, id_column="photos", ood_column="drawings")
    assert named.rows == clean_models()


def test_one_of_several_measures_is_asked_for_unless_it_is_the_plain_accuracy():
    table = as_csv("model,dataset,f1,recall", ((*row, 90.5) for row in LONG))
    assert asked("accuracies", table, id_column="photos") == {"accuracy_column": ["f1", "recall"]}


@pytest.mark.parametrize("heading", ["severity", "shots", "x"])
def test_a_column_that_tells_repeated_rows_apart_is_named_in_a_question(heading):
    table = as_csv(f"model,dataset,{heading},accuracy", GRADED)
    question = attempt("accuracies", table).questions[0]
    assert (question.setting, f"“{heading}”" in say(question.message)) == ("repeats", True)
    first = {
        answer: accepted("accuracies", table, repeats=answer).about["preview"][0]
        for answer in question.candidates
    }
    assert first["average"] == {"model": "net-0", "photos": 0.495, "drawings": 0.2225}
    assert first["models"][f"model + {heading}"] == "net-0 / 1"
    assert (first["test_sets"]["photos / 1"], first["test_sets"]["drawings / 3"]) == (0.525, 0.1925)


def test_a_number_for_each_run_does_not_hide_such_a_column():
    table = as_csv("run,model,dataset,severity,acc", ((n, *row) for n, row in enumerate(GRADED)))
    assert "repeats" in asked("accuracies", table)


def test_the_repeated_rows_of_a_wide_table_are_models_or_are_averaged():
    rows = [
        (m, level, id, ood + change) for m, id, ood in MODELS for level, change in ((2, 4), (4, -4))
    ]
    table = as_csv("model,severity,id,ood", rows)
    assert asked("accuracies", table) == {"repeats": ["models", "average"]}
    assert read("accuracies", table, repeats="average").rows == clean_models()
    assert read("accuracies", table, repeats="models").rows[1] == ("net-0 / 4", 0.555, 0.2425)


@pytest.mark.parametrize(
    "header", ["sample_id,split,y,a,b", "n,split,label,a,b", "n,model,y_true,a,b"]
)
def test_a_table_of_examples_is_called_that(header):
    rows = ((n, ("val", "test")[n // 10], n % 2, n / 21, n / 23) for n in range(20))
    assert "is an example, not a model" in refused("accuracies", as_csv(header, rows)).text


@pytest.mark.parametrize("first", ["{n}.5", "P{n:03}", "2024-01-{n:02}"])
def test_a_table_without_texts_is_called_that(first):
    rows = ((first.format(n=n), n * 1.7, n % 2, "AB"[n // 15]) for n in range(1, 29))
    assert "No column holds texts" in refused("texts", as_csv("a,b,label,source", rows)).text


def test_the_only_column_of_sentences_is_the_text_and_one_of_two_is_asked_for():
    rows = [(f"u{n}", *row) for n, row in enumerate(REVIEWS)]
    assert read("texts", as_csv("user,opinion,label,source", rows)).rows == REVIEWS
    table = as_csv(
        "title,opinion,label,source", ((f"Visit no. {row[0]} b", *row[1:]) for row in rows)
    )
    assert asked("texts", table) == {"text_column": ["opinion", "title"]}


def test_a_column_with_a_few_stray_cells_is_no_rival_for_the_label():
    rows = (
        (label, text, "oops" * (n in (3, 9)) + str(n) * (n == 9), "")
        for n, (text, label, _) in enumerate(REVIEWS)
    )
    reading = read("texts", as_csv("v1,v2,,", rows), shift="random")
    assert (reading.about["roles"]["label_column"], reading.about["row_count"]) == ("v1", 60)


def test_two_columns_with_the_heading_of_one_role_are_asked_about():
    table = as_csv("text,label,source,Label", ((*row, n % 3) for n, row in enumerate(REVIEWS)))
    assert asked("texts", table) == {"label_column": ["label", "Label (2)"]}


def test_a_column_of_one_source_needs_a_shift():
    assert list(asked("texts", as_csv("text,label,source", REVIEWS[:30]))) == ["shift"]


def test_a_column_of_sources_is_a_rival_to_the_files_names_unless_it_repeats_them():
    def files(first, second):
        return zipped({n: as_csv("text,label,source", r) for n, r in (("a", first), ("b", second))})

    mixed = files(REVIEWS[15:45], REVIEWS[:15] + REVIEWS[45:])
    assert asked("texts", mixed) == {"source_column": ["file", "source"]}
    assert asked("texts", files(REVIEWS[:30], REVIEWS[30:])) == {}


COLUMNS = {
    "net": lambda n: f"m{n // 6}",
    "model": lambda n: f"m{n // 12}",
    "checkpoint": lambda n: n // 6 % 2 * 10,
    "dataset": lambda n: "abc"[n % 3],
    "where": lambda n: "xy"[n % 2],
    "severity": lambda n: n % 2 + 2,
    "seed": lambda n: n // 3 % 2,
    "group": lambda n: "gh"[n // 12],
    "acc1": lambda n: 40.5 + n,
    "f1": lambda n: (30 + n) / 100,
    "clean": lambda n: 70.5 + n,
    "fog": lambda n: 10.5 + 2 * n,
    "label": lambda n: n % 2,
    "opinion": lambda n: f"It was {'very ' * n}good",
}


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(["texts", "accuracies", "accuracies"]),
    st.lists(st.sampled_from(list(COLUMNS)), min_size=4, max_size=8, unique=True),
)
def test_one_round_of_likeliest_answers_gives_the_table_that_was_shown(kind, columns):
    table = as_csv(",".join(columns), ([COLUMNS[c](n) for c in columns] for n in range(24)))
    if not attempt(kind, table).fault:
        assert accepted(kind, table).rows
