"""The declaration of a lab. See docs/extend/labs.md."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

from ..data.content import Content
from ..data.datasets import Datasets
from ..errors import ShiftlabError
from ..i18n import Message
from . import derived, marks, says
from .cards import Gallery
from .charts import Chart
from .entries import Entry
from .exercises import Exercise
from .export import Exported
from .fields import TrainingSettings
from .parts import (
    Analysis,
    Arms,
    Column,
    Details,
    Measure,
    OwnModels,
    Preset,
    Probe,
    Resolved,
    Result,
    S,
    Trained,
    Training,
)
from .questions import Question, answers, checked, pictures, presets, with_focus
from .replay import Replay
from .series import Series, with_folds
from .tables import PUBLIC_TABLES
from .trial import Json, Row, TrialDetails, Weights
from .wording import NUMBERS

Summarise = Callable[[S, Sequence[Trained[TrialDetails]], Datasets], Analysis[Details]]
_DERIVED: Any = None  # `__post_init__` puts a function in its place.


@dataclass(eq=False, kw_only=True)
class Lab(Generic[S, TrialDetails, Details]):
    """Most labs give only the first group of fields.

    id: in links and the API, such as "two-clouds".
    trial: trains and tests one model, in a worker, and returns its `scores` as a dict. It may take
        `settings`, `rng`, `repeat`, `table` and each column of `vary`, by those names, and depend
        on nothing else.
    vary: for each column, the setting that lists its values. Every combination is trained. The
        first value of the first column is the control.
    scores: a label for each accuracy (0 to 1). The first is the one that grids compare.
    blurb: a sentence for the home page.
    about: the explanation, in Markdown. A built-in lab has a template in its place.
    seconds: about how long one trial takes on one core, for limits and waiting times.
        It may be a function of the settings and the `Datasets`.
    data: from the settings, the public table or the upload that a trial gets as its `table`.
    summary: further entries for the summary. It gets the `Result`, finished or not.
    columns: whatever else a trial returns, or a better label for a varied column.
    notes: like a `say`, for caveats that follow the answers whichever question is asked.
    examples: galleries that show the data.
    probe, replay, own_models: asking a model, watching it learn, and testing somebody's own.
    exercises: for each kind of method that a visitor may write for its runs, how it is scored.
    export: runs in a worker, for ``weights.npz``.

    Each of the others replaces what would be derived.

    training: a plan and inputs of one's own, in place of `trial` and `vary`.
    resolve: raises `SettingsError` for settings that do not fit together. Like a plan, it is quick
        and downloads nothing.
    analysis: the rows, summary and details to store. A `say` gets them as its `Result`, with what
        each row's trial kept under "trials" in the details.
    summarise: in place of `analysis` and `notes`, for a lab that calls `answers` itself. Both get
        any non-empty part of the plan while the run is going, or nothing if the lab trains nothing.
        A built-in lab raises its `revision` whenever their result changes.
    figures, measures: like `examples`, they translate as they go and read nothing but the result.
    arrows: pairs of a headline's arguments, as (before, after). The first chart writes each number
        of the headline beside its mark, and joins the first such pair by an arrow.
    row_labels: for a column whose values depend on the run, a translated name for each value.
    setting_texts: for a setting that the charts word in a way of their own, its translated value.
    own_presets: by a question's id, the settings that ask it of the upload or the model in these
        settings, or None if it is about built-in data alone. Any other is tried as it stands.
    downloads: the public data sets that must be fetched before these settings can run.
    explanation: further variables for the explanation's template.
    public_keys: the keys in an `Analysis` whose strings never come from an upload's rows. Any other
        string is withheld from those who may not read the rows.
    fit: the fitted line as the rows of a table, which are none if this run has no line.
    typed_models: the visitor's own, where the settings give their scores and they are no rows.
    suspects: the rows of ``suspects.csv``, or None if this run judged no upload's labels. A run
        that has them counts them under "suspects" in its summary, and has no model to look inside.
    """

    id: str
    title: str
    settings: type[S]
    questions: Sequence[Question]
    trial: derived.TrialFunction | None = None
    vary: Mapping[str, str] = field(default_factory=dict)
    scores: Mapping[str, str] = field(default_factory=dict)

    blurb: str = ""
    about: str = ""
    seconds: float | Callable[[S, Datasets], float] = 0.05
    data: Callable[[S], str | None] = lambda params: None
    summary: Callable[[Result[S, Details]], Json] = lambda result: {}
    columns: Mapping[str, Column] = field(default_factory=dict)
    notes: Callable[[Any], Iterable[Message]] = lambda result: ()
    examples: Callable[[Result[S, Details]], list[Gallery]] = lambda result: []
    probe: Probe[S, Any, Any] | None = None
    replay: Replay[S, Any] | None = None
    own_models: OwnModels[S, Any] | None = None
    exercises: Mapping[str, Exercise[S, Any]] = field(default_factory=dict)
    export: Callable[[Any, Content | None, Weights], Exported] | None = None

    training: Training[S, Any, TrialDetails] | None = None
    arms: Arms = field(default_factory=Arms)
    resolve: Callable[[S, Datasets], Resolved[S]] = lambda params, datasets: Resolved(params)
    analysis: Summarise[S, TrialDetails, Details] = _DERIVED
    summarise: Summarise[S, TrialDetails, Details] = _DERIVED
    revision: int = 1
    figures: Callable[[Result[S, Details]], list[Chart]] = _DERIVED
    arrows: Sequence[tuple[str, str]] = ()
    measures: Callable[[Result[S, Details]], list[Measure]] = _DERIVED
    row_labels: Callable[[Result[S, Details]], dict[str, dict[str, str]]] = lambda result: {}
    setting_texts: Mapping[str, Callable[[S], str]] = field(default_factory=dict)
    own_presets: Callable[[S, Datasets], Mapping[str, Json | None]] = lambda params, datasets: {}
    downloads: Callable[[S], Sequence[str]] = _DERIVED
    explanation: Callable[[], Json] = dict
    fit: Callable[[Result[S, Details]], list[Row]] | None = None
    suspects: Callable[[Result[S, Details]], list[Row] | None] = lambda result: None
    typed_models: Callable[[Result[S, Details]], list[Entry]] = lambda result: []
    public_keys: Collection[str] = ()
    is_plugin: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", self.id):
            raise ShiftlabError(f"A lab's id is small letters, digits and -, and not “{self.id}”.")
        if not self.questions:
            raise ShiftlabError("A lab needs at least one question, which it opens on.")
        if self.questions[0].settings:
            raise ShiftlabError("A lab opens on its first question, so that takes no settings.")
        if self.trial and not self.training:
            self._derive_from(self.trial)
        elif not self.training and self.summarise is _DERIVED and self.figures is _DERIVED:
            raise ShiftlabError("A lab needs a `trial`: a function that trains and tests a model.")
        self.questions = checked(self.questions, self.columns)
        self.settings = with_focus(self.settings, self.questions)
        if self.analysis is _DERIVED:
            self.analysis = partial(derived.analysis, list(self.vary), list(self.scores))
        if self.summarise is _DERIVED:
            self.summarise = self._summarise
        if self.downloads is _DERIVED:
            self.downloads = lambda params: [n for n in PUBLIC_TABLES if n == self.data(params)]
        if self.figures is _DERIVED:
            self.figures = partial(pictures, self.questions)
        if self.measures is _DERIVED:
            self.measures = partial(derived.measures, list(self.scores))

    @property
    def question(self) -> str:
        return self.questions[0].title

    @property
    def presets(self) -> list[Preset]:
        return presets(self.questions)

    def result(
        self, params: S, rows: list[Row], summary: Json, details: Details, finished: bool = True
    ) -> Result[S, Details]:
        varied = [*self.arms.treatments, *self.arms.conditions]
        return Result(params, rows, summary, details, finished, self.columns, varied)

    def _derive_from(self, trial: derived.TrialFunction) -> None:
        if not issubclass(self.settings, TrainingSettings):
            raise ShiftlabError("A lab with a trial derives its settings from TrainingSettings.")
        if not self.scores:
            raise ShiftlabError('A trial needs scores, such as {"accuracy": "Accuracy"}.')
        scores, varied = list(self.scores), list(self.vary)
        derived.check_names(trial, varied, scores)
        others = [name for name in self.columns if name not in [*scores, *varied]]
        self.columns = derived.columns(self.settings, self.vary, self.scores) | dict(self.columns)
        kinds = derived.method_kinds(self.settings)
        plan = partial(derived.plan, self.vary, kinds, self.seconds, self.data)
        train = partial(derived.train, trial, self.settings, scores, others)
        train.__module__ = getattr(trial, "__module__", "")  # Workers import it ahead of time.
        self.training = Training(self.id, derived.ArmInputs, plan, train, self.revision)
        self.arms = Arms(scores[0], varied[:1], varied[1:])
        self.questions = [self._answered(self.questions[0]), *self.questions[1:]]

    def _answered(self, question: Question) -> Question:
        """The first question with the usual sentence and chart, where it has none of its own."""
        scores, column = list(self.scores), next(iter(self.vary), "")
        is_number = column and self.columns[column].format in NUMBERS
        chart = marks.Curves(column, scores) if is_number else marks.Dots(column or (), scores)
        say = partial(says.usual, scores)
        return replace(question, say=question.say or say, chart=question.chart or chart)

    def _summarise(self, params: S, trained: Sequence[Trained[Any]], datasets: Datasets) -> Any:
        stored: Analysis[Any] = self.analysis(params, trained, datasets)
        rows = with_folds(stored.rows, trained)
        details = stored.details | {"trials": [model.details for model in trained]}
        evidence = self.result(params, rows, stored.summary, details)
        stored.summary.update(self.summary(evidence))
        # No finding is shown before the end, so a `say` need not allow for arms that are to come.
        planned = len(self.training.plan(params, datasets)) if self.training else 0
        if len(trained) < planned or not Series.of(rows):
            return stored
        found = answers(self.questions, params, evidence)
        found = found or list(says.usual(list(self.scores) or [self.arms.score], evidence))
        return replace(stored, findings=[*found, *self.notes(evidence)])
