"""A lab's questions. Each joins its settings, the sentences that answer it and their charts."""

import copyreg
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import create_model

from ..errors import ShiftlabError
from ..i18n import N_, Message
from .charts import Chart
from .fields import Settings, setting
from .marks import Mark
from .parts import Column, Preset, Result
from .returns import blame, described
from .says import Say
from .trial import Json

S = TypeVar("S", bound=Settings)
LEADING = 4  # The page offers this many questions at first, and the others on request.


@dataclass(frozen=True)
class Question:
    """A lab opens on its first question, and offers the others as buttons.

    A question with its own `say` or `chart` is a value of the setting `focus`, which puts them
    first on the page. Any other is answered by those of the `focus` that it names, or else by the
    lab's default.

    settings: what differs from the defaults.
    id: by default, made from the title.
    say: yields the findings, the most important first. It gets the `Result`, or whatever the lab's
        own `summarise` passes to `answers`.
    chart: a mark, or any function from the `Result` to charts.
    focus: by default, the `id`.
    label: what the control calls this focus; by default, the title.
    group: the heading under which it is offered. The page leads with each group's first question.
    """

    title: str
    settings: Json = field(default_factory=dict)
    _: KW_ONLY
    id: str = ""
    say: Callable[[Any], Iterable[Message]] | None = None
    chart: Callable[[Any], Iterable[Chart]] | None = None
    focus: str = ""
    label: str = ""
    group: str = ""

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", "-".join(re.findall(r"\w+", self.title.lower()))[:60])
        if self.has_answer and not self.focus:
            object.__setattr__(self, "focus", self.id)

    @property
    def has_answer(self) -> bool:
        return bool(self.say or self.chart)


def checked(questions: Sequence[Question], columns: Mapping[str, Column]) -> list[Question]:
    """The questions, with an id for each mark that would otherwise hide an earlier one."""
    ids = [question.id for question in questions]
    if twice := [id for id in ids if ids.count(id) > 1]:
        raise ShiftlabError(f"Two questions have the id “{twice[0]}”. Give one an id of its own.")
    for part in (part for question in questions for part in (question.say, question.chart)):
        if isinstance(part, Mark | Say):
            part.check(columns)
    seen, named = Counter[str](), dict[Any, Mark]()
    for mark in dict.fromkeys(question.chart for question in questions):
        if isinstance(mark, Mark) and not mark.id:
            seen[kind := type(mark).__name__.lower()] += 1
            named[mark] = replace(mark, id=f"{kind}-{seen[kind]}") if seen[kind] > 1 else mark
    return [replace(q, chart=named.get(q.chart, q.chart)) for q in questions]


def _yielded(function: Callable[[Any], Any], given: Any, kind: type, wanted: str) -> list[Any]:
    made = function(given)
    if not isinstance(made, Iterable) or isinstance(made, str | dict):
        blame(function, f"must `yield` {wanted}, but returned {described(made)}.")
    items = list(made)
    if wrong := [item for item in items if not isinstance(item, kind)]:
        blame(function, f"must `yield` {wanted}, and not {described(wrong[0])}.")
    return items


def _focus_first(questions: Sequence[Question], params: Settings) -> list[Question]:
    focus = getattr(params, "focus", "")
    return sorted((q for q in questions if q.has_answer), key=lambda q: q.focus != focus)


def answers(questions: Sequence[Question], params: Settings, evidence: Any) -> list[Message]:
    """What every question finds in the `evidence`, starting with the one that the run asks."""
    says = dict.fromkeys(q.say for q in _focus_first(questions, params) if q.say)
    found = [one for say in says for one in _yielded(say, evidence, dict, "kit.finding(…)")]
    return [finding for place, finding in enumerate(found) if finding not in found[:place]]


def pictures(questions: Sequence[Question], result: Result[Any, Any]) -> list[Chart]:
    """Every question's charts, starting with the one that the run asks. An id is drawn once."""
    charts: dict[str, Chart] = {}
    for draw in dict.fromkeys(q.chart for q in _focus_first(questions, result.params) if q.chart):
        for chart in _yielded(draw, result, Chart, "kit.Chart(…)"):
            if not isinstance(chart.figure, dict) or "data" not in chart.figure:
                blame(draw, 'must give its figure as a dict: {"data": [...], "layout": {...}}.')
            whole = replace(chart, figure={"layout": {}} | chart.figure)
            charts.setdefault(chart.id, whole)
    return list(charts.values())


def presets(questions: Sequence[Question]) -> list[Preset]:
    usual = questions[0].focus
    return [
        Preset(q.id, q.title, q.settings | ({} if q.focus in ("", usual) else {"focus": q.focus}))
        for q in questions[1:]
    ]


def offered(questions: Sequence[Question]) -> tuple[list[Question], dict[str, list[Question]]]:
    """The questions that the page leads with, and the others by their group."""
    groups: dict[str, list[Question]] = {}
    for question in questions[1:]:
        groups.setdefault(question.group, []).append(question)
    firsts = [members[0] for members in groups.values()]
    leading = (firsts if len(firsts) > 2 else [*questions[1:]])[:LEADING]
    others = {name: [q for q in members if q not in leading] for name, members in groups.items()}
    return leading, {name: members for name, members in others.items() if members}


def with_focus(settings: type[S], questions: Sequence[Question]) -> type[S]:
    """The settings with a `focus` among the questions, if there is a choice.

    Settings that declare a `focus` themselves decide where it stands, and may describe it.
    """
    labels = {q.focus: q.label or q.title for q in questions if q.has_answer}
    if len(labels) < 2:
        return settings
    focused: type[S] = _focused(settings, tuple(labels.items()))
    return focused


@cache
def _focused(settings: Any, focuses: tuple[tuple[str, str], ...]) -> Any:
    labels = dict(focuses)
    declared = settings.model_fields.get("focus")
    help = (declared and declared.description) or N_("Chooses the headline and the first chart.")
    focus = setting(next(iter(labels)), N_("Look at"), help, main=True, labels=labels)
    choice: Any = Literal[tuple(labels)]
    model = create_model(settings.__name__, __base__=settings, focus=(choice, focus))
    # No module holds this class, so another process that is sent such settings makes it again.
    copyreg.pickle(model, lambda params: (_blank, (settings, focuses), params.__getstate__()))
    return model


def _blank(settings: Any, focuses: tuple[tuple[str, str], ...]) -> Any:
    return object.__new__(_focused(settings, focuses))
