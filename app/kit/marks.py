"""Charts that take columns. A lab names what to draw; looks, labels and intervals follow.

Rows that differ in a varied column are never averaged in silence: where a mark does not name that
column, it gets a row or a series for each value. For any other picture, write a function that
returns a `Chart` with a Plotly figure.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from ..i18n import Argument, _, worded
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
    return format(value, written.replace("~", ""))


def _shared_label(result: Result[Any, Any], columns: Sequence[str]) -> str:
    return _("Accuracy") if _bounds(result, columns[0]) == SHARE else _("Value")


def _axis(result: Result[Any, Any], columns: Sequence[str]) -> Json:
    title = _label(result, columns[0]) if len(columns) == 1 else _shared_label(result, columns)
    return axis(charts.plain(title), _bounds(result, columns[0]), zeroline=False)


@dataclass(frozen=True, eq=False)
class Mark:
    """id: what links and lessons call the chart; by default, the mark's name, such as "dots". A
        lab's second is "dots-2".
    where: draws only the rows with these values.
    """

    _: KW_ONLY
    id: str = ""
    title: str = ""
    caption: str = ""
    where: Row = field(default_factory=dict)

    def __call__(self, result: Result[Any, Any]) -> list[Chart]:
        scored = Series.of(result.rows)
        scored = scored.where(**self.where) if self.where else scored
        if not (drawn := self._draw(result, scored) if scored else None):
            return []
        title, picture, axes = drawn
        id, caption = self.id or type(self).__name__.lower(), self.caption or self._caption()
        return [Chart(id, _(self.title) or title, picture, _(caption), axes)]

    def check(self, columns: Mapping[str, Column]) -> None:
        names, numbers = self._columns()
        check_columns(self, columns, [*names, *self.where.keys() - {"repeat"}])
        check_columns(self, columns, numbers, NUMBERS)

    def _columns(self) -> tuple[list[str], list[str]]:
        """The columns that name things, and those that place them."""
        raise NotImplementedError

    def _caption(self) -> str:
        return _("Each mark is a mean over the repeats. Bars are 95% intervals.")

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
    """One of the scores of `Dots`, where its column alone does not say enough.

    label: in place of the column's. Text stays as it is, and a `term` is translated.
    side: where each dot's value is written, if at all.
    joined: whether a row's grey bar reaches to this dot.
    """

    column: str
    label: Argument = ""
    look: charts.Style | None = None
    side: Literal["top", "bottom"] | None = None
    joined: bool = True


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    """A row for each value of `rows`, with a dot for each of the `scores`.

    A row that lacks one of the scores is left out, and so is the chart if all of them do.

    rows: or else a function that gives the lab's own arms, with their names and in their order.
    beside: further rows by their names, each with a stored estimate for every score.
    axis, within, written: the axis's title, its bounds, and the format of the dots' values.
    """

    rows: Columns | Callable[[Any], Sequence[Arm]]
    scores: str | Iterable[str | Score]
    _: KW_ONLY
    beside: Mapping[str, Json] = field(default_factory=dict)
    axis: str = ""
    within: charts.Bounds | None = None
    written: str = ""

    def _scores(self) -> list[Score]:
        given = [self.scores] if isinstance(self.scores, str) else list(self.scores)
        sides: Any = ("top", "bottom") if len(given) <= 2 else (None,) * len(given)
        return [Score(s, side=sides[k]) if isinstance(s, str) else s for k, s in enumerate(given)]

    def _columns(self) -> tuple[list[str], list[str]]:
        return [] if callable(self.rows) else _listed(self.rows), [s.column for s in self._scores()]

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn | None:
        (rows, columns), scores = self._columns(), self._scores()
        named: Mapping[str, Series]
        if callable(self.rows):  # A long name breaks at its comma, to leave a phone some room.
            named = {re.sub("(,|，) ?", r"\1<br>", arm.name): arm for arm in self.rows(result)}
        else:
            named = _arms(result, scored, rows)
        if not (arms := _measured(named, columns)):
            return None
        marks = [
            charts.Marks(
                charts.plain(worded(score.label) or _label(result, score.column)),
                score.look or style(k),
                [estimate for one in arms.values() if (estimate := one.estimate(score.column))]
                + [Estimate(**stored[score.column]) for stored in self.beside.values()],
                score.side and f"{score.side} center",
                score.joined,
            )
            for k, score in enumerate(scores)
        ]
        within, names = self.within or _bounds(result, columns[0]), [*arms, *self.beside]
        written = self.written or (".0%" if within == SHARE else "")
        indices = [one.index for one in arms.values()]
        traces = charts.dumbbells(names, indices, marks, within=within, label_format=written)
        x = axis(_(self.axis), within) if self.axis else _axis(result, columns)
        is_tall = len({score.side for score in scores} - {None}) > 1
        height = 110 + 58 * len(names) if is_tall else 100 + 42 * len(names)
        picture = figure(traces, x, charts.rows_axis(len(names), showgrid=False), height=height)
        return _against(result, columns, rows), picture, ""


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A row for each value of `rows`, with a bar for each of the `scores`."""

    rows: Columns
    scores: Columns

    def _columns(self) -> tuple[list[str], list[str]]:
        return _listed(self.rows), _listed(self.scores)

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn:
        rows, scores, traces = _listed(self.rows), _listed(self.scores), []
        arms = _measured(_arms(result, scored, rows), scores)
        for k, score in enumerate(scores):
            values = [estimate for one in arms.values() if (estimate := one.estimate(score))]
            name, hatch = charts.plain(_label(result, score)), HATCHES[k % len(HATCHES)]
            traces.append(
                charts.bars(name, arms, (e.mean for e in values), style(k).colour, hatch)
                | {"error_x": error_bars(values, charts.GREY, _bounds(result, score))}
                | hover(f"%{{y}}: %{{x:{_written(result, score)}}}")
                | of_rows([one.index for one in arms.values()])
            )
        picture = figure(traces, _axis(result, scores), charts.rows_axis(len(arms)))
        return _against(result, scores, rows), picture, ""


