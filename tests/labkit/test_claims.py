import pytest

from shiftlab.i18n import Message, say, term, use_language
from shiftlab.labkit.analysis import DIVERGED, ONE_REPEAT
from shiftlab.labkit.claims import claims, qualified, verdict_on
from shiftlab.labkit.comparisons import Comparison
from tests.released.record import recorded

LABS = (
    "line",
    "table",
    "digits",
    "sample-size",
    "augmentation",
    "label-noise",
    "debias",
    "adversarial",
)
NAMES = ("line.share", "line.blend")  # These are parts of names, and never findings.


def verdict(code, **args):
    return claims([Message(code=code, args=args)])[0]["verdict"]


def test_every_released_finding_has_a_verdict():
    codes = [
        promise.split()[1] for promise in recorded("contract") if promise.startswith("phrase ")
    ]
    findings = [code for code in codes if code.split(".")[0] in LABS and code not in NAMES]
    assert {verdict(code) for code in findings} == {"effect", "none", "unclear", "note"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (verdict_on(Comparison(0.1, 0.02)), "effect"),
        (verdict_on(Comparison(-0.1, 0.02)), "effect"),
        (verdict_on(Comparison(0.0, 0.01)), "none"),
        (verdict_on(Comparison(0.0, 0.01), Comparison(0.1, 0.2)), "unclear"),
        (term("no clear difference"), "unclear"),
    ],
)
def test_a_sentence_with_a_verdict_claims_what_that_verdict_says(words, expected):
    assert verdict("adversarial.gain", verdict=words) == expected


def test_more_repeats_are_suggested_only_where_they_would_help():
    assert verdict_on(Comparison(0.01, 0.05)) == term("too few repeats to tell")
    assert verdict_on(Comparison(0.01, 0.05, repeats_help=False)) == term("too little data to tell")


@pytest.mark.parametrize(("language", "between"), [("en", " "), ("zh", "")])
def test_a_qualification_is_read_as_part_of_its_finding(language, between):
    first, second = DIVERGED(count=1, total=2), ONE_REPEAT()
    with use_language(language):
        assert say(qualified(first, second)) == say(first) + between + say(second)
