"""From settings to the list of models to train."""

from itertools import pairwise

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...labkit.experiment import Resolved, Trial
from ...labkit.reasons import choice_name, choice_names, reason, setting_name
from .methods import METHODS
from .settings import FOCUSES, SWITCHES, AdversarialSettings
from .tasks import TASKS, AdversarialInputs
from .trial import hyperparameters

TEXT_ONLY = ("label_noise", "normalize_embeddings", "perturb_table")
ANY_DATA = ("attack", "clean", "cost", "one_step")


def resolve(given: AdversarialSettings, datasets: Datasets) -> Resolved[AdversarialSettings]:
    task = TASKS[given.dataset]
    size = given.with_defaults(**task.defaults).train_size
    defaults = {**task.defaults, "labelled": size}
    if given.with_defaults(labelled=size).labelled < size:
        defaults |= task.unlabelled_defaults
    params = given.with_defaults(**defaults)
    focuses = {name: _(FOCUSES[name]) for name in ANY_DATA + task.focuses}
    elsewhere = () if params.dataset == "toy_reviews" else TEXT_ONLY
    switches = {name: _(label) for name, label in SWITCHES.items() if name not in elsewhere}
    choices = {"focus": focuses, "compare": switches}

    errors = {
        name: reason(
            _("With the data set {dataset}, {name} must be one of {values}."),
            dataset=choice_name(params, "dataset", params.dataset),
            name=setting_name(params, name),
            values=choice_names(allowed),
        )
        for name, allowed in choices.items()
        if getattr(params, name) not in allowed
    }
    if params.labelled > params.train_size:
        errors["labelled"] = reason(
            _("{labelled} must be at most {train_size}, which is {size}."),
            labelled=setting_name(params, "labelled"),
            train_size=setting_name(params, "train_size"),
            size=params.train_size,
        )
    if errors:
        raise SettingsError(errors)

    unused = [
        f"{key}_{option}"
        for key, method in METHODS.items()
        for option in method.options
        if key not in params.methods
    ]
    if not params.dropout:
        unused.append("shared_dropout_mask")
    limits = {"epsilon": (0, max(task.widest, params.epsilon)), "labelled": (2, params.train_size)}
    return Resolved(params, choices, [*unused, *elsewhere], limits)


def _inputs(params: AdversarialSettings, key: str, repeat: int) -> AdversarialInputs:
    method = METHODS[key]
    names = ["dataset", "seed", "epsilon", "updates", "hidden", "learning_rate", "labelled"]
    names += ["shared_dropout_mask"] if params.dropout and not method.one_pass else []
    names += TEXT_ONLY if params.dataset == "toy_reviews" else ()
    values = params.model_dump(include={*names, "dropout", "warm_up"})
    if key == "standard":  # it perturbs nothing
        values |= {"warm_up": 0.0, "perturb_table": False}
    return AdversarialInputs(
        repeat=repeat,
        method=key,
        options=tuple((name, getattr(params, f"{key}_{name}")) for name in method.options),
        train_size=params.train_size if key == "vat" else params.labelled,
        **values,
    )


def seconds(inputs: AdversarialInputs) -> float:
    task = TASKS[inputs.dataset]
    sizes = task.sizes(inputs.hidden)
    weights, units = sum(a * b for a, b in pairwise(sizes)), sum(sizes[1:-1])
    per_example = 3.5e-11 * weights + (2e-9 + 3e-9 * bool(inputs.dropout)) * units
    rows = min(task.batch_size, inputs.train_size)
    fixed = task.pass_seconds * (0.6 + 0.4 * rows / task.batch_size)
    one_pass = fixed * (1 + 0.6 * inputs.perturb_table) + rows * per_example
    one_update = METHODS[inputs.method].work(dict(inputs.options)) * one_pass + 6e-9 * weights
    attacks = 1000 * (task.pass_seconds + 100 * per_example)
    return inputs.updates * one_update + attacks


def _trial(inputs: AdversarialInputs, which: str | None) -> Trial[AdversarialInputs]:
    used, perturbs = hyperparameters(inputs), inputs.method != "standard"
    labels = {
        "method": inputs.method,
        "variant": which,
        "train_norm": used.norm.name if perturbs else None,
        "train_epsilon": round(used.radius, 6) if perturbs else None,
        "repeat": inputs.repeat,
    }
    return Trial(labels, inputs, seconds(inputs))


def plan(params: AdversarialSettings, datasets: Datasets) -> list[Trial[AdversarialInputs]]:
    other, trials = params.switched(), []
    for repeat in range(params.repeats):
        for key in params.methods:
            ours, twin = _inputs(params, key, repeat), _inputs(other, key, repeat)
            if ours == twin:
                trials.append(_trial(ours, None))
            else:
                trials += [_trial(ours, params.variant), _trial(twin, other.variant)]
    return trials
