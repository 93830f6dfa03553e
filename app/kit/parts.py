"""The parts that a lab is declared with, and the values that pass between them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from typing_extensions import TypeVar

from ..data.content import Content
from ..data.datasets import Datasets
from ..i18n import Message
from .cards import Gallery
from .charts import Chart
from .entries import Entry, Exam, Marks, Scores
from .fields import Settings
from .intervals import Estimate
from .trial import Folds, Inputs, Json, Outcome, Row, TrialDetails, Weights

S = TypeVar("S", bound=Settings)
T = TypeVar("T", bound=Inputs)
Q = TypeVar("Q", bound=Settings)
# Each lab declares what its analysis keeps for charts and examples as a TypedDict.
Details = TypeVar("Details", default=Any)


@dataclass(frozen=True)
class Resolved(Generic[S]):
    """Settings with the defaults that depend on the data filled in.

    choices: for a setting whose values depend on the data, each value with its translated label.
        For a list of mappings, such as mixtures, these are the keys.
    unused: settings that have no effect here, which the page hides.
    limits: a narrower (lowest, highest) for a number's slider.
    private_choices: more `choices`, which come from an upload's rows and so go only to its readers.
    """

    params: S
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    unused: Collection[str] = ()
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    private_choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial(Generic[T]):
    """One row of a plan. Rows with equal `inputs` share one trained model.

    labels: the row's columns that are known before training, `repeat` among them.
    seconds: its work, as a rough time on one core. The server measures what that comes to.
    content: the name of `Datasets.content` that training needs; `inputs` must determine it.
    control: the other models are set against this one. It is trained first in its repeat, and an
        unfinished run shows nothing until the first repeat's controls are done.
    """

    labels: Row
    inputs: T
    seconds: float
    content: str | None = None
    control: bool = False


@dataclass(frozen=True)
class Trained(Generic[TrialDetails]):
    """A finished row (its labels, scores and `diverged`) with its trial's chart details."""

    row: Row
    details: TrialDetails


@dataclass(frozen=True)
class Analysis(Generic[Details]):
    """What is stored of a run, all plain JSON.

    rows: one for each `Trained`, in the same order, perhaps with further columns.
    findings: the first is the headline.
    details: whatever else charts and examples need, so that they never read the data again.
    folds: each row's, for comparisons across runs. `analyse` adds them, unless the lab gives an
        empty list to say that it needs none.
    """

    rows: list[Row]
    summary: Json
    findings: list[Message]
    details: Details
    folds: list[Folds] | None = None


@dataclass(frozen=True)
class Result(Generic[S, Details]):
    """An analysis as it is read back.

    finished: until then, charts and examples may describe the run, and never conclude.
    varied: the columns that tell one repeat's models apart.
    headline: the first finding, once the run is stored, for a chart that marks what it says.
    """

    params: S
    rows: list[Row]
    summary: Json
    details: Details
    finished: bool = True
    columns: Mapping[str, "Column"] = field(default_factory=dict)
    varied: Sequence[str] = ()
    headline: Message | None = None


@dataclass(frozen=True)
class Measure:
    """A headline accuracy (0 to 1). A crowded grid draws each; students guess the first.

    `id` stays the same when a numeric setting changes. `label` is translated and stands alone:
    "Test accuracy with the most images".
    """

    id: str
    label: str
    estimate: Estimate


@dataclass(frozen=True)
class Column:
    """How the table shows a column. `points` is a signed difference of two accuracies."""

    label: str
    format: Literal["text", "integer", "number", "percent", "points", "boolean"] = "text"
    labels: Mapping[str, str] = field(default_factory=dict)
    shown: bool = True  # The page leaves out a column that tells its reader nothing new.


