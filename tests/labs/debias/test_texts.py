"""The tasks in words. Their labels are checked by reading the sentences, as a person would."""

import csv
import io
import json
import re

import numpy as np
import pytest

from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.kit.replay import record
from shiftlab.labs.debias import sentences
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.tasks import TASKS, WORDED
from shiftlab.labs.debias.texts import TOYS
from tests.labs.compute import NO_DATASETS, compute, content_of
from tests.labs.drawn import drawn

PAIR = {"methods": ["none", "bias_product"], "repeats": 1}
PROBE = DEBIAS.probe


def first_model(datasets=NO_DATASETS, **settings):
    trial = request(DEBIAS, settings, datasets).trials[0]
    return trial.inputs, content_of(trial, datasets)


def follows(premise, hypothesis):
    doer, adverb, verb, target = re.match(r"The (\w+) has (\w+ )?(\w+) the (\w+)", premise).groups()
    said = rf"(The {doer}|A person) has {verb} (the {target}|a person)\."
    return int((adverb or "").strip() in sentences.NEGATIONS or not re.match(said, hypothesis))


def has_person_and_verb(question, *passage):
    person, verb = question.split()[2:4]
    [answer] = [i for i, one in enumerate(passage) if one.startswith(f"{person} has {verb} ")]
    return answer


def means_the_same(question, *passage):
    pairs = [*sentences.EFFECTS, *sentences.QUALITIES, *sentences.WORKS]
    asked, *meanings = (
        [pairs.index(word) // 2 for word in text[:-1].split() if word in pairs]
        for text in (question, *passage)
    )
    assert meanings.count(asked) == 1
    return meanings.index(asked)


@pytest.mark.parametrize("split", ["train", "ood", "balanced"])
@pytest.mark.parametrize(
    ("task", "solve"),
    [("overlap", follows), ("distractor", has_person_and_verb), ("answer_type", means_the_same)],
)
def test_each_label_follows_from_the_words_on_the_page(task, solve, split):
    rows = first_model(task=task)[0].draw(split, 200)
    assert [solve(*rows.texts(i)) for i in range(200)] == rows.y.tolist()


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("overlap", (0.98, 0.5, 0.5)),
        ("distractor", (0.95, 0, 0.25)),
        ("answer_type", (0.9, 0.03, 1 / 3)),
        ("texts", (0.9, 0.1, 0.5)),
    ],
)
def test_the_shortcut_holds_breaks_and_says_nothing(task, expected, datasets):
    inputs, content = first_model(datasets, task=task)
    found = [np.mean(rows.keys == rows.y) for rows in inputs.tests(content).values()]
    assert found == pytest.approx(expected, abs=0.08 if task == "texts" else 0.03)


@pytest.mark.parametrize("task", TOYS)
def test_a_row_does_not_depend_on_how_many_follow_it(task):
    few, many = (first_model(task=task, train_size=n)[0].draw("train", 20) for n in (20, 300))
    np.testing.assert_array_equal(few.x, many.x)


@pytest.mark.parametrize("task", WORDED)
def test_a_model_gets_from_the_shown_words_just_what_it_was_tested_on(task, datasets):
    inputs, content = first_model(datasets, task=task)
    rows = inputs.draw("ood", 30, content)
    typed = [inputs.reader(content).read(rows.texts(i)) for i in range(30)]
    np.testing.assert_array_equal(np.vstack([one.x for one in typed]), rows.x)
    assert [one.keys[0] for one in typed] == rows.keys.tolist()
    assert len(inputs.reader(content).inputs) == rows.x.shape[1] <= TASKS[task].inputs


@pytest.mark.parametrize("task", WORDED)
def test_the_probe_opens_on_the_charts_example_with_its_shortcut_marked(task, datasets):
    run = compute(DEBIAS, datasets, task=task, **PAIR)
    form, featured = PROBE.form(run.result), run.result.details["featured"]
    plain, product = (run.probe(row, **form.input) for row in form.rows)
    assert product["main"] == pytest.approx(featured["top"]["main"], abs=0.002)
    assert product["main"][product["label"]] > plain["main"][plain["label"]]
    cards = [card for gallery in DEBIAS.examples(run.result) for card in gallery.cards]
    assert "shortcut" in {span.mark for c in cards for block in c.blocks for span in block.spans}


