"""Findings that take columns, as marks do. Each judges all that it could have picked at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..i18n import term
from .claims import Findings, note, qualified
from .comparisons import compare
from .parts import Column, Result
from .series import Series
from .wording import NUMBERS, arm_term, check_columns, value_term

ALONE = note("kit.alone", "“{score}” is {value:.0%}. There is nothing to compare it with.")
AGAINST = note(
    "kit.against",
    "On “{score}”, “{arm}” scores {ours:.0%}, against {theirs:.0%} for “{control}”: {verdict}.",
)
BEST = note(
    "kit.best",
    "On “{score}”, the best alternative to “{control}” is “{arm}”, with {ours:.0%} against "
    "{theirs:.0%}: {verdict}.",
)
TREND = note(
    "kit.trend",
    "As “{column}” goes from {low} to {high}, “{score}” goes from {theirs:.0%} to {ours:.0%}: "
    "{verdict}.",
)
CHANGE = note(
    "kit.change",
    "From “{before}” to “{after}”, accuracy goes from {theirs:.0%} to {ours:.0%}: {verdict}.",
)
WHERE = note("kit.where", "That is for “{arm}”, where the difference is largest.")
WHERE_BEST = note("kit.where-best", "That is for “{arm}”, where it does best in comparison.")


def _scored(result: Result[Any, Any], *scores: str) -> Series:
    return Series.of(result.rows).filter(lambda row: None not in [row[s] for s in scores])


def _groups(
    result: Result[Any, Any], scored: Series, apart_from: str = ""
) -> tuple[list[str], Sequence[Series]]:
    """The other columns that vary, and a series for each of their combinations."""
    columns = [c for c in result.varied if c != apart_from and len(scored.by(c)) > 1]
    return columns, list(scored.by(*columns).values()) if columns else [scored]


def _means(ours: Series, theirs: Series, column: str) -> dict[str, float]:
    """Both means over the repeats that both have, as their comparison is."""
    a, b = ours.by_repeat(column), theirs.by_repeat(column)
    shared = a.keys() & b.keys()
    return {
        name: sum(values[repeat] for repeat in shared) / len(shared)
        for name, values in (("ours", a), ("theirs", b))
    }


@dataclass(frozen=True)
class Best:
    """Sets the best value of `column` against its first one, the control, by `score`."""

    column: str
    score: str

    def check(self, columns: Mapping[str, Column]) -> None:
        check_columns(self, columns, [self.column])
        check_columns(self, columns, [self.score], ["percent"])

    def __call__(self, result: Result[Any, Any]) -> Findings:
        scored, first = _scored(result, self.score), result.rows[0][self.column]
        others, groups = _groups(result, scored, self.column)
        pairs = {
            (rival, control): differences
            for group in groups
            if (control := group.where(**{self.column: first}))
            for value, rival in group.by(self.column).items()
            if value != first and len(differences := rival.minus(control, self.score))
        }
        if not pairs:
            return
        (top, control), gain = max(compare(pairs).items(), key=lambda pair: pair[1].mean)
        found = (BEST if len(scored.by(self.column)) > 2 else AGAINST)(
            score=term(result.columns[self.score].label),
            arm=arm_term(result, top.first, [self.column]),
            control=arm_term(result, control.first, [self.column]),
            verdict=gain,
            **_means(top, control, self.score),
        )
        where = [WHERE_BEST(arm=arm_term(result, top.first, others))] if others else []
        yield qualified(found, *where)


@dataclass(frozen=True)
class Trend:
    """Says how `score` changes from the smallest value of the number `column` to the largest."""

    column: str
    score: str

    def check(self, columns: Mapping[str, Column]) -> None:
        check_columns(self, columns, [self.column], NUMBERS)
        check_columns(self, columns, [self.score], ["percent"])

    def __call__(self, result: Result[Any, Any]) -> Findings:
        scored = _scored(result, self.score)
        others, groups = _groups(result, scored, self.column)
        steps = [group.by(self.column) for group in groups]
        ends = [(at[max(at)], at[min(at)]) for at in steps if len(at) > 1]
        pairs = {(a, b): d for a, b in ends if len(d := a.minus(b, self.score))}
        if not pairs:
            return
        (high, low), change = max(compare(pairs).items(), key=lambda pair: abs(pair[1].mean))
        found = TREND(
            column=term(result.columns[self.column].label),
            score=term(result.columns[self.score].label),
            low=value_term(result, self.column, low.first[self.column]),
            high=value_term(result, self.column, high.first[self.column]),
            verdict=change,
            **_means(high, low, self.score),
        )
        where = [WHERE(arm=arm_term(result, high.first, others))] if others else []
        yield qualified(found, *where)


@dataclass(frozen=True)
class Change:
    """Says how the same models do on the score `after`, such as a shifted test, and `before`."""

    before: str
    after: str

    def check(self, columns: Mapping[str, Column]) -> None:
        check_columns(self, columns, [self.before, self.after], ["percent"])

    def __call__(self, result: Result[Any, Any]) -> Findings:
        if not (scored := _scored(result, self.before, self.after)):
            return
        others, groups = _groups(result, scored)
        changes = compare({one: one.minus(one, self.after, self.before) for one in groups})
        arm, change = max(changes.items(), key=lambda pair: abs(pair[1].mean))
        found = CHANGE(
            before=term(result.columns[self.before].label),
            after=term(result.columns[self.after].label),
            verdict=change,
            **arm.means(ours=self.after, theirs=self.before),
        )
        where = [WHERE(arm=arm_term(result, arm.first, others))] if others else []
        yield qualified(found, *where)


Say = Best | Trend | Change


def usual(scores: Sequence[str], result: Result[Any, Any]) -> Findings:
    """What a lab says unless it is told otherwise: how the first score follows whatever varies."""
    if not (scored := _scored(result, scores[0])):
        return
    varied = [name for name in result.varied if len({row[name] for row in result.rows}) > 1]
    for name in varied:
        say = Trend if result.columns[name].format in NUMBERS else Best
        yield from say(name, scores[0])(result)
    if not varied and len(scores) > 1:
        yield from Change(scores[1], scores[0])(result)
    elif not varied:
        yield ALONE(score=term(result.columns[scores[0]].label), value=scored.mean(scores[0]))
