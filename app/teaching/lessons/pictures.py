"""What a step shows of a run: a chart, some bars, a gallery or a replay."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from ...engine.runs.snapshot import WITHHELD, Snapshot
from ...i18n import _, say
from ...kit.cards import Card, Gallery
from ...kit.charts import Chart
from ...kit.entries import Entry
from ...kit.entry_chart import entry_chart
from ...kit.lab import Lab
from ...kit.parts import Result
from ...kit.withholding import STAND_IN, strings_in
from .charts import lesson_chart
from .checking import excuse
from .entries import entry_values
from .lesson import AxisChange, BarsView, ChartView, GalleryView, Guess, ReplayView, Step
from .markdown import placeholders
from .mistakes import Mistake, not_among
from .numbers import Values, passes, written


@dataclass(frozen=True)
class DrawnBar:
    """`value` is a percentage. It is None while it is held back, or if the run has none.

    guessed: whether this is the number that the step asks the student to guess.
    own: whether it is a score of the student's exercise. It is held back until they hand in.
    """

    label: str
    value: float | None
    held_back: bool
    guessed: bool
    own: bool = False


@dataclass(frozen=True)
class DrawnReplay:
    """The indices of the rows to play, and the names of the replay's pictures to show."""

    rows: list[int]
    panels: list[str]


@dataclass(frozen=True)
class Picture:
    """Holds one of `chart`, `bars`, `gallery` and `replay`, or none while it is covered.

    numbers: each number that the step's texts use, as it is written.
    mistakes: what the step names and its own run does not have, each with its line in the file.
    withheld: what is left out of a run on an upload whose rows are private, if anything is.
    """

    numbers: dict[str, str]
    chart: Chart | None = None
    bars: list[DrawnBar] | None = None
    gallery: Gallery | None = None
    replay: DrawnReplay | None = None
    mistakes: list[str] = field(default_factory=list)
    withheld: str | None = None


def result_for(step: Step, run: Snapshot) -> Result[Any]:
    """A step may pick an upload's model by its name, which the step's reader then has already."""
    result = (run.knowing(strings_in(asdict(step))) if run.is_withheld else run).result
    assert result
    return result


def step_values(step: Step, run: Snapshot | None, entry: Entry | None = None) -> Values:
    """A step of words alone has no run, and no numbers."""
    return entry_values(step, run.experiment, result_for(step, run), entry) if run else {}


def showable(step: Step, run: Snapshot) -> Step:
    """The step, less a gallery or a replay of rows that are withheld."""
    is_private = run.is_withheld and isinstance(step.view, GalleryView | ReplayView)
    return replace(step, view=BarsView([])) if is_private else step


def step_picture(
    step: Step, run: Snapshot, *, answered: bool, entry: Entry | None = None
) -> Picture:
    """As `picture`, with only what is `showable`."""
    shown = showable(step, run)
    drawn = picture(shown, run.experiment, result_for(step, run), answered=answered, entry=entry)
    if shown is not step:
        return Picture(drawn.numbers, withheld=say(WITHHELD()))
    hides = run.is_withheld and STAND_IN in str(drawn.chart)
    return replace(drawn, withheld=say(WITHHELD())) if hides else drawn


def picture(
    step: Step,
    experiment: Lab[Any],
    run: Result[Any],
    *,
    answered: bool,
    entry: Entry | None = None,
) -> Picture:
    """Until its question is `answered`, the picture lacks what the step holds back. If the step
    holds nothing back and the run settles the answer, the whole picture might give that away, so
    there is none. `entry` is what the student handed in for the step's exercise.
    """
    drawn, mistakes = picture_and_mistakes(step, experiment, run, answered=answered, entry=entry)
    return replace(drawn, mistakes=[str(mistake) for mistake in mistakes])


