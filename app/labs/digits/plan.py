"""From settings to the networks that each digit experiment trains, and their cost."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from ...data.datasets import Datasets
from ...data.synthetic.digit_images import TEST_SIZE
from ...errors import SettingsError
from ...i18n import _
from ...kit.methods import AUGMENTATIONS, CLEANERS, Method, Methods
from ...kit.parts import Resolved, Trial
from ...kit.reasons import reason, setting_name
from ...kit.trial import Row
from ...ml import cleaning
from .analysis import Recipe, recipes
from .methods import CREDIBLE, SHIFT_AND_FLIP
from .settings import (
    MAX_HIDDEN,
    AugmentationSettings,
    DigitSettings,
    LabelNoiseSettings,
    OneRecipeSettings,
    PreprocessingSettings,
    SampleSizeSettings,
)
from .tasks import DigitInputs, Draw
from .trial import checkpoints, widths

S = TypeVar("S", bound=DigitSettings)


def resolve(params: S, datasets: Datasets) -> Resolved[S]:
    """Handwriting varies by itself, so it is left as it was written unless someone asks."""
    if params.dataset == "handwritten":
        params = params.with_defaults(train_shift=0, test_shift=0, test_flips=0)
    uncopied = isinstance(params, OneRecipeSettings) and not params.copies
    return Resolved(params, unused=["copy_shift", "copy_flips"] if uncopied else [])


def _offering(table: Methods[Method], fitted: Resolved[S], unused: Sequence[str]) -> Resolved[S]:
    """The control is always trained, so the form leaves it out of the methods."""
    offered = {id: _(label) for id, label in table.labels.items() if id != "none"}
    return replace(fitted, choices={"methods": offered}, unused=[*fitted.unused, *unused])


def resolve_augmentation(
    params: AugmentationSettings, datasets: Datasets
) -> Resolved[AugmentationSettings]:
    unused = [] if SHIFT_AND_FLIP in params.methods else ["transforms"]
    return _offering(AUGMENTATIONS, resolve(params, datasets), unused)


def resolve_label_noise(
    params: LabelNoiseSettings, datasets: Datasets
) -> Resolved[LabelNoiseSettings]:
    if params.hidden * params.widen > MAX_HIDDEN:
        too_wide = reason(
            _("{hidden} times {widen} must be at most {limit}."),
            hidden=setting_name(params, "hidden"),
            widen=setting_name(params, "widen"),
            limit=MAX_HIDDEN,
        )
        raise SettingsError(dict.fromkeys(["hidden", "widen"], too_wide))
    unused = [] if CREDIBLE in params.methods else ["threshold"]
    unused = unused if params.clean else ["methods", "threshold"]
    return _offering(CLEANERS, resolve(params, datasets), unused)


def seconds(inputs: DigitInputs) -> float:
    weights = sum((a + 1) * b for a, b in pairwise(widths(inputs.hidden)))
    rows = inputs.size * inputs.copies
    per_row = 3e-7 + 8e-11 * weights
    per_step = 9e-5 + 9e-9 * weights
    judging = 0 if inputs.cleaner == "none" else cleaning.FOLDS * cleaning.STEPS
    training = inputs.steps * (per_step + rows * per_row)
    training += judging * (per_step + inputs.size * per_row)
    watching = len(checkpoints(inputs.steps)) * (rows + TEST_SIZE) * per_row / 3
    if inputs.method:  # It is also scored at every step, until it has learnt.
        watching += min(inputs.steps, 100) * (per_step + rows * per_row) / 3 + 3e-5 * rows
    return 0.002 + 3e-6 * rows + watching + training


def _trials(
    params: DigitSettings, models: list[tuple[Row, dict[str, Any]]]
) -> list[Trial[DigitInputs]]:
    """`models` holds each model's row labels and the inputs that are particular to it."""
    data = params.model_dump(include=set(Draw.model_fields))
    network = params.model_dump(include={"hidden", "steps", "learning_rate", "decay"})
    trials = []
    for repeat in range(params.repeats):
        for labels, particular in models:
            inputs = DigitInputs(draw=Draw(**data, repeat=repeat), **network | particular)
            trials.append(Trial({**labels, "repeat": repeat}, inputs, seconds(inputs)))
    return trials


def sample_size(params: SampleSizeSettings, datasets: Datasets) -> list[Trial[DigitInputs]]:
    held = {"rate": params.label_noise, **params.recipe}
    return _trials(params, [({"n_train": size}, {"size": size, **held}) for size in params.sizes])


def augmentation(params: AugmentationSettings, datasets: Datasets) -> list[Trial[DigitInputs]]:
    held = {"size": params.base_size, "rate": params.label_noise}
    models: list[tuple[Row, dict[str, Any]]] = [(Recipe()._asdict(), held)]
    for recipe in recipes(params):
        made = {"augmentation": recipe.method, "copies": recipe.copies}
        made |= {"shift": recipe.shift or 0, "flips": recipe.flips or 0}
        models.append((recipe._asdict(), made | held))
    return _trials(params, models)


def label_noise(params: LabelNoiseSettings, datasets: Datasets) -> list[Trial[DigitInputs]]:
    cleaners = [method for method in params.methods if method != "none" and params.clean]
    remedies = [(method, params.hidden) for method in ["none", *cleaners]]
    if params.widen > 1:
        remedies.append(("none", params.hidden * params.widen))
    held = {"size": params.train_size, **params.recipe}
    models = [
        (
            {"rate": rate, "method": method, "cleaned": method != "none", "hidden": hidden},
            {"rate": rate, "cleaner": method, "hidden": hidden, **held}
            | ({"threshold": params.threshold} if method == CREDIBLE else {}),
        )
        for rate in params.rates
        for method, hidden in remedies
    ]
    return _trials(params, models)


def preprocessing(params: PreprocessingSettings, datasets: Datasets) -> list[Trial[DigitInputs]]:
    held = {"size": params.train_size, "rate": params.label_noise}
    models = [
        ({"method": method, "augmented": bool(recipe)}, {"method": method, **recipe, **held})
        for recipe in ([{}, params.recipe] if params.copies else [{}])
        for method in params.methods
    ]
    return _trials(params, models)