def test_a_typed_name_sways_the_plain_model_and_a_short_passage_has_fewer_answers():
    run = compute(DEBIAS, task="answer_type", **PAIR)
    query, passage = "Who or what shaped the sad tune?", "{} inspired the odd film. {} prompted it."
    first, second = (
        run.probe(0, query=query, passage=passage.format(*names))
        for names in [("Ada", "Lima"), ("Lima", "Ada")]
    )
    assert (first["key"], second["key"], first["label"], first["unseen"]) == (0, 1, None, ["it"])
    assert first["main"][0] > second["main"][0] + 0.2
    assert sum(first["main"]) == pytest.approx(1, abs=0.002)
    assert PROBE.show(first)[0].cards[0].blocks[-1].names == ["sentence 1", "sentence 2"]


@pytest.mark.parametrize("passage", ["Just one.", "A. B. C. D. E."])
def test_a_passage_of_the_wrong_length_is_refused(passage):
    with pytest.raises(SettingsError, match="2 to 4 sentences"):
        compute(DEBIAS, task="distractor", **PAIR).probe(0, query="Who?", passage=passage)


@pytest.mark.parametrize(
    ("task", "typed", "refused"),
    [
        ("overlap", {"premise": "", "hypothesis": " "}, {"premise", "hypothesis"}),
        ("overlap", {"hypothesis": "The pilot"}, {"premise"}),
        ("distractor", {"query": "?!", "passage": "Ada has. Bo has."}, {"query"}),
        ("texts", {"text": ""}, {"text"}),
        ("texts", {"text": "good " * 101}, {"text"}),
        ("texts", {"text": "good", "example": 3}, {"example"}),
    ],
)
def test_what_the_model_would_not_read_is_refused(task, typed, refused, datasets):
    with pytest.raises(SettingsError) as error:
        compute(DEBIAS, datasets, task=task, **PAIR).probe(0, **typed)
    assert set(error.value.errors) == refused


@pytest.mark.parametrize(
    ("task", "typed"),
    [
        ("texts", {"text": "Zebra quokka"}),
        ("overlap", {"premise": "医生感谢了法官", "hypothesis": "医生感谢了法官"}),
        ("overlap", {"premise": "The pilot has thanked the judge.", "hypothesis": "Wombat"}),
        ("answer_type", {"query": "Who shaped the tune?", "passage": "Zebra. Quokka."}),
    ],
)
def test_a_text_of_unknown_words_gets_no_answer(task, typed, datasets):
    answer = compute(DEBIAS, datasets, task=task, **PAIR).probe(1, **typed)
    assert (answer["main"], answer["prediction"]) == (None, None)
    cards = PROBE.show(answer)[0].cards
    assert cards[0].title == "No answer"
    assert {block.kind for card in cards for block in card.blocks} == {"text"}


def test_unknown_words_are_marked_and_the_last_word_of_a_full_box_is_read(datasets):
    run = compute(DEBIAS, datasets, task="texts", **PAIR)
    answer = run.probe(0, text="Quokka " * 70 + "honestly")
    assert answer["main"] == run.probe(0, text="honestly")["main"]
    spans = PROBE.show(answer)[0].cards[0].blocks[0].spans
    assert {span.text for span in spans if span.mark == "unseen"} == {"Quokka"}


def test_no_repeat_trains_or_tests_on_the_reviews_that_choose_a_weight(datasets):
    trials = request(DEBIAS, {"task": "texts", "methods": ["none"]}, datasets).trials
    content, kept = datasets.content("real_reviews"), set()
    for trial in trials:
        train, test, validation = (
            set(trial.inputs.draw(split, 1000, content).places)
            for split in ("train", "ood", "validation")
        )
        assert len(train | test | validation) == len(train) + len(test) + len(validation)
        kept.add(frozenset(validation))
    assert len(kept) == 1


