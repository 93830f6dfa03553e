"""Charts that take columns. A lab names what to draw; looks, labels and intervals follow.

Rows that differ in a varied column are never averaged in silence: where a mark does not name that
column, it gets a row or a series for each value. For any other picture, write a function that
returns a `Chart` with a Plotly figure.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import product
from typing import Any, Literal

from ..i18n import Argument, Rounded, _, worded
from . import charts
from .charts import SHARE, UNBOUNDED, Chart, axis, error_bars, figure, hover, of_rows, style
from .intervals import Estimate
from .parts import Column, Result
from .series import Arm, Series
from .trial import Json, Row
from .wording import NUMBERS, arm_name, check_columns, value_name

Columns = str | Iterable[str]
Drawn = tuple[str, Json, str | None]  # The usual title, the figure, and the `Chart.axes`.
HATCHES = ("", "/", ".", "\\", "x", "-")


def _listed(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def _label(result: Result[Any, Any], column: str) -> str:
    return _(result.columns[column].label)


def _bounds(result: Result[Any, Any], column: str) -> charts.Bounds:
    return SHARE if result.columns[column].format == "percent" else UNBOUNDED


def _written(result: Result[Any, Any], column: str) -> str:
    return {"percent": ".1%", "points": "+.1%"}.get(result.columns[column].format, ".4~g")


def _number(value: float, written: str) -> str:
    return format(Rounded(value), written.replace("~", ""))


def _shared_label(result: Result[Any, Any], columns: Sequence[str]) -> str:
    return _("Accuracy") if _bounds(result, columns[0]) == SHARE else _("Value")


def _axis(
    result: Result[Any, Any],
    columns: Sequence[str],
    title: str = "",
    within: charts.Bounds | None = None,
    *,
    whole: bool = False,
) -> Json:
    usual = _label(result, columns[0]) if len(columns) == 1 else _shared_label(result, columns)
    within = within or _bounds(result, columns[0])
    reach = {"range": list(within)} if whole and within == SHARE else {}
    return axis(charts.plain(_(title) if title else usual), within, zeroline=False, **reach)


@dataclass(frozen=True, eq=False)
class Mark:
    """id: what links and lessons call the chart; by default, the mark's name, such as "dots". A
        lab's second is "dots-2".
    intervals: follows the caption while the intervals are drawn.
    where: draws only the rows with these values.
    """

    _: KW_ONLY
    id: str = ""
    title: str = ""
    caption: str = ""
    intervals: str = charts.INTERVALS
    where: Row = field(default_factory=dict)

    def __call__(self, result: Result[Any, Any]) -> list[Chart]:
        scored = Series.of(result.rows)
        scored = scored.where(**self.where) if self.where else scored
        if not (drawn := self._draw(result, scored) if scored else None):
            return []
        title, picture, axes = drawn
        id, caption = self.id or type(self).__name__.lower(), self.caption or self._caption()
        chart = Chart(id, _(self.title) or title, picture, _(caption), axes)
        has_bars = any({"error_x", "error_y"} & trace.keys() for trace in picture["data"])
        return [charts.noted(chart, intervals=_(self.intervals)) if has_bars else chart]

    def check(self, columns: Mapping[str, Column]) -> None:
        names, numbers = self._columns()
        check_columns(self, columns, [*names, *self.where.keys() - {"repeat"}])
        check_columns(self, columns, numbers, NUMBERS)

    def _columns(self) -> tuple[list[str], list[str]]:
        """The columns that name things, and those that place them."""
        raise NotImplementedError

    def _caption(self) -> str:
        return _("Each mark is a mean over the repeats.")

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn | None:
        raise NotImplementedError


def _arms(
    result: Result[Any, Any], scored: Series, named: Sequence[str], apart_from: Sequence[str] = ()
) -> dict[str, Series]:
    """A series for each value of the `named` columns, and of any other that varies, by its name."""
    varied = [c for c in result.varied if len(scored.by(c)) > 1 and c not in apart_from]
    if not (columns := list(dict.fromkeys([*named, *varied]))):
        return {"": scored}
    arms = scored.by(*columns).values()
    return {charts.plain(arm_name(result, one.first, columns)): one for one in arms}


def _against(result: Result[Any, Any], scores: Sequence[str], columns: Sequence[str]) -> str:
    scored = _label(result, scores[0]) if len(scores) == 1 else _shared_label(result, scores)
    by = _("{scores}, by “{column}”")
    return by.format(scores=scored, column=_label(result, columns[0])) if columns else scored


def _measured(arms: Mapping[str, Series], scores: Sequence[str]) -> dict[str, Series]:
    def has(one: Series, score: str) -> bool:
        return any(row.get(score) is not None for row in one)

    return {name: one for name, one in arms.items() if all(has(one, score) for score in scores)}


@dataclass(frozen=True)
class Score:
    """One of the scores of `Dots` or `Curves`, where its column alone does not say enough.

    label: in place of the column's. Text stays as it is, and a `term` is translated.
    side: where each dot's value is written, if at all.
    joined: whether a row's grey bar reaches to this dot.
    where: takes only the rows with these values. An arm that has none goes without this score.
    """

    column: str
    label: Argument = ""
    look: charts.Style | None = None
    side: Literal["top", "bottom"] | None = None
    joined: bool = True
    where: Row = field(default_factory=dict)

    def of(self, arm: Series) -> Series:
        """The arm's rows that have this score."""
        rows = arm.where(**self.where) if self.where else arm
        return rows.filter(lambda row: row.get(self.column) is not None)

    def name(self, result: Result[Any, Any]) -> str:
        return charts.plain(worded(self.label) or _label(result, self.column))


