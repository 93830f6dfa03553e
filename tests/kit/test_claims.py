from fnmatch import fnmatch

import pytest

from shiftlab.i18n import Message, say, term, use_language
from shiftlab.kit.analysis import DIVERGED, ONE_REPEAT
from shiftlab.kit.charts import style
from shiftlab.kit.claims import arms_spoken_of, claims, qualified, verdict_on
from shiftlab.kit.comparisons import Comparison
from shiftlab.kit.series import Arm
from shiftlab.labs.debias.findings import COST, TIED
from tests.released.record import recorded

ALL_LABS = (
    "line",
    "table",
    "digits",
    "sample-size",
    "augmentation",
    "label-noise",
    "preprocessing",
    "debias",
    "adversarial",
)
# These are parts of names, and never findings.
NAMES = ("line.share", "line.blend", "debias.input-*", "debias.sentence", "debias.suspect")


def verdict(code, **args):
    return claims([Message(code=code, args=args)])[0]["verdict"]


def test_every_released_finding_has_a_verdict():
    codes = [
        promise.split()[1] for promise in recorded("contract") if promise.startswith("phrase ")
    ]
    of_labs = [code for code in codes if code.split(".")[0] in ALL_LABS]
    findings = [code for code in of_labs if not any(fnmatch(code, name) for name in NAMES)]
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


def arm(method, *rows):
    return Arm({index: {"method": method} for index in rows}, method, method.title(), "", style(0))


def test_a_sentence_stores_an_arm_as_its_name_and_a_comparison_as_its_verdict():
    cost = COST(method=arm("first", 0), ours=0.5, plain=0.7, verdict=Comparison(-0.2, 0.05))
    assert say(cost).endswith("First scores 50.0% against 70.0% for plain training: a clear loss.")
    assert claims([cost])[0]["verdict"] == "effect"
    assert TIED(method="A", others=[arm("b"), arm("c")])["args"]["others"] == [term("B"), term("C")]


def test_the_reference_is_brought_forward_only_beside_an_arm_that_the_headline_names():
    arms = plain, named, _other = arm("plain", 0, 3), arm("named", 1, 4), arm("other", 2, 5)
    headline = TIED(method=named, others=[])
    assert arms_spoken_of([headline], arms, plain.id) == [0, 3, 1, 4]
    assert arms_spoken_of([ONE_REPEAT(), headline], arms, plain.id) == []
