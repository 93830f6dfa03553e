"""From a lesson's text to a `Lesson`, without training anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....data.datasets import Datasets
from ....i18n import _
from ....kit.lab import Lab
from ..images import Album
from ..lesson import Asked, BarsView, Ending, Goal, Lesson, Step, WordsView
from ..mistakes import Mistake, Mistakes, wrong_form
from .exercises import misplaced, read_exercise, read_kind
from .numbers import read_numbers, used_numbers
from .outline import Line, Section, fields, sections
from .questions import read_question, read_written
from .settings import read_controls, read_link
from .texts import check_plain, read_markup
from .views import VIEW_FIELDS, read_view

MAX_BYTES, MAX_STEPS, MAX_TITLE = 65_536, 20, 200

FIELDS = ("link", "exercise", "control", "stop", "number", "caption", *VIEW_FIELDS)
_REPEATABLE = ("control", "stop", "number", "series", "reveal", "card", "bar")
_LABELLED = ("control", "stop", "series", "reveal", "card", "bar", "x", "y")
_ENDING = "`ending`"


@dataclass(frozen=True)
class Reading:
    """As much of a lesson as could be read. A step with a mistake has only its title.

    mistakes: the first in each step, and in what stands around the steps.
    """

    lesson: Lesson
    mistakes: list[Mistake]


def read_lesson(
    source: str, experiments: Mapping[str, Lab[Any]], datasets: Datasets, album: Album | None = None
) -> Lesson:
    """Raises a `SettingsError` that gives the first mistake in each step, with its line."""
    reading = read_leniently(source, experiments, datasets, album or Album({}))
    if reading.mistakes:
        raise Mistakes(reading.mistakes)
    return reading.lesson


def read_leniently(
    source: str, experiments: Mapping[str, Lab[Any]], datasets: Datasets, album: Album
) -> Reading:
    """Raises `Mistake` only if the file cannot be cut into steps."""
    before, *headed = sections(source)
    if before.prose.text or before.blocks or before.code or not headed or headed[0].level != 1:
        first_words = source[: len(source) - len(source.lstrip())].count("\n") + 1
        raise Mistake(first_words, _("A lesson begins with its title, such as: # My lesson"))
    opening, *rest = headed
    _check_slips([opening])
    closing = rest.pop() if rest and _is_ending(rest[-1]) else None
    steps, mistakes = [], []
    for number, group in enumerate(_by_step(opening, rest), 1):
        try:
            steps.append(_step(group, experiments, datasets, album))
        except Mistake as mistake:
            mistakes.append(mistake.in_step(number))
            steps.append(_words(group[0].heading))
    try:
        lesson = _framed(steps, opening, closing, album)
    except Mistake as mistake:
        lesson, mistakes = Lesson("", "", steps), [*mistakes, mistake]
    return Reading(lesson, sorted(mistakes, key=lambda mistake: mistake.line))


def _is_ending(section: Section) -> bool:
    return section.level == 2 and section.heading.text.endswith(_ENDING)


def _misplaced_ending(line: Line) -> Mistake:
    return Mistake(line.number, _("The ending comes last, and has no block and no question."))


def _framed(steps: list[Step], opening: Section, closing: Section | None, album: Album) -> Lesson:
    for code in (*opening.code, *(closing.code if closing else ())):
        raise misplaced(code)
    title, texts, ending = _title(opening.heading), [opening.prose], None
    if closing:
        _check_slips([closing])
        if closing.blocks:
            raise _misplaced_ending(closing.blocks[0])
        heading = Line(closing.heading.number, closing.heading.text.removesuffix(_ENDING).strip())
        texts, ending = [*texts, closing.prose], Ending(_title(heading), closing.prose.text)
    for text in texts:
        used_numbers(text, {})
    return Lesson(title, opening.prose.text, steps, ending, read_markup(texts, album))


def _check_slips(group: Sequence[Section]) -> None:
    """A slip comes first, since whatever follows from it would be blamed on other lines."""
    for section in group:
        if section.slips:
            raise section.slips[0]


def _by_step(opening: Section, rest: Sequence[Section]) -> list[list[Section]]:
    """Each step's section, followed by those of its question."""
    needs_step = _("A step begins with its title, such as: ## My first step")
    if opening.blocks or not rest:
        raise Mistake([*opening.blocks, opening.heading][0].number, needs_step)
    groups: list[list[Section]] = []
    for section in rest:
        if section.level == 2:
            groups.append([])
        if section.level == 1 or not groups:
            raise Mistake(section.heading.number, needs_step)
        if len(groups) > MAX_STEPS:
            reason = _("A lesson may have at most {limit} steps.").format(limit=MAX_STEPS)
            raise Mistake(section.heading.number, reason)
        groups[-1].append(section)
    return groups


