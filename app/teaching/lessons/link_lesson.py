"""The lesson that a lab's shared link amounts to.

`_step` is the one translation. A class, an exported site and a step to paste differ only in the
stops that they give it, and guess first on the lab's own page is its question.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ...engine.requests import links
from ...engine.requests.request import overrides
from ...engine.runs.snapshot import Snapshot
from ...i18n import N_, _, say
from ...kit.lab import Lab
from ...kit.parts import Result
from ...kit.trial import Json
from .checking import right_answers
from .lesson import (
    AxisChange,
    ChartView,
    Control,
    Guess,
    Headline,
    Lesson,
    Numbers,
    ReplayView,
    Step,
    Stop,
)
from .numbers import values_of
from .pictures import Picture
from .reading.file import MAX_TITLE
from .reading.settings import MAX_CONTROLS, usual_stops
from .shared_link import SharedLink

Stops = Mapping[str, Sequence[Any]]

# In the step's texts, these stand for a run's first finding and the name of its first measure.
FINDING, MEASURE = "finding", "measure"
NUMBERS: Numbers = {"score": Headline(1)}
GUESS = Guess(N_("What accuracy do you expect?"), "score", 0, 100, "")


def _step(link: SharedLink, stops: Stops, *, asks_guess: bool) -> Step:
    """The link's title, question and first chart, in the current language."""
    title = " ".join(link.options.get("title", "").split())[:MAX_TITLE]
    guess = replace(GUESS, prompt=f"{_(GUESS.prompt)} ({{{MEASURE}}})")
    return Step(
        title=title or _(link.experiment.question),
        text=f"{_question(link)}\n\n{{{FINDING}}}",
        experiment=link.experiment.id,
        settings={name: link.start.params[name] for name in stops},
        controls=[
            Control(name, None, [*map(Stop, each)]) for name, each in stops.items() if len(each) > 1
        ],
        numbers=NUMBERS if asks_guess else {},
        view=ChartView(None, [], AxisChange(), AxisChange(), None, [], 1),
        caption=None,
        question=guess if asks_guess else None,
    )


def site_lesson(link: SharedLink, reached: Sequence[Json]) -> Lesson:
    """The stops are the values in `reached`. A second step plays the training, if the lab can."""
    stops = {name: _values(name, reached) for name in link.controls}
    steps = [_step(link, stops, asks_guess=link.asks_guess)]
    if link.experiment.replay:
        heading, text = _("Watch it learn"), _("Play the training, or drag through it.")
        view = ReplayView([], [], 1)
        steps.append(replace(steps[0], title=heading, text=text, view=view, question=None))
    return Lesson(_(link.experiment.title), "", steps)


def class_lesson(link: SharedLink) -> Lesson:
    """A class needs something to answer: the link's guess, or else its question in words, or else
    a guess all the same.
    """
    step = _step(link, _few_stops(link), asks_guess=link.asks_guess or not _question(link))
    if step.question is None:
        step = replace(step, text=f"{{{FINDING}}}", written=_question(link))
    given = overrides(link.experiment, link.start.params, link.datasets)
    return Lesson(_(link.experiment.title), "", [replace(step, settings=given | step.settings)])


def step_source(link: SharedLink) -> str:
    """The step as a lesson's file has it, with places for the lecturer's own words."""
    step = _step(link, _few_stops(link), asks_guess=link.asks_guess)
    block = [f"link: /lab/{step.experiment}?{links.write(link.lab.given)}".rstrip("?")]
    for control in step.controls:
        block.append(f"control: {control.setting}")
        block += [f"stop: {links.to_text(stop.value)}" for stop in control.stops]
    block += [f"number: {name} = headline" for name in step.numbers]
    parts = [f"## {step.title}", _question(link) or _("Say here what students should look for.")]
    parts.append("\n".join(["```step", *block, "```"]))
    if step.question:
        parts += [
            f"### {_(GUESS.prompt)} `guess {GUESS.target}`",
            _("It is {score}. Say here why."),
        ]
    return "\n\n".join(parts) + "\n"


@dataclass(frozen=True)
class GuessAnswer:
    """The percentage to be guessed, and the least and the most that count as right."""

    answer: float
    accepted: tuple[float, float]


def guess_answer(experiment: Lab[Any], run: Result[Any]) -> GuessAnswer | None:
    """None if the run has no accuracy to guess, as when its models diverged."""
    answer = values_of(NUMBERS, experiment, run)[GUESS.target]
    return None if answer is None else GuessAnswer(answer, right_answers(GUESS, answer))


def with_link_words(drawn: Picture, run: Snapshot, *, answered: bool) -> Picture:
    """The picture of a link's step, with the words that its texts leave places for."""
    analysis, result = run.analysis, run.result
    assert analysis
    assert result
    finding = say(analysis.findings[0]) if analysis.findings and answered else ""
    measure = next((one.label for one in run.experiment.measures(result)), "")
    return replace(drawn, numbers={FINDING: finding, MEASURE: measure}, mistakes=[])


def _question(link: SharedLink) -> str:
    """The lecturer's words as one paragraph, in which nothing is taken for Markdown or a number."""
    words = " ".join(link.options.get("question", "").split())
    return re.sub(r"([\\`*_{<\[&]|^[#>~=+-])", r"\\\1", words)


def _values(name: str, reached: Sequence[Json]) -> list[Any]:
    values = list({json.dumps(params[name]): params[name] for params in reached}.values())
    return sorted(values) if all(isinstance(value, int | float) for value in values) else values


def _few_stops(link: SharedLink) -> Stops:
    """The first of the link's controls that have several values to offer, and suit each other."""
    stops: dict[str, list[Any]] = {}
    for name in link.controls:
        if len(stops) < MAX_CONTROLS and name not in link.start.resolved.unused:
            more = stops | {name: [stop.value for stop in usual_stops(name, link.lab, link.start)]}
            every = (dict(zip(more, each, strict=True)) for each in product(*more.values()))
            if len(more[name]) > 1 and link.lab.refusal(every) is None:
                stops = more
    return stops