@dataclass(frozen=True)
class Arms:
    """The columns that tell one repeat's models apart, so that a grid can keep every arm.

    score: the accuracy that a grid compares unless asked for another; by default, the first.
    treatments, conditions: among the arms with equal conditions, the first in the plan is the
        control, and the other treatments are set against it.
    names: for an arm that has a name of its own, by its values in `columns`.
    roles: from the settings and a row, what to match arms by in place of a column's value, where
        a setting moves that value: a translated name, such as "Wider network", or None.
    """

    score: str = ""
    treatments: Sequence[str] = ()
    conditions: Sequence[str] = ()
    names: Mapping[tuple[Any, ...], str] = field(default_factory=dict)
    roles: Callable[[Any, Row], Row] = lambda params, row: {}

    @property
    def columns(self) -> list[str]:
        return [*self.conditions, *self.treatments]


@dataclass(frozen=True)
class Preset:
    id: str
    title: str
    settings: Json


@dataclass(frozen=True)
class ProbeForm:
    """How the page offers a probe, translated.

    models: a name for each row that can be asked, by its index.
    rows: the rows asked at first, side by side.
    input: the inputs that get a control, with their first values.
    limits: a narrower (lowest, highest) for a number's slider.
    labels: what the values of a choice are called in this run.
    fixed: inputs without a control, which go with every question.
    example: what is said of the first values, until the visitor changes them.
    """

    title: str
    prompt: str
    models: Mapping[int, str]
    rows: Sequence[int]
    input: Json
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    fixed: Json = field(default_factory=dict)
    example: str = ""


@dataclass(frozen=True)
class Probe(Generic[S, T, Q]):
    """Asking one trained model about one input.

    ask: runs in a worker and returns plain JSON for scripts, in well under a second.
    show: turns that answer into cards for the page.
    form: how the page offers the probe for a finished run, or None if no model can be asked.
    check: raises `SettingsError` for an input that does not suit this model.
    drift: for training that is so sensitive that rounding decides where it ends, how far an old
        run's accuracies may move when it is trained again. It is then asked with a warning.
    """

    input: type[Q]
    ask: Callable[[T, Content | None, Weights, Q], Json]
    show: Callable[[Json], list[Gallery]]
    form: Callable[[Result[S]], ProbeForm | None]
    check: Callable[[T, Q], None] = lambda inputs, question: None
    drift: Callable[[T], float] = lambda inputs: 0


@dataclass(frozen=True)
class OwnModels(Generic[S, T]):
    """Testing somebody's own model on a finished run's data.

    row: the row whose training set and tests are handed out.
    exam: runs in a worker, on that row's inputs.
    figures: the run's charts with an entry drawn in.
    labels: the columns, besides its scores, that an entry has when a lesson takes it for a row.
    columns: the keys of what `score` returns.
    if_leaked: for scores that look like those of a model that was trained on the test's texts,
        what is left of them to report. For any others, None.
    restated: an entry's scores on another run that has the same test, such as one with other axes.
    """

    row: Callable[[Result[S]], int]
    exam: Callable[[T, Content | None], Exam]
    score: Callable[[Result[S], Marks], Scores]
    figures: Callable[[Result[S], Entry], list[Chart]]
    labels: Row
    columns: Collection[str]
    if_leaked: Callable[[Result[S], Scores], Scores | None] = lambda result, scores: None
    restated: Callable[[Result[S], Scores], Scores] = lambda result, scores: scores


@dataclass(frozen=True)
class Training(Generic[S, T, TrialDetails]):
    """How an experiment plans and trains its models.

    name: identifies `train` in the trial cache, so it stays the same when the code moves.
        Experiments that share models share a name.
    revision: raise it whenever `train` would give another outcome for the same inputs.
    score: gives what `train` would, from the weights that `train` gave for inputs that are the
        same `for_training`.
    """

    name: str
    inputs: type[T]
    plan: Callable[[S, Datasets], Sequence[Trial[T]]]
    train: Callable[[T, Content | None], Outcome[TrialDetails]]
    revision: int
    score: Callable[[T, Content | None, Weights], Outcome[TrialDetails]] | None = None