def _title(heading: Line) -> str:
    if not 0 < len(heading.text) <= MAX_TITLE:
        reason = _("A title has 1 to {limit} characters.").format(limit=MAX_TITLE)
        raise Mistake(heading.number, reason)
    check_plain(heading)
    return heading.text


def _words(heading: Line) -> Step:
    return Step(heading.text, "", None, {}, [], {}, WordsView(), None, None, line=heading.number)


def _step(
    group: Sequence[Section], experiments: Mapping[str, Lab[Any]], datasets: Datasets, album: Album
) -> Step:
    head, *under = group
    _check_slips(group)
    if _is_ending(head):
        raise _misplaced_ending(head.heading)
    _title(head.heading)
    blocks = [block for section in group for block in section.blocks]
    if len(blocks) > 1:
        raise Mistake(blocks[1].number, _("A step has at most one ```step block."))
    in_order = fields(blocks[0], FIELDS) if blocks else []
    lines, step = _by_name(in_order), _words(head.heading)
    if blocks:
        step = _with_lab(step, blocks[0], in_order, experiments, datasets)
    captions = lines.get("caption", [])
    texts = [part for section in group for part in (section.heading, section.prose)]
    markup = read_markup([*texts, *captions], album)
    shown = [head.prose, *captions, *_open_bars(step)]
    for text in shown:
        used_numbers(text, step.numbers)
    written = read_written(under, step.numbers)
    question = None if written else read_question(under, step.numbers, shown)
    code, exercise = [one for section in group for one in section.code], None
    if "exercise" in lines:
        exercise = read_exercise(lines["exercise"][0], code, replace(step, question=question))
    elif code:
        raise misplaced(code[0])
    elif isinstance(question, Goal) and not step.controls:
        raise Mistake(under[0].heading.number, _("A goal needs a control to reach it with."))
    elif isinstance(question, Goal) and question.levels:
        raise Mistake(under[1].heading.number, _("Only an exercise's goal has levels."))
    if "reveal" in lines and not isinstance(question, Asked):
        reason = _("“reveal” needs a guess, a choice or a number to ask for in the same step.")
        raise Mistake(lines["reveal"][0].number, reason)
    caption = captions[0].text if captions else None
    return replace(
        step,
        text=head.prose.text,
        caption=caption,
        question=question,
        written=written,
        markup=markup,
        exercise=exercise,
    )


def _open_bars(step: Step) -> list[Line]:
    """The bars that are drawn before the answer, as texts that hold their numbers."""
    bars = step.view.bars if isinstance(step.view, BarsView) and step.holds_back else []
    return [Line(bar.line, f"{{{bar.number}}}") for bar in bars if not bar.held_back]


def _with_lab(
    step: Step,
    block: Line,
    in_order: Sequence[tuple[str, Line]],
    experiments: Mapping[str, Lab[Any]],
    datasets: Datasets,
) -> Step:
    lines = _by_name(in_order)
    if "link" not in lines:
        raise wrong_form(block.number + 1, "link: /lab/sample-size?sizes=20,80")
    for name, line in in_order:
        if name in _LABELLED:
            check_plain(line if name in ("x", "y") else Line(line.number, line.labelled()[1] or ""))
    link = read_link(lines["link"][0], experiments, datasets)
    start = link.planned(lines["link"][0].number)
    controls = read_controls(in_order, link, start)
    kind = read_kind(lines["exercise"][0], link.experiment) if "exercise" in lines else None
    numbers = read_numbers(lines.get("number", []), link.experiment, kind)
    named = [*link.given, *(control.setting for control in controls)]
    step = replace(
        step,
        experiment=link.experiment.id,
        settings={name: start.params[name] for name in named},
        controls=controls,
        numbers=numbers,
        view=read_view(in_order, block, numbers, link.experiment),
        link_line=lines["link"][0].number,
    )
    # Two stops that each suit the link may still not suit each other.
    if len(controls) > 1 and (refusal := link.refusal(step.reachable_settings())):
        raise Mistake(lines["control"][-1].number, refusal)
    return step


def _by_name(in_order: Sequence[tuple[str, Line]]) -> dict[str, list[Line]]:
    lines = defaultdict(list)
    for name, line in in_order:
        if name in lines and name not in _REPEATABLE:
            raise Mistake(line.number, _("This is given twice."))
        lines[name].append(line)
    return dict(lines)
