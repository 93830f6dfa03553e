"""The settings of `debias`. The declared defaults are those of the indicator task."""

from typing import Annotated, Literal

from pydantic import Field

from ...i18n import N_
from ...labkit.fields import (
    TrainingSettings,
    count,
    focus_setting,
    learning_rate_setting,
    setting,
    several,
    share,
)
from .methods import DEFAULT_METHODS, NAMES, MethodId
from .tasks import TASKS, TaskId

PENALISED = "learned_mixin_h"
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
            "shared_answers", "bias_smoothing",
        ),
    )  # fmt: skip
    methods: list[MethodId] = several(
        DEFAULT_METHODS,
        N_("Methods"),
        N_("The unbiased reference trains on data without the shortcut, which real life lacks."),
        main=True,
        labels=NAMES,
    )
    bias_strength: float = share(
        0.8,
        N_("Shortcut points to the answer"),
        N_("How often, in training. At 33% it says nothing; below that it rules an answer out."),
        main=True,
    )
    entropy_weights: list[Annotated[float, Field(ge=0, le=10)]] = several(
        [0.005],
        N_("Entropy weights w"),
        N_("How hard the penalty pushes the gate open. +H is trained once for each weight."),
        main=True,
        max_length=8,
    )
    focus: Literal["accuracy", "gate", "penalty"] = focus_setting(
        "accuracy",
        {"accuracy": N_("Accuracy"), "gate": N_("The gate"), "penalty": N_("The penalty")},
    )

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