def _scores(scores: str | Iterable[str | Score]) -> list[Score]:
    given = [scores] if isinstance(scores, str) else list(scores)
    sides: Any = ("top", "bottom") if len(given) <= 2 else (None,) * len(given)
    return [Score(s, side=sides[k]) if isinstance(s, str) else s for k, s in enumerate(given)]


def _chosen_by(scores: Sequence[Score]) -> list[str]:
    return [column for score in scores for column in score.where]


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    """A row for each value of `rows`, with a dot for each of the `scores`.

    A row that lacks one of the scores is left out, and so is the chart if all of them do.

    rows: or else a function that gives the lab's own arms, with their names and in their order.
    beside: further rows by their names, each with a stored estimate for every score. They are
        references, which a lab's first chart shows on request.
    axis, within, written: the axis's title, its bounds, and the format of the dots' values.
    whole: an axis of percentages runs from 0 to 100, and does not zoom in.
    """

    rows: Columns | Callable[[Any], Sequence[Arm]]
    scores: str | Iterable[str | Score]
    _: KW_ONLY
    beside: Mapping[str, Json] = field(default_factory=dict)
    axis: str = ""
    within: charts.Bounds | None = None
    written: str = ""
    whole: bool = False

    def _columns(self) -> tuple[list[str], list[str]]:
        rows = [] if callable(self.rows) else _listed(self.rows)
        return rows, [score.column for score in _scores(self.scores)]

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn | None:
        (rows, columns), scores = self._columns(), _scores(self.scores)
        named: Mapping[str, Series]
        if callable(self.rows):  # A long name breaks at its comma, to leave a phone some room.
            named = {re.sub("(,|，) ?", r"\1<br>", arm.name): arm for arm in self.rows(result)}
        else:
            named = _arms(result, scored, rows, apart_from=_chosen_by(scores))
        arms = _measured(named, [score.column for score in scores if not score.where])
        if not (
            arms := {name: one for name, one in arms.items() if any(s.of(one) for s in scores)}
        ):
            return None
        marks = [
            charts.Marks(
                score.name(result),
                score.look or style(k),
                [score.of(one).estimate(score.column) for one in arms.values()]
                + [Estimate(**stored[score.column]) for stored in self.beside.values()],
                score.side and f"{score.side} center",
                score.joined,
                [part.index for one in arms.values() if (part := score.of(one))],
            )
            for k, score in enumerate(scores)
        ]
        within, names = self.within or _bounds(result, columns[0]), [*arms, *self.beside]
        written = self.written or (".0%" if within == SHARE else "")
        traces = charts.dumbbells(names, marks, within=within, label_format=written)
        x = _axis(result, columns, self.axis, within, whole=self.whole)
        is_tall = len({score.side for score in scores} - {None}) > 1
        height = 110 + 58 * len(names) if is_tall else 100 + 42 * len(names)
        picture = figure(traces, x, charts.rows_axis(len(names), showgrid=False), height=height)
        if self.beside:
            picture = charts.with_meta(picture, reference_rows=[*self.beside])
        return _against(result, columns, rows), picture, ""


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A row for each value of `rows`, with a bar for each of the `scores`."""

    rows: Columns
    scores: Columns

    def _caption(self) -> str:
        return _("Each bar is a mean over the repeats.")

    def _columns(self) -> tuple[list[str], list[str]]:
        return _listed(self.rows), _listed(self.scores)

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn:
        rows, scores, traces = _listed(self.rows), _listed(self.scores), []
        arms = _measured(_arms(result, scored, rows), scores)
        for k, score in enumerate(scores):
            values = [estimate for one in arms.values() if (estimate := one.estimate(score))]
            name, hatch = charts.plain(_label(result, score)), HATCHES[k % len(HATCHES)]
            # The bar is pale, so that the half of the interval that lies on it can be seen.
            intervals = error_bars(values, style(k).colour, _bounds(result, score))
            traces.append(
                charts.bars(name, arms, (e.mean for e in values), style(k).tint(0.45), hatch)
                | {"error_x": intervals | {"thickness": 2, "width": 3}}
                | hover(f"%{{y}}: %{{x:{_written(result, score)}}}")
                | of_rows([one.index for one in arms.values()])
            )
        height = 110 + (22 + 18 * len(scores)) * len(arms)
        picture = figure(traces, _axis(result, scores), charts.rows_axis(len(arms)), height=height)
        return _against(result, scores, rows), picture, ""


@dataclass(frozen=True, eq=False)
class Curves(Mark):
    """Each of the `scores` against the number `x`, with a curve for each value of `by`.

    by: or else a function that gives the lab's own arms, with their names and their looks.
    axis, across: the titles of the vertical axis and of the horizontal one.
    whole: a vertical axis of percentages runs from 0 to 100, and does not zoom in.
    behind: gives Plotly traces to read the curves against.
    """

    x: str
    scores: str | Iterable[str | Score]
    by: Columns | Callable[[Any], Sequence[Arm]] = ()
    log: bool = False
    _: KW_ONLY
    axis: str = ""
    across: str = ""
    whole: bool = False
    behind: Callable[[Any], Iterable[Json]] | None = None

    def _columns(self) -> tuple[list[str], list[str]]:
        by = [] if callable(self.by) else _listed(self.by)
        return by, [self.x, *(score.column for score in _scores(self.scores))]

    def _arms(self, result: Result[Any, Any], scored: Series) -> Sequence[Arm]:
        if callable(self.by):
            return self.by(result)
        apart_from = [self.x, *_chosen_by(_scores(self.scores))]
        named = enumerate(_arms(result, scored, _listed(self.by), apart_from).items())
        return [
            Arm(one.rows, "", "", name, replace(style(k), dash="solid")) for k, (name, one) in named
        ]

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn | None:
        scores, traces = _scores(self.scores), []
        for arm, (k, score) in product(self._arms(result, scored), enumerate(scores)):
            name, look = arm.name, arm.look
            if not name:
                name, look = score.name(result), score.look or style(k)
            elif len(scores) > 1:
                name, look = f"{name}: {score.name(result)}", replace(look, dash=style(k).dash)
            if own := score.of(arm):
                x_text, y_text = _written(result, self.x), _written(result, score.column)
                drawn = own.curve(name, self.x, score.column, look, _bounds(result, score.column))
                traces.append(drawn | hover(f"%{{x:{x_text}}}: %{{y:{y_text}}}"))
        if not (traces := [*(self.behind(result) if self.behind else ()), *traces]):
            return None
        x, columns = _axis(result, [self.x], self.across), [score.column for score in scores]
        if self.log:  # Ticks go on doubling, for a lesson that holds the axis wider than the run.
            ticks = sorted({row[self.x] for row in result.rows} - {None})
            ticks += [ticks[-1] * 2**k for k in range(1, 6)]
            x = axis(x["title"]["text"], type="log", tickvals=ticks)
        y = _axis(result, columns, self.axis, whole=self.whole)
        picture = figure(traces, x | {"showgrid": False}, y)
        return _against(result, columns, [self.x]), picture, "log" if self.log else ""


@dataclass(frozen=True, eq=False)
class Scatter(Mark):
    """A point for each model, in a series for each value of `by`."""

    x: str
    y: str
    by: Columns = ()

    def _columns(self) -> tuple[list[str], list[str]]:
        return _listed(self.by), [self.x, self.y]

    def _caption(self) -> str:
        return _("Each point is one trained model.")

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn:
        known = scored.filter(lambda row: None not in (row[self.x], row[self.y]))
        arms = _arms(result, known, _listed(self.by), apart_from=result.varied if self.by else ())
        text = f"%{{x:{_written(result, self.x)}}}, %{{y:{_written(result, self.y)}}}"
        traces = [
            charts.trace("markers", name, one.column(self.x), one.column(self.y))
            | {"marker": style(place).marker(), **hover(text), **of_rows(list(one.rows))}
            for place, (name, one) in enumerate(arms.items())
        ]
        picture = figure(traces, _axis(result, [self.x]), _axis(result, [self.y]))
        return _against(result, [self.y], [self.x]), picture, ""


@dataclass(frozen=True, eq=False)
class Heatmap(Mark):
    """A cell for each pair of values of `x` and `y`, with its mean `score`."""

    x: str
    y: str
    score: str

    def _columns(self) -> tuple[list[str], list[str]]:
        return [self.x, self.y], [self.score]

    def _caption(self) -> str:
        return _("Each cell is a mean over the repeats.")

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn:
        xs = list(dict.fromkeys(row[self.x] for row in result.rows if row[self.x] is not None))
        xs = sorted(xs) if result.columns[self.x].format in NUMBERS else xs
        arms = _arms(result, scored, [self.y], apart_from=[self.x])
        cells = [
            [one.where(**{self.x: x}).estimate(self.score) for x in xs] for one in arms.values()
        ]
        names = [charts.plain(value_name(result, self.x, x)) for x in xs]
        written = _written(result, self.score)
        z = [[cell.mean if cell else None for cell in row] for row in cells]
        text = [["" if value is None else _number(value, written) for value in row] for row in z]
        trace = charts.heatmap(names, list(arms), z, text)
        x = axis(charts.plain(_label(result, self.x)), type="category", showgrid=False)
        picture = figure([trace], x, charts.rows_axis(showgrid=False))
        return _label(result, self.score), picture, None
