"""What a lesson is, once its file has been read.

Uploaded lessons are stored as the JSON of these classes. So a field is never renamed or removed,
and a new one has a default. A `line` is where in the file something was given, for the mistakes
that only a run can show. It is 0 in what was stored without one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from ...kit.trial import Json
from ...upgrades.lessons import DEFAULTS, upgraded_lesson

Unit = Literal["percent", "points", "number"]
Relation = Literal["<", "<=", ">", ">="]
# Columns, each with the value that a row must have in it, written as in a link.
RowFilter = dict[str, str]
# The most characters in an exercise's code, be it the lesson's or a student's.
MAX_CODE = 20_000


@dataclass(frozen=True)
class Mean:
    """The mean of a column over the rows that pass a filter."""

    column: str
    where: RowFilter
    unit: Unit
    line: int
    kind: Literal["mean"] = "mean"


@dataclass(frozen=True)
class Lookup:
    """A number in a run's summary or among its settings, found by a path of keys."""

    part: Literal["summary", "settings"]
    path: list[str]
    unit: Unit
    line: int
    kind: Literal["entry"] = "entry"


@dataclass(frozen=True)
class Headline:
    """The lab's first measure: the accuracy that a shared link asks students to guess.

    measure: the id of another, which came first when a stored step was written.
    """

    line: int
    unit: Unit = "percent"
    kind: Literal["headline"] = "headline"
    measure: str = ""


@dataclass(frozen=True)
class Yours:
    """A score of what the student's function made. It has no value until that is handed in."""

    column: str
    unit: Unit
    line: int
    kind: Literal["yours"] = "yours"


@dataclass(frozen=True)
class Difference:
    """One earlier number of the step minus another."""

    first: str
    second: str
    unit: Unit
    line: int
    kind: Literal["difference"] = "difference"


Number = Mean | Lookup | Headline | Yours | Difference
Numbers = dict[str, Number]


@dataclass(frozen=True)
class Condition:
    """A named number against a bound, which is another name or a value in the unit shown.

    offset: is added to the bound.
    """

    number: str
    relation: Relation
    bound: str | float
    offset: float = 0


@dataclass(frozen=True)
class Guess:
    """Predict a number between `low` and `high`, which are in the unit shown."""

    prompt: str
    target: str
    low: float
    high: float
    reason: str
    line: int = 0
    kind: Literal["guess"] = "guess"


@dataclass(frozen=True)
class Numeric:
    """Type a number. The answer is a value, or the name of one of the step's numbers."""

    prompt: str
    answer: str | float
    tolerance: float
    unit: Unit
    reason: str
    line: int
    kind: Literal["number"] = "number"


@dataclass(frozen=True)
class Option:
    """One answer to a choice. The option without conditions is right when no other one is.

    correct: whether it is right whatever the run. No option of its choice then has conditions.
    """

    text: str
    conditions: list[Condition]
    reason: str
    correct: bool = False


@dataclass(frozen=True)
class Choice:
    """Pick an option. The right one is the first that is `correct`, or whose conditions hold."""

    prompt: str
    options: list[Option]
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True)
class Level:
    """Part of the way to a goal. `credit` is the share of the points that it earns."""

    text: str
    credit: float
    conditions: list[Condition]
    reason: str


@dataclass(frozen=True)
class Goal:
    """Make all the conditions hold, with the step's controls or by its exercise.

    levels: the one that earns the most comes first.
    """

    prompt: str
    conditions: list[Condition]
    reason: str
    line: int = 0
    kind: Literal["goal"] = "goal"
    levels: list[Level] = field(default_factory=list)


@dataclass(frozen=True)
class Exercise:
    """A function to write, of one kind of method. The server never runs either code.

    solution_lines: the first and the last line of the solution's block in the file.
    """

    kind: str
    starter: str
    solution: str | None = None
    solution_lines: tuple[int, int] | None = None


# These are answered once, and then the right answer is shown.
Asked = Guess | Choice | Numeric
Question = Asked | Goal


def compared(conditions: Iterable[Condition]) -> set[str]:
    """The names of the numbers that decide these conditions."""
    sides = (side for condition in conditions for side in (condition.number, condition.bound))
    return {side for side in sides if isinstance(side, str)}


def deciding(question: Question | None) -> set[str]:
    """The names of the numbers that settle what is asked. A goal has no answer to keep secret."""
    match question:
        case Guess(target=name) | Numeric(answer=str(name)):
            return {name}
        case Choice():
            return compared(one for option in question.options for one in option.conditions)
    return set()


@dataclass(frozen=True)
class Stop:
    value: Any
    label: str | None = None


@dataclass(frozen=True)
class Control:
    """One setting and the few values that it may take."""

    setting: str
    label: str | None
    stops: list[Stop]


@dataclass(frozen=True)
class AxisChange:
    title: str | None = None
    range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Series:
    """Picks a chart's series by their name, or by a filter that all their rows pass.

    held_back: whether they are drawn only once the step's question has been answered.
    """

    pick: str | RowFilter
    label: str | None
    held_back: bool
    line: int


