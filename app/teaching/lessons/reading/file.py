"""From a lesson's text to a `Lesson`, without training anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ....data.datasets import Datasets
from ....i18n import _
from ....kit.lab import Lab
from ..lesson import Choice, Goal, Guess, Lesson, Step
from ..mistakes import Mistake, Mistakes, wrong_form
from .numbers import read_numbers, used_numbers
from .outline import Line, Section, fields, sections
from .questions import read_question, read_written
from .settings import read_controls, read_link
from .views import VIEW_FIELDS, read_view

MAX_BYTES, MAX_STEPS, MAX_TITLE = 65_536, 20, 200

FIELDS = ("link", "control", "stop", "number", "caption", *VIEW_FIELDS)
_REPEATABLE = ("control", "stop", "number", "series", "reveal", "card", "bar")


def read_lesson(source: str, experiments: Mapping[str, Lab[Any]], datasets: Datasets) -> Lesson:
    """Raises a `SettingsError` that gives the first mistake in each step, with its line."""
    before, *headed = sections(source)
    if before.prose.text or before.blocks or not headed or headed[0].level != 1:
        first_words = source[: len(source) - len(source.lstrip())].count("\n") + 1
        raise Mistake(first_words, _("A lesson begins with its title, such as: # My lesson"))
    opening, *rest = headed
    title = _title(opening)
    used_numbers(opening.prose, {})
    steps, mistakes = [], []
    for group in _by_step(opening, rest):
        try:
            steps.append(_step(group, experiments, datasets))
        except Mistake as mistake:
            mistakes.append(mistake)
    if mistakes:
        raise Mistakes(mistakes)
    return Lesson(title, opening.prose.text, steps)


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


def _title(section: Section) -> str:
    if not 0 < len(section.heading.text) <= MAX_TITLE:
        reason = _("A title has 1 to {limit} characters.").format(limit=MAX_TITLE)
        raise Mistake(section.heading.number, reason)
    return section.heading.text


def _step(
    group: Sequence[Section], experiments: Mapping[str, Lab[Any]], datasets: Datasets
) -> Step:
    head, *under = group
    block = _block(group)
    in_order = fields(block, FIELDS)
    lines = _by_name(in_order)
    if "link" not in lines:
        raise wrong_form(block.number + 1, "link: /lab/sample-size?sizes=20,80")
    link = read_link(lines["link"][0], experiments, datasets)
    start = link.planned(lines["link"][0].number)
    controls = read_controls(in_order, link, start)
    numbers = read_numbers(lines.get("number", []), link.experiment)
    texts = [head.prose, *lines.get("caption", [])]
    for text in texts:
        used_numbers(text, numbers)
    written = read_written(under, numbers)
    question = None if written else read_question(under, numbers, texts)
    if isinstance(question, Goal) and not controls:
        raise Mistake(under[0].heading.number, _("A goal needs a control to reach it with."))
    if "reveal" in lines and not isinstance(question, Guess | Choice):
        reason = _("“reveal” needs a guess or a choice in the same step.")
        raise Mistake(lines["reveal"][0].number, reason)
    named = [*link.given, *(control.setting for control in controls)]
    step = Step(
        title=_title(head),
        text=head.prose.text,
        experiment=link.experiment.id,
        settings={name: start.params[name] for name in named},
        controls=controls,
        numbers=numbers,
        view=read_view(in_order, block, numbers, link.experiment),
        caption=lines["caption"][0].text if "caption" in lines else None,
        question=question,
        written=written,
    )
    # Two stops that each suit the link may still not suit each other.
    if len(controls) > 1 and (refusal := link.refusal(step.reachable_settings())):
        raise Mistake(lines["control"][-1].number, refusal)
    return step


def _block(group: Sequence[Section]) -> Line:
    blocks = [block for section in group for block in section.blocks]
    if len(blocks) != 1:
        reason = _("A step needs exactly one block that begins with ```step and ends with ```.")
        raise Mistake((blocks[1] if blocks else group[0].heading).number, reason)
    return blocks[0]


def _by_name(in_order: Sequence[tuple[str, Line]]) -> dict[str, list[Line]]:
    lines = defaultdict(list)
    for name, line in in_order:
        if name in lines and name not in _REPEATABLE:
            raise Mistake(line.number, _("This is given twice."))
        lines[name].append(line)
    return dict(lines)
