import re
from collections import defaultdict

import pytest

from shiftlab.engine.runs.service import BUSY
from shiftlab.i18n import catalogues, phrase, say, term, use_language
from tests.messages import ROOT, messages, untranslated

ENTRIES = [(text, to) for area in catalogues("zh").values() for text, to in area.items()]
# What a translation must carry over: placeholders, and the markup of lessons.
KEPT = re.compile(r"\{\w+[^{}]*\}|%\(\w+\)s|</?\w+")


def test_every_string_has_chinese():
    assert untranslated() == []


def test_a_new_string_in_python_a_template_or_a_script_is_noticed(tmp_path):
    (tmp_path / "a.py").write_text('_("One new")\nphrase("code", "Two new")\nf"<b>{_(\'Inside\')}"')
    (tmp_path / "b.html").write_text("{% trans %}Three new{% endtrans %}")
    (tmp_path / "c.js").write_text('say(`${_("Four new")}`);')
    assert untranslated(tmp_path) == ["One new", "Two new", "Inside", "Three new", "Four new"]


def test_no_string_in_a_script_escapes_babel():
    """It loses its place at a template literal inside another."""
    found = set(messages(ROOT / "static"))
    for path in (ROOT / "static").rglob("*.js"):
        texts = re.findall(r'\b_\("([^"\\]+)"', path.read_text("utf-8"))
        assert [text for text in texts if (text, path) not in found] == [], path


def test_translations_keep_placeholders_and_markup():
    assert [text for text, to in ENTRIES if set(KEPT.findall(text)) != set(KEPT.findall(to))] == []


def test_catalogues_agree_where_they_overlap():
    translations = defaultdict(set)
    for text, to in ENTRIES:
        translations[text].add(to)
    assert {text: found for text, found in translations.items() if len(found) > 1} == {}


def test_no_catalogue_keeps_a_string_that_is_gone():
    used = {text for text, _ in messages()}
    assert [text for text, _ in ENTRIES if text not in used] == []


def test_a_stored_sentence_translates_its_terms_and_lists_but_not_users_text():
    message = BUSY(seconds=[term("Seed"), "Seed"])
    assert "Seed and Seed" in say(message)
    with use_language("zh"):
        assert "随机种子和Seed" in say(message)


def test_a_phrase_code_cannot_be_given_two_meanings():
    with pytest.raises(ValueError, match="declared twice"):
        phrase(BUSY()["code"], "Something else.")


@pytest.mark.parametrize(
    ("spec", "value", "written"),
    [
        (".0%", 0.365, "37%"),
        (".0%", 0.285, "28%"),  # 100 times this is just under 28.5, in a browser too.
        (".1%", 0.3625, "36.3%"),
        ("+z.0f", -2.5, "-3"),
        ("g", 0.5, "0.5"),
        ("", 0.5, "0.5"),
    ],
)
def test_a_sentence_rounds_a_half_as_the_chart_under_it_does(spec, value, written):
    assert say({"code": "own", "args": {"template": f"{{x:{spec}}}", "x": value}}) == written
