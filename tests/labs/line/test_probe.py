import numpy as np
import pytest
from scipy.special import logit

from shiftlab.data.synthetic.toy_reviews import NOVEL
from shiftlab.labs.line.lab import LINE
from shiftlab.labs.line.probe import form, show
from tests.labs.compute import compute


@pytest.fixture(scope="module")
def run():
    return compute(LINE, repeats=1, sizes=[1024], mixtures=[{"C": 1}], mixture_sizes=[1024])


def pulls(answer):
    return {word["word"]: word["pull"] for word in answer["words"]}


@pytest.mark.parametrize("row", range(5))
def test_the_mistakes_are_those_behind_the_rows_accuracy(run, row):
    shifted, at_home = run.probe(row)["tests"]
    assert 1 - shifted["wrong"] / shifted["size"] == pytest.approx(run.rows[row]["ood_accuracy"])
    assert 1 - at_home["wrong"] / at_home["size"] == pytest.approx(run.rows[row]["id_accuracy"])
    assert len(shifted["mistakes"]) == 4
    assert all(mistake["prediction"] != mistake["label"] for mistake in shifted["mistakes"])
    assert {mistake["words"][0]["word"] for mistake in shifted["mistakes"]} & {*NOVEL[0], *NOVEL[1]}


@pytest.mark.parametrize("row", range(5))
def test_adjectives_pull_their_way_and_the_probabilities_follow(run, row):
    answer = run.probe(row, text="Tasty, tasty pizza, but stale")
    assert pulls(answer)["tasty"] > abs(pulls(answer)["pizza"]) < -pulls(answer)["stale"]
    assert (answer["prediction"], answer["towards"]) == ("good", "good")
    assert sum(answer["probabilities"]) == pytest.approx(1)
    assert np.argmax(answer["probabilities"]) == 1


@pytest.mark.parametrize("row", [0, 1, 2, 4])
def test_a_pull_is_the_change_in_log_odds_that_the_word_makes(run, row):
    full, without = (run.probe(row, text=text) for text in ("the soup was cold", "the soup was"))
    change = logit(full["probabilities"][1]) - logit(without["probabilities"][1])
    assert pulls(full)["cold"] == pytest.approx(change, abs=1e-3)


def test_an_unseen_word_is_marked_and_only_its_letters_can_pull(run):
    on_a, trigrams, on_c = (run.probe(row, text="zesty")["words"][0] for row in (0, 1, 5))
    assert (on_a["seen"], on_a["pull"]) == (False, 0)
    assert not trigrams["seen"]
    assert trigrams["pull"] > 0.1  # it ends like "tasty"
    assert on_c["seen"]
    assert on_c["pull"] > 1


@pytest.mark.parametrize("text", ["<b>Zesty</b> soup!", "?!", "好吃 İ ß", "a " * 250])
@pytest.mark.parametrize("row", [1, 3])
def test_the_card_spells_out_exactly_what_was_typed(run, row, text):
    [gallery] = show(run.probe(row, text=text))
    passage, _sum, bars = gallery.cards[0].blocks
    assert "".join(span.text for span in passage.spans) == text
    assert sum(bars.values) == pytest.approx(1)


def test_the_page_starts_with_mistakes_on_and_off_the_line(run):
    offered = form(run.result)
    assert [run.rows[row]["shares"] for row in offered.rows] == ["A=1", "C=1"]
    shifted, _ = show(run.probe(offered.rows[0], **offered.input))
    assert "unseen" in {span.mark for card in shifted.cards for span in card.blocks[0].spans}


def test_a_model_that_met_one_class_is_sure_of_it():
    run = compute(LINE, repeats=4, sizes=[2], mixtures=[{"A": 1}], mixture_sizes=[2])
    row = next(i for i, model in enumerate(run.trained) if model.details["classes"] == 1)
    answer = run.probe(row, text="the tasty stale soup")
    assert sorted(answer["probabilities"]) == [0, 1]
    assert set(pulls(answer).values()) == {0}


@pytest.mark.parametrize("row", range(5))
def test_the_prior_and_the_pulls_add_up_to_the_lead_that_decides(run, row):
    answer = run.probe(row, text="The soup was cold, cold and stale. Our host was polite.")
    *parts, total = show(answer)[0].cards[0].blocks[1].values
    assert sum(parts) == pytest.approx(total, abs=0.04)
    assert (parts[0], total < 0) == (answer["prior"], answer["prediction"] == "bad")
    if answer["model"] != "mlp":
        pulled = sum(word["pull"] for word in answer["words"])
        assert answer["prior"] + pulled == pytest.approx(answer["lead"], abs=0.002)
    if answer["model"] != "centroid":
        assert total == pytest.approx(logit(answer["probabilities"][1]), abs=0.001)
