"""What labs and methods are built from. The names in ``__all__`` are public; see docs/extend."""

from pydantic import Field

from ..ml.adversarial.attacks import Target
from ..ml.adversarial.ball import Ball
from ..ml.adversarial.batch import Batch
from ..ml.debiasing.losses import Loss, LossInputs, mean_cross_entropy
from . import charts, sentences, tables
from .cards import Bars as Probabilities
from .cards import Card, Gallery, Pixels, Span, Text
from .charts import Chart
from .claims import finding
from .comparisons import Comparison, compare
from .derived import ArmInputs
from .export import Exported
from .fields import Settings, TrainingSettings, count, setting, several, share
from .lab import Lab
from .marks import Bars, Curves, Dots, Heatmap, Scatter, Score
from .methods import (
    ATTACKS,
    AUGMENTATIONS,
    CLEANERS,
    DEFENCES,
    LOSSES,
    AttackId,
    AugmentationId,
    CleanerId,
    DefenceId,
    LossId,
)
from .parts import Column, Probe, ProbeForm, Resolved, Result
from .questions import Question
from .replay import CurveChart, Layout, Observation, Replay
from .says import Best, Change, Trend
from .series import Series
from .trial import Json, Outcome, by_fold, rounded

__all__ = [  # noqa: RUF022
    # The lab
    "Lab", "Question", "Column", "Outcome", "Result", "Resolved",
    # Settings
    "TrainingSettings", "Settings", "setting", "share", "count", "several", "Field",
    # Charts and findings
    "Dots", "Bars", "Curves", "Scatter", "Heatmap", "Score", "Chart",
    "Best", "Trend", "Change", "finding", "Series", "Comparison",
    "compare", "charts", "sentences",
    # Tables and details
    "tables", "by_fold", "rounded", "Json",
    # Methods
    "AUGMENTATIONS", "CLEANERS", "ATTACKS", "DEFENCES", "LOSSES",
    "AugmentationId", "CleanerId", "AttackId", "DefenceId", "LossId",
    "Target", "Ball", "Batch", "LossInputs", "Loss", "mean_cross_entropy",
    # Optional parts
    "Gallery", "Card", "Text", "Span", "Pixels", "Probabilities", "ArmInputs",
    "Probe", "ProbeForm", "Replay", "Observation", "Layout", "CurveChart", "Exported",
]  # fmt: skip