def uploaded(datasets, sources):
    """Three classes, each with a word of its own. In one source, "%{x}<i>" has another too."""
    text, labels = io.StringIO(), {"red": "%{x}<i>", "green": "g", "blue": "b"}
    rows = [
        (f"{word} item{i} {source}{' tell' * (source == 'shop' and word == 'red')}", label, source)
        for source in sources
        for word, label in labels.items()
        for i in range(40)
    ]
    csv.writer(text).writerows([("text", "label", "source"), *rows])
    columns = {"source_column": "source"}
    table = datasets.upload(text.getvalue().encode(), "texts", "own.csv", columns=columns)[0]
    return {"task": "texts", "dataset": table.id, "steps": 30, **PAIR}


def test_the_audit_lists_only_the_word_that_works_in_one_source(datasets):
    run = compute(DEBIAS, datasets, **uploaded(datasets, ["shop", "blog"]), planted_word="")
    assert run.summary["audit"] == [
        {"word": "tell", "source": "shop", "label": "%{x}<i>", "here": 1, "elsewhere": 0}
    ]
    assert run.codes[0] == "debias.suspects"
    assert "%{x}<i>" not in json.dumps([chart.figure for chart in drawn(run).values()])


def test_the_audit_of_sources_that_are_alike_lists_nothing(datasets):
    run = compute(DEBIAS, datasets, **uploaded(datasets, ["wiki", "blog"]), planted_word="")
    assert (run.summary["audit"], run.codes[0]) == ([], "debias.no-suspects")
    assert next(iter(drawn(run))) == "bias"


def test_a_word_can_be_planted_in_one_source_but_an_audit_needs_two(datasets):
    settings = uploaded(datasets, ["blog"])
    run = compute(DEBIAS, datasets, **settings, planted_word="其实")
    assert [run.probe(0, text=text)["key"] for text in ("其实 red", "red")] == [1, 0]
    with pytest.raises(SettingsError, match=r"comes from one source.*planted_word"):
        request(DEBIAS, settings, datasets)


def test_an_audit_says_that_a_source_without_labels_does_not_count(datasets):
    rows = (f"item{i},{i % 2},shop\nthing{i},,blog\n" for i in range(60))
    table = datasets.upload(f"text,label,source\n{''.join(rows)}".encode(), "texts")[0]
    with pytest.raises(SettingsError, match="two sources with labels, and only shop"):
        request(DEBIAS, {"task": "texts", "dataset": table.id, "planted_word": ""}, datasets)


@pytest.mark.parametrize("word", ["Honestly", ""])
def test_a_replay_of_texts_has_dots_in_both_strips_and_ends_at_the_row(word, datasets):
    run = compute(DEBIAS, datasets, task="texts", planted_word=word, steps=5, **PAIR)
    trial = run.request.trials[1]
    watched = record(content_of(trial, datasets), DEBIAS.replay.observe, trial.inputs)
    replay = json.loads(watched)
    assert all(replay["frames"][-1]["answers"]["groups"])
    assert replay["curves"]["ood_accuracy"][-1] == run.rows[1]["ood_accuracy"]


def test_a_server_runs_probes_and_replays_an_upload(http):
    rows = "".join(f"{'ab'[i % 2]} item{i},{i % 2},{'xy'[i // 40]}\n" for i in range(80))
    table = http.post("/api/v1/datasets?kind=texts", content=f"text,label,source\n{rows}").json()
    settings = {
        "task": "texts",
        "dataset": table["id"],
        "planted_word": "Honestly",
        "steps": 3,
        **PAIR,
    }
    run = http.post("/api/v1/experiments/debias/runs?wait=60", json=settings).json()
    path = f"/api/v1/runs/{run['id']}"
    asked = http.post(f"{path}/probe", json={"row": 1, "input": {"text": "Honestly, a zebra"}})
    assert (asked.json()["output"]["key"], asked.json()["output"]["unseen"]) == (1, ["zebra"])
    replay = http.get(f"{path}/replay", params={"row": 1}).json()
    assert replay["curves"]["ood_accuracy"][-1] == run["result"]["rows"][1]["ood_accuracy"]
