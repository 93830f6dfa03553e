"""From settings to the list of models to train."""

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...labkit.experiment import Resolved, Trial
from ...labkit.reasons import choice_name, reason, setting_name
from .methods import METHODS
from .settings import PENALISED, DebiasSettings
from .tasks import TASKS, Data
from .trial import DebiasInputs


def resolve(given: DebiasSettings, datasets: Datasets) -> Resolved[DebiasSettings]:
    task = TASKS[given.task]
    if given.shared_answers and given.task != "vqa":
        problem = reason(
            _("{name} needs the task {task}: entailment has only three answers."),
            name=setting_name(given, "shared_answers"),
            task=choice_name(given, "task", "vqa"),
        )
        raise SettingsError({"shared_answers": problem})
    params = given.with_defaults(
        bias_strength=task.bias_strength,
        signal_noise=task.signal_noise,
        # Misreading smooths the table too, which would hide what shared answers are there to show.
        bias_model_noise=0.0 if given.shared_answers else task.bias_model_noise,
    )
    if params.bias_model_noise:
        params = params.with_defaults(entropy_weights=[task.noisy_weight])
    unused = [] if params.task == "vqa" else ["shared_answers"]
    if PENALISED not in params.methods:
        unused.append("entropy_weights")
    elif len(params.entropy_weights) > 1:
        params = params.with_defaults(focus="penalty")
    return Resolved(params, unused=unused)


def data(params: DebiasSettings, repeat: int) -> Data:
    return Data(repeat=repeat, **params.model_dump(include=set(Data.model_fields)))


def _inputs(params: DebiasSettings, key: str, weight: float | None, repeat: int) -> DebiasInputs:
    """What a method ignores is left out, so that changing it does not train that method again."""
    values = params.model_dump(include=set(DebiasInputs.model_fields))
    if not METHODS[key].debiases:
        values |= {"bias_model_noise": 0.0, "bias_smoothing": 0.0}
    values["method"] = "learned_mixin" if weight == 0 else key
    return DebiasInputs(repeat=repeat, entropy_weight=weight or 0.0, **values)


def seconds(inputs: DebiasInputs) -> float:
    step = METHODS[inputs.method].work * (8e-5 + 4.5e-7 * inputs.hidden)
    if inputs.shared_answers:
        step *= 1.25
    return inputs.steps * step + 0.006 + 4e-7 * inputs.train_size + 4e-5 * inputs.hidden


def plan(params: DebiasSettings, datasets: Datasets) -> list[Trial[DebiasInputs]]:
    trials = []
    for repeat in range(params.repeats):
        for key in params.methods:
            for weight in params.entropy_weights if key == PENALISED else [None]:
                inputs = _inputs(params, key, weight, repeat)
                labels = {"method": key, "entropy_weight": weight, "repeat": repeat}
                trials.append(Trial(labels, inputs, seconds(inputs)))
    return trials
