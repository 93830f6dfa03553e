"""What labs and methods are built from. The names in ``__all__`` are public; see docs/extend."""

from pydantic import Field

from ..ml.adversarial.attacks import Target
from ..ml.adversarial.ball import Ball
from ..ml.adversarial.batch import Batch
from ..ml.debiasing.losses import Loss, LossInputs, mean_cross_entropy
from .cards import Card, Gallery, Pixels, Span, Text
from .charts import Chart
from .claims import finding
from .comparisons import Comparison
from .export import Exported
from .fields import Settings, TrainingSettings, count, setting, several, share
from .lab import Lab
from .marks import Bars, Curves, Dots, Heatmap, Scatter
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
from .replay import Replay
from .says import Best, Change, Trend
from .series import Series
from .trial import Outcome

__all__ = [
    "ATTACKS", "AUGMENTATIONS", "CLEANERS", "DEFENCES", "LOSSES",
    "AttackId", "AugmentationId", "Ball", "Bars", "Batch", "Best", "Card", "Change", "Chart",
    "CleanerId", "Column", "Comparison", "Curves", "DefenceId", "Dots", "Exported", "Field",
    "Gallery", "Heatmap", "Lab", "Loss", "LossId", "LossInputs", "Outcome", "Pixels", "Probe",
    "ProbeForm", "Question", "Replay", "Resolved", "Result", "Scatter", "Series", "Settings",
    "Span", "Target", "Text", "TrainingSettings", "Trend",
    "count", "finding", "mean_cross_entropy", "setting", "several", "share",
]  # fmt: skip
