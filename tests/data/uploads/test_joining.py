import pytest

from tests.data.uploads.files import MODELS, REVIEWS, accepted, as_csv, clean_models, read, refused


@pytest.mark.parametrize(
    ("heading", "values"),
    [("checkpoint", ["early", "late"]), ("checkpoint", [10, 20]), ("x", "ab")],
)
def test_names_that_repeat_are_told_apart_by_another_column(heading, values):
    rows = [(f"net-{n // 2}", values[n % 2], *model[1:]) for n, model in enumerate(MODELS)]
    reading = accepted("accuracies", as_csv(f"architecture,{heading},photos,drawings", rows))
    names = [f"{row[0]} / {row[1]}" for row in rows]
    assert reading.rows == [(n, *row[1:]) for n, row in zip(names, clean_models(), strict=True)]
    assert reading.about["shape"]["joined"] == {"name_column": ["architecture", heading]}


def test_names_are_joined_as_the_user_says_and_otherwise_only_if_they_repeat():
    table = as_csv("model,tag,id,ood", ((m, "v1", id, ood) for m, id, ood in MODELS))
    assert read("accuracies", table).rows == clean_models()
    for choice in (["tag", "MODEL"], "tag + model", "tag,model"):
        assert read("accuracies", table, name_column=choice).rows[0][0] == "v1 / net-0"
    assert refused("accuracies", table, name_column=["tag", "x"]).settings == ["name_column"]


PAIRS = [(*text.split(" was "), label, source) for text, label, source in REVIEWS]
JOINED = [(text.replace(" was", ""), *rest) for text, *rest in REVIEWS]


@pytest.mark.parametrize("pair", ["premise,hypothesis", "sentence1,sentence2", "text_a,text_b"])
def test_a_pair_of_sentences_is_one_text(pair):
    assert read("texts", as_csv(f"{pair},label,genre", PAIRS)).rows == JOINED


def test_the_premise_comes_first_wherever_its_column_is():
    table = as_csv("genre,label,hypothesis,premise", (row[::-1] for row in PAIRS))
    assert read("texts", table).rows == JOINED


def test_any_columns_can_be_a_text_and_one_of_a_pair_can_be_chosen_alone():
    table = as_csv("title,body,label,source", PAIRS)
    assert read("texts", table, text_column=["title", "body"]).rows == JOINED
    table = as_csv("premise,hypothesis,label,source", PAIRS)
    assert read("texts", table, text_column="hypothesis").rows[0][0] == "poor 0"
