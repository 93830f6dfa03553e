"""The settings of `debias`. The declared defaults are those of the indicator task."""

from typing import Annotated

from pydantic import Field

from ...i18n import N_
from ...kit.corpus import REAL, REAL_TITLE
from ...kit.fields import (
    TrainingSettings,
    count,
    learning_rate_setting,
    setting,
    several,
    share,
    source_setting,
)
from ...kit.methods import LossId
from .methods import LOSSES
from .tasks import ENTAILMENT, TASKS, BiasModel
from .texts import TaskId

_TEXTS = N_("Texts")
_DATA, _BIAS, _TRAINING = N_("Data"), N_("Bias-only model"), N_("Training")


class DebiasSettings(TrainingSettings):
    task: TaskId = setting(
        "indicator",
        N_("Task"),
        N_("What the model must answer, and the shortcut that it is offered."),
        main=True,
        labels={key: task.name for key, task in TASKS.items()},
        resets=(
            "bias_strength", "entropy_weights", "bias_model_noise", "signal_noise",
            "shared_answers", "bias_smoothing", "dataset", "train_source", "test_source",
        ),
    )  # fmt: skip
    methods: list[LossId] = several(
        LOSSES.built_in,
        N_("Methods"),
        N_("The unbiased reference trains on data without the shortcut, which real life lacks."),
        main=True,
    )
    bias_strength: float = share(
        0.8,
        N_("Shortcut points to the answer"),
        N_(
            "How often, in training. At the rate of guessing, such as 33% for three answers, it "
            "says nothing; below that it rules an answer out."
        ),
        main=True,
    )
    entropy_weights: list[Annotated[float, Field(ge=0, le=10)]] = several(
        [0.005],
        N_("Entropy weights w"),
        N_("How hard the penalty pushes the gate open. +H is trained once for each weight."),
        main=True,
        max_length=8,
    )
    focus: str = ""  # The questions give its values.

    dataset: str = setting(
        REAL,
        N_("Texts"),
        N_("Real reviews, or your own table with a text, a label and a source."),
        group=_TEXTS,
        labels={REAL: REAL_TITLE},
        upload="texts",
        resets=("train_source", "test_source", "train_size"),
        max_length=32,
    )
    planted_word: str = setting(
        "Honestly",
        N_("Planted word"),
        N_("It is put before texts of one class. Leave it empty to test the texts as they are."),
        group=_TEXTS,
        max_length=30,
    )
    train_source: str = source_setting("train", "imdb", group=_TEXTS)
    test_source: str = source_setting("test", "imdb", group=_TEXTS)

    signal_noise: float = setting(
        0.35,
        N_("Noise on the real evidence"),
        N_("How much the sentences or the scene are blurred. The shortcut is never blurred."),
        group=_DATA,
        step=0.05,
        ge=0,
        le=2,
    )
    train_size: int = setting(
        6000,
        N_("Training rows"),
        N_("With few rows the network memorises them, and debiasing works less well."),
        group=_DATA,
        scale="log",
        ge=10,
        le=20_000,
    )
    shared_answers: bool = setting(
        False,
        N_("One list of twelve answers"),
        N_("The model must also learn which three answers suit each question."),
        group=_DATA,
        resets=("bias_model_noise",),
    )

    bias_model: BiasModel = setting(
        "known",
        N_("Who finds the shortcut"),
        N_("A weak model is told nothing, and takes whatever is easiest to learn."),
        group=_BIAS,
        labels={"known": N_("We know it"), "learned": N_("A weak model")},
    )
    weak_inputs: int = count(
        4,
        N_("Inputs for the weak model"),
        N_("It is linear, and may use only this many inputs. With more, it learns the task too."),
        group=_BIAS,
        scale="log",
        le=128,
    )
    bias_model_noise: float = share(
        0.0,
        N_("Misread shortcuts"),
        N_("The share of training rows in which the bias-only model sees a random shortcut."),
        group=_BIAS,
    )
    bias_smoothing: float = setting(
        0.0,
        N_("Smoothing"),
        N_("Added to each of the bias-only model's probabilities, so that it rules nothing out."),
        group=_BIAS,
        step=0.01,
        ge=0,
        le=1,
    )

    steps: int = count(
        1500,
        N_("Training steps"),
        N_("Each step updates the weights from 128 rows."),
        group=_TRAINING,
        scale="log",
        le=10_000,
    )
    hidden: int = count(
        32,
        N_("Hidden units"),
        N_("The width of the main model's hidden layer."),
        group=_TRAINING,
        ge=2,
        le=256,
    )
    learning_rate: float = learning_rate_setting(0.01, _TRAINING)
    weight_decay: float = setting(
        0.001,
        N_("Weight decay"),
        N_("Pulls the weights towards zero, which holds memorising back."),
        group=_TRAINING,
        scale="log",
        ge=0,
        le=0.1,
    )

    @property
    def unplanted(self) -> bool:
        """Whether the texts are as they came, so that nobody knows of a shortcut."""
        return self.task == "texts" and not self.planted_word

    @property
    def has_balanced_test(self) -> bool:
        """Whether the balanced test is another test than the ID and the OOD one."""
        return self.task not in ENTAILMENT and not self.unplanted

    @property
    def shows_worst_group(self) -> bool:
        return self.focus == "worst_group" or "group_dro" in self.methods