@dataclass(frozen=True)
class ChartView:
    """One of the lab's charts, by default its first. If `series` is empty, all are drawn.

    highlight: the label of a series that is drawn large, with its label beside it.
    hidden: which of "legend" and "intervals" to leave out.
    """

    id: str | None
    series: list[Series]
    x: AxisChange
    y: AxisChange
    highlight: str | None
    hidden: list[str]
    line: int
    kind: Literal["chart"] = "chart"


@dataclass(frozen=True)
class CardPick:
    """A gallery's card, counted from 1. A `title` replaces the lab's title and caption."""

    place: int
    title: str | None


@dataclass(frozen=True)
class GalleryView:
    """One of the lab's galleries, counted from 1, with at most `blocks` parts on each card."""

    place: int
    cards: list[CardPick]
    blocks: int | None
    line: int
    kind: Literal["gallery"] = "gallery"


@dataclass(frozen=True)
class Bar:
    number: str
    label: str
    held_back: bool
    line: int = 0


@dataclass(frozen=True)
class BarsView:
    """Some of the step's percentages as bars."""

    bars: list[Bar]
    kind: Literal["bars"] = "bars"


@dataclass(frozen=True)
class ReplayView:
    """The training of one model or two. Each is the first row that passes its filter. With no
    filter, they are the models that the lab shows first.

    panels: the names of the replay's pictures to show. With none, its curves are shown.
    """

    models: list[RowFilter]
    panels: list[str]
    line: int
    kind: Literal["replay"] = "replay"


@dataclass(frozen=True)
class WordsView:
    """Nothing but the step's text, since the step has no lab."""

    kind: Literal["words"] = "words"


View = ChartView | GalleryView | BarsView | ReplayView | WordsView


@dataclass(frozen=True)
class Image:
    """`file` is a hash of its content with its extension. The sizes are in pixels."""

    file: str
    width: int
    height: int


@dataclass(frozen=True)
class Markup:
    """How some texts become HTML.

    version: 1 is CommonMark alone, as lessons of format 1 were read. 2 adds formulas, tables,
        images, and emphasis beside Chinese punctuation.
    images: by the address that the texts give them.
    """

    version: Literal[1, 2] = 1
    images: dict[str, Image] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """Texts are Markdown, in which ``{name}`` stands for one of `numbers`.

    experiment: None for a step of words alone, which has no run.
    settings: those of the step's link, and the first value of each control.
    written: the prompt of a question that is answered in words. No run can check such an answer,
        so the step then has no `question`.
    exercise: a step that has one has a goal as its question, and no controls.
    excuse: for a stored step whose run may now lack what it names, the code of the phrase that
        says why.
    """

    title: str
    text: str
    experiment: str | None
    settings: Json
    controls: list[Control]
    numbers: Numbers
    view: View
    caption: str | None
    question: Question | None
    written: str | None = None
    markup: Markup = Markup()
    line: int = 0
    link_line: int = 0
    exercise: Exercise | None = None
    excuse: str | None = None

    @property
    def is_asked(self) -> bool:
        return isinstance(self.question, Asked)

    @property
    def holds_back(self) -> bool:
        """Whether some series or bars are drawn only once the question has been answered."""
        match self.view:
            case ChartView(series=parts) | BarsView(bars=parts):
                return any(part.held_back for part in parts)
        return False

    @property
    def hides_result(self) -> bool:
        """Whether some or all of the picture waits for the answer."""
        return self.holds_back or bool(deciding(self.question))

    @property
    def levels(self) -> list[Level]:
        return self.question.levels if isinstance(self.question, Goal) else []

    @property
    def own_numbers(self) -> set[str]:
        """The names of the numbers that have no value until the student has handed in."""
        own: set[str] = set()
        for name, number in self.numbers.items():
            parts = {number.first, number.second} if isinstance(number, Difference) else set()
            if isinstance(number, Yours) or parts & own:
                own.add(name)
        return own

    @property
    def prompt(self) -> str | None:
        return self.question.prompt if self.question else self.written

    def reachable_settings(self) -> list[Json]:
        """Every set of settings that the controls can give, beginning with the step's own."""
        if self.experiment is None:
            return []
        names = [control.setting for control in self.controls]
        values = ([stop.value for stop in control.stops] for control in self.controls)
        every = [self.settings | dict(zip(names, each, strict=True)) for each in product(*values)]
        return [self.settings, *(settings for settings in every if settings != self.settings)]

    def opening_texts(self) -> list[str]:
        """Everything that a student reads before answering."""
        texts = [self.text, self.caption or "", self.prompt or ""]
        options = self.question.options if isinstance(self.question, Choice) else []
        return [*texts, *(one.text for one in options), *(one.text for one in self.levels)]


@dataclass(frozen=True)
class Ending:
    """What was learnt, for the screen after the last step."""

    title: str
    text: str


@dataclass(frozen=True)
class Lesson:
    """defaults: which edition of the labs' defaults its steps were written for.
    markup: that of the summary and the ending.
    """

    title: str
    summary: str
    steps: list[Step]
    ending: Ending | None = None
    markup: Markup = Markup()
    defaults: int = DEFAULTS

    @property
    def has_exercises(self) -> bool:
        return any(step.exercise for step in self.steps)


StoredLesson = Annotated[Lesson, BeforeValidator(upgraded_lesson)]
