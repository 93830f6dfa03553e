"""The sentences that findings are made of, and what each one claims.

A lab declares each sentence with the function that names its verdict. A sentence whose verdict
depends on the run is declared as a `note`, and takes a `Comparison` as its {verdict}.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from ..errors import ShiftlabError
from ..i18n import N_, OWN_SENTENCE, Argument, Message, phrase, say, term
from .comparisons import Comparison, Verdict
from .series import Arm, Series

Findings = Iterator[Message]

_GAIN, _LOSS = N_("a clear gain"), N_("a clear loss")
_NONE = N_("no difference that matters")
_FEW_REPEATS, _FEW_ROWS = N_("too few repeats to tell"), N_("too little data to tell")
# The verdict of each sentence by its code, and of each {verdict} by its words.
_VERDICTS: dict[str, Verdict] = {
    OWN_SENTENCE: "note",
    _GAIN: "effect",
    _LOSS: "effect",
    _NONE: "none",
    _FEW_REPEATS: "unclear",
    _FEW_ROWS: "unclear",
    N_("no clear difference"): "unclear",  # Only older stored runs hold these words.
}
_STRONGEST_FIRST: tuple[Verdict, ...] = ("effect", "unclear", "none", "note")
_VERDICTS |= {verdict: verdict for verdict in _STRONGEST_FIRST}  # As a plug-in's sentence has it.


class Claim(TypedDict):
    """What one finding asserts."""

    code: str
    verdict: Verdict


def _stored(value: Any) -> Any:
    """An argument as JSON. An arm stands for its name, and a comparison for its verdict."""
    if isinstance(value, list):
        return [_stored(item) for item in value]
    if isinstance(value, Arm):
        return term(value.label)
    return verdict_on(value) if isinstance(value, Comparison) else value


@dataclass(frozen=True)
class Sentence:
    """A declared sentence. Calling it with its arguments gives a finding."""

    code: str
    text: str
    verdict: Verdict

    def __call__(self, **args: Any) -> Message:
        return Message(code=self.code, args={name: _stored(value) for name, value in args.items()})

    @property
    def concludes(self) -> bool:
        """Whether it has a verdict, of its own or among its arguments."""
        return self.verdict != "note" or "verdict}" in self.text


class _SelfContained(Sentence):
    def __call__(self, **args: Any) -> Message:
        own = {"template": term(self.text), "declared_verdict": term(self.verdict)}
        return Message(code=OWN_SENTENCE, args=super().__call__(**args)["args"] | own)


SENTENCES: dict[str, Sentence] = {}
_self_contained = ContextVar("self_contained", default=False)


@contextmanager
def self_contained() -> Iterator[None]:
    """Sentences declared during the block are stored with their text, to outlast their plug-in."""
    token = _self_contained.set(True)
    try:
        yield
    finally:
        _self_contained.reset(token)


def _declaring(verdict: Verdict) -> Callable[[str, str], Sentence]:
    def declare(code: str, text: str) -> Sentence:
        if _self_contained.get():
            return _SelfContained(code, text, verdict)
        phrase(code, text)
        _VERDICTS[code], SENTENCES[code] = verdict, Sentence(code, text, verdict)
        return SENTENCES[code]

    return declare


effect = _declaring("effect")  # It asserts a difference, a gain or a harm.
no_effect = _declaring("none")  # It asserts that there is none of a size that matters.
unclear = _declaring("unclear")  # It says that the run cannot tell.
note = _declaring("note")  # It only describes.


def finding(text: str, /, **args: Any) -> Message:
    """A sentence that needs no declaration, since its `text` is stored with the run.

    It only describes, unless it has a `Comparison` as its {verdict}.
    """
    for name, value in args.items():
        if name.endswith("verdict") and not isinstance(value, Comparison):
            raise ShiftlabError(f"{{{name}}} takes a comparison, such as `Series.against` gives.")
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in args.items()}
    found = Sentence(OWN_SENTENCE, text, "note")(template=text, **plain)
    say(found)  # A slip fails now, and not each time that the stored run is read.
    return found


def verdict_on(*comparisons: Comparison) -> dict[str, str]:
    """The words for the strongest result among `comparisons`, which is "none" only if all are."""
    chief = min(comparisons, key=lambda one: _STRONGEST_FIRST.index(one.verdict))
    if chief.verdict == "unclear":
        return term(_FEW_REPEATS if chief.repeats_help else _FEW_ROWS)
    return term({1: _GAIN, 0: _NONE, -1: _LOSS}[chief.sign])


def versus(ours: Series, theirs: Series, column: str, judged: Comparison) -> dict[str, Any]:
    """The arguments of a sentence that gives two means and a verdict on their difference."""
    return {"ours": ours.mean(column), "theirs": theirs.mean(column), "verdict": judged}


def qualified(finding: Message, *qualifications: Message) -> Message:
    """A finding followed by sentences without which it would mislead."""
    also = [*finding["args"].get("also", ()), *qualifications]
    return Message(code=finding["code"], args=finding["args"] | ({"also": also} if also else {}))


def spoken_of(headline: Message, named: Iterable[tuple[Argument, Iterable[int]]]) -> list[int]:
    """The rows of the series that a headline names. Crowded charts bring those forward."""
    values = headline["args"].values()
    words = [word for value in values for word in (value if isinstance(value, list) else [value])]
    return [index for name, rows in named if name in words for index in rows]


def arms_spoken_of(findings: Sequence[Message], arms: Sequence[Arm], reference: str) -> list[int]:
    """The rows of the arms that the headline names, if any, with the `reference` method's."""
    named = spoken_of(findings[0], [(term(a.label), a.rows) for a in arms]) if findings else []
    usual = [index for arm in arms if arm.first["method"] == reference for index in arm.rows]
    return sorted(usual) + named if named else []


def claims(findings: Iterable[Message]) -> list[Claim]:
    """What each finding asserts. It is worked out when read, so older stored runs have it too."""
    found = []
    for finding in findings:
        words = [arg["term"] for name, arg in finding["args"].items() if name.endswith("verdict")]
        verdicts = [_VERDICTS[key] for key in (finding["code"], *words)]
        found.append(Claim(code=finding["code"], verdict=min(verdicts, key=_STRONGEST_FIRST.index)))
    return found
