import re
from pathlib import Path
from typing import get_args

from shiftlab.kit.cards import Block, Card, Gallery, Span, nonempty, sentence

SCRIPTS = Path(__file__).parents[2] / "static" / "js"


def test_a_sentence_drops_empty_spans_and_keeps_spaces():
    spans = [Span(""), Span("not", "shortcut"), Span(" "), Span("", "signal"), Span("open")]
    text = sentence(spans, "Hypothesis")
    assert [span.text for span in text.spans] == ["not", " ", "open"]
    assert (text.spans[0].mark, text.label) == ("shortcut", "Hypothesis")


def test_only_galleries_with_cards_are_kept_in_their_order():
    card = Card([sentence([Span("A review")])])
    galleries = nonempty(Gallery("Training", [card]), Gallery("None", []), Gallery("Test", [card]))
    assert [gallery.title for gallery in galleries] == ["Training", "Test"]


def test_each_block_has_a_kind_of_its_own_that_the_script_knows():
    kinds = [block.kind for block in get_args(Block)]
    assert len(set(kinds)) == len(kinds)
    script = next(SCRIPTS.rglob("cards.js")).read_text(encoding="utf-8")
    assert set(kinds) <= set(re.findall(r"\w+", script))