@dataclass(frozen=True, eq=False)
class Curves(Mark):
    """Each of the `scores` against the number `x`, with a curve for each value of `by`."""

    x: str
    scores: Columns
    by: Columns = ()
    log: bool = False

    def _columns(self) -> tuple[list[str], list[str]]:
        return _listed(self.by), [self.x, *_listed(self.scores)]

    def _draw(self, result: Result[Any, Any], scored: Series) -> Drawn:
        scores, traces = _listed(self.scores), []
        arms = _arms(result, scored, _listed(self.by), apart_from=[self.x])
        for place, (arm, one) in enumerate(arms.items()):
            for k, score in enumerate(scores):
                label = charts.plain(_label(result, score))
                name = label if not arm else arm if len(scores) == 1 else f"{arm}: {label}"
                own = style(place if arm else k)
                look = charts.Style(own.colour, own.symbol, style(k).dash) if arm else own
                groups = {x: at for x, at in sorted(one.by(self.x).items()) if at.estimate(score)}
                points = {x: at.estimate(score) for x, at in groups.items()}
                x_text, y_text = _written(result, self.x), _written(result, score)
                traces.append(
                    charts.curve(name, points, look, _bounds(result, score))
                    | hover(f"%{{x:{x_text}}}: %{{y:{y_text}}}")
                    | of_rows([at.index for at in groups.values()])
                )
        x = _axis(result, [self.x])
        if self.log:
            x = axis(x["title"]["text"], type="log", tickvals=sorted(scored.by(self.x)))
        picture = figure(traces, x, _axis(result, scores))
        return _against(result, scores, [self.x]), picture, "log" if self.log else ""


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