def picture_and_mistakes(
    step: Step,
    experiment: Lab[Any],
    run: Result[Any],
    *,
    answered: bool,
    entry: Entry | None = None,
) -> tuple[Picture, list[Mistake]]:
    values = entry_values(step, experiment, run, entry)
    used = step_placeholders(step)
    shown = Picture({k: v for k, v in written(step.numbers, values).items() if k in used})
    waiting = step.hides_result and not answered
    if step.excuse and _is_lacking(step, experiment, run, values):
        # The lab's own first chart stands in for the step's, and nothing is the author's mistake.
        view = step.view
        if isinstance(view, ChartView):
            view = replace(view, id=None, series=[], x=AxisChange(), y=AxisChange())
        rest = replace(step, view=view, excuse=None)
        left, _mistakes = picture_and_mistakes(rest, experiment, run, answered=answered)
        return replace(left, withheld=excuse(step)), []
    if waiting and not step.holds_back:
        return shown, []
    lacking = (name for name, value in values.items() if value is None)
    mistakes = [absent(step, name) for name in lacking if name not in step.own_numbers]
    try:
        match view := step.view:
            case ChartView():
                charts = partial(_charts, step, experiment, run, entry)
                chart, unmatched = lesson_chart(view, charts, run.rows, waiting=waiting)
                shown, mistakes = replace(shown, chart=chart), mistakes + unmatched
            case BarsView():
                shown = replace(shown, bars=_bars(view, step, values, entry, waiting=waiting))
            case GalleryView():
                shown = replace(shown, gallery=_gallery(view, experiment.examples(run)))
            case ReplayView():
                shown = replace(shown, replay=_replay(view, experiment, run))
    except Mistake as mistake:
        return shown, [mistake]
    # A control may take a series or a model away, which is no mistake.
    at_start = all(getattr(run.params, name) == value for name, value in step.settings.items())
    return shown, mistakes if at_start else []


def _is_lacking(step: Step, experiment: Lab[Any], run: Result[Any], values: Values) -> bool:
    named = step.view.id if isinstance(step.view, ChartView) else None
    has_chart = not named or any(chart.id == named for chart in experiment.figures(run))
    return None in values.values() or not has_chart


def step_placeholders(step: Step) -> set[str]:
    """The numbers in what a student reads before answering."""
    return {name for text in step.opening_texts() for name, _at in placeholders(text, step.markup)}


def absent(step: Step, name: str) -> Mistake:
    reason = _("This run has no value for “{name}”.").format(name=name)
    return Mistake(step.numbers[name].line, reason)


def _charts(step: Step, lab: Lab[Any], run: Result[Any], entry: Entry | None) -> list[Chart]:
    """An exercise's first chart sets the student's hand-in beside the published methods."""
    if step.exercise is None:
        return [*lab.figures(run)]
    exercise, own = (
        lab.exercises[step.exercise.kind],
        [replace(entry, name=_("Yours"))] if entry else [],
    )
    return [entry_chart("entries", exercise, run, exercise.row(run), own), *lab.figures(run)]


def _bars(
    view: BarsView, step: Step, values: Values, entry: Entry | None, *, waiting: bool
) -> list[DrawnBar]:
    target = step.question.target if isinstance(step.question, Guess) else None
    bars = []
    for bar in view.bars:
        own = bar.number in step.own_numbers
        held_back = (bar.held_back and waiting) or (own and entry is None)
        value = None if held_back else values[bar.number]
        bars.append(DrawnBar(bar.label, value, held_back, guessed=bar.number == target, own=own))
    return bars


def _gallery(view: GalleryView, galleries: Sequence[Gallery]) -> Gallery:
    if view.place > len(galleries):
        raise not_among(view.line, str(view.place), range(1, len(galleries) + 1))
    gallery = galleries[view.place - 1]
    cards: list[Card] = []
    for pick in view.cards:
        if pick.place > len(gallery.cards):
            raise not_among(view.line, f"card: {pick.place}", range(1, len(gallery.cards) + 1))
        card = gallery.cards[pick.place - 1]
        cards.append(replace(card, title=pick.title, caption=None) if pick.title else card)
    shortened = [replace(c, blocks=c.blocks[: view.blocks]) for c in cards or gallery.cards]
    return replace(gallery, cards=shortened)


def _replay(view: ReplayView, experiment: Lab[Any], run: Result[Any]) -> DrawnReplay:
    assert experiment.training
    assert experiment.replay
    layout = experiment.replay.layout(run.params, run.rows)
    for name in view.panels:
        if name not in layout.panels:
            raise not_among(view.line, name, layout.panels)
    if not view.models:
        form = experiment.probe and experiment.probe.form(run)
        first = layout.rows or (form.rows if form else ()) or [0]
        return DrawnReplay(list(first[:2]), view.panels)
    rows = []
    for where in view.models:
        passing = [index for index, row in enumerate(run.rows) if passes(row, where)]
        if not passing:
            raise Mistake(view.line, _("No model of this run passes this filter."))
        rows.append(passing[0])
    return DrawnReplay(rows, view.panels)
