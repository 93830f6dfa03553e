"""From settings to the list of models to train."""

from itertools import pairwise

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...kit.corpus import Corpus, checked_sources, table_corpus, with_sources
from ...kit.parts import Resolved, Trial
from ...kit.reasons import (
    choice_label,
    choice_names,
    disallowed,
    no_such_table,
    reason,
    refused,
    setting_name,
)
from ...kit.trial import Row
from . import texts
from .judging import GUESSES, passes
from .methods import ATTACKS, DEFENCES
from .settings import DATASETS, SWITCHES, AdversarialSettings
from .tasks import MAX_TEXTS, MAX_TRAIN_SIZE, TASKS, AdversarialInputs, Judge, task_of
from .trial import hyperparameters

TEXT_ONLY = ("normalize_embeddings", "perturb_table")
SOURCES = ("train_source", "test_source")
ANY_DATA = ("attack", "clean", "cost", "one_step", "masking", "trade_off", "shift", "line")
USUAL_TEXTS, FEWEST_UPDATES = 2000, 150  # These shape the defaults for a table.
TRADE_OFF_WEIGHTS = [0.01, 0.1, 1.0, 6.0]
# The standard models that make the line have these shares of the labelled rows and of the width.
LINE_SIZES = ((1 / 16, 1), (1 / 8, 1 / 2), (1 / 4, 1), (1 / 2, 1 / 2), (1, 1 / 2), (1, 1))


def _corpus(dataset: str, datasets: Datasets) -> Corpus | None:
    """None for a data set that is no table of texts."""
    if dataset in TASKS:
        return None
    if found := table_corpus(dataset, datasets):
        return found
    problem = _(
        "dataset must be one of {names}, or the id of a table of texts on this server. If it was "
        "one, upload the file again."
    )
    raise SettingsError({"dataset": no_such_table(problem.format(names=", ".join(DATASETS)))})


def _particular(dataset: str) -> tuple[str, ...]:
    """Which of the settings that only some data sets have are this one's."""
    if dataset == "toy_reviews":
        return ("label_noise", *TEXT_ONLY)
    return () if dataset in TASKS else (*TEXT_ONLY, *SOURCES)


def _unused(params: AdversarialSettings) -> list[str]:
    unused = [
        f"{key}_{option}"
        for key, method in DEFENCES.items()
        for option in method.options
        if key not in params.methods
    ]
    unused += ["trades_weights"] * ("trades" not in params.methods)
    unused += ["shared_dropout_mask"] * (not params.dropout)
    if params.focus != "masking":  # The checks make attacks of their own.
        unused += ["attack_steps"] * (not ATTACKS[params.attack].work)
        unused += ["attack_restarts"] * (params.attack == "fgsm")
    some = ("label_noise", *TEXT_ONLY, *SOURCES)
    return unused + [name for name in some if name not in _particular(params.dataset)]


def _with_defaults(given: AdversarialSettings, most_rows: int) -> AdversarialSettings:
    task = task_of(given.dataset)
    defaults: Row = {"train_size": min(most_rows, USUAL_TEXTS), **task.defaults}
    defaults["labelled"] = size = given.with_defaults(**defaults).train_size
    if given.with_defaults(labelled=size).labelled < size:
        defaults |= task.unlabelled_defaults
    if given.dataset not in TASKS:  # Each text is then seen about six times.
        defaults["updates"] = max(size // 5, FEWEST_UPDATES)
    if given.focus == "trade_off":
        defaults["trades_weights"] = TRADE_OFF_WEIGHTS
    return given.with_defaults(**defaults)


def resolve(given: AdversarialSettings, datasets: Datasets) -> Resolved[AdversarialSettings]:
    task, usual_rows, most_rows = task_of(given.dataset), MAX_TRAIN_SIZE, MAX_TRAIN_SIZE
    titles, sources = {name: _(title) for name, title in DATASETS.items()}, {"": _("None")}
    if table := _corpus(given.dataset, datasets):
        titles[given.dataset], sources = table.title, checked_sources(table, fewest=1)
        given = with_sources(given, sources)
        counts = table.counts[given.train_source]
        usual_rows = min(MAX_TEXTS, sum(counts) - texts.held_out(sum(counts)))
        most_rows = min(MAX_TEXTS, sum(counts) - texts.fewest_held_out(counts))
    params = _with_defaults(given, usual_rows)
    lacking = {"label_noise", *TEXT_ONLY} - {*_particular(params.dataset)}
    choices = {
        "focus": {name: choice_label(given, "focus", name) for name in ANY_DATA + task.focuses},
        "compare": {name: _(label) for name, label in SWITCHES.items() if name not in lacking},
        **dict.fromkeys(SOURCES, sources),
    }

    problem = _("With the data set {dataset}, {name} must be one of {values}.")
    dataset = choice_names({params.dataset: titles[params.dataset]})
    errors = disallowed(params, choices, problem, dataset=dataset)
    if params.train_size > most_rows:
        problem = _("{name} must be at most {limit}: that is how many rows the test leaves.")
        errors |= refused(params, "train_size", problem, limit=most_rows)
    if params.labelled > params.train_size:
        errors["labelled"] = reason(
            _("{labelled} must be at most {train_size}, which is {size}."),
            labelled=setting_name(params, "labelled"),
            train_size=setting_name(params, "train_size"),
            size=params.train_size,
        )
    if errors:
        raise SettingsError(errors)

    limits = {
        "epsilon": (0, max(task.widest, params.epsilon)),
        "attack_epsilon": (0, params.widest_attack),
        "train_size": (2, max(usual_rows, params.train_size)),
        "labelled": (2, params.train_size),
    }
    return Resolved(params, choices | {"dataset": titles}, _unused(params), limits)


def _idle(params: AdversarialSettings, key: str) -> list[str]:
    """The settings of training that cannot change this method's model, given the others."""
    idle = []
    if key == "standard" or not params.epsilon:  # Nothing is perturbed.
        idle += ["warm_up", "perturb_table", "free_at_reset", "yopo_step"]
        idle += ["freelb_start", "freelb_unprojected"]
        if params.shared_dropout_mask or not params.dropout:  # Both predictions are the same.
            idle += ["smart_weight", "vat_weight", "llr_weight", "llr_slope_weight"]
    if params.warm_up * params.updates <= 1:
        idle += ["warm_up"]
    if params.yopo_passes == 1:
        idle += ["yopo_inner_steps", "yopo_step"]
    if params.freelb_steps == 1:
        idle += ["freelb_unprojected"]
    return idle


def _inputs(
    params: AdversarialSettings, key: str, repeat: int, weight: float | None = None
) -> AdversarialInputs:
    """An idle setting is left at its declared default, so that equal models have equal inputs."""
    method, fields = DEFENCES[key], AdversarialSettings.model_fields
    params = params.model_copy(update={name: fields[name].default for name in _idle(params, key)})
    options = {name: getattr(params, f"{key}_{name}") for name in method.options}
    names = ["dataset", "seed", "updates", "hidden", "learning_rate", "labelled"]
    names += ["shared_dropout_mask"] if params.dropout and not method.one_pass(options) else []
    values = params.model_dump(include={*names, *_particular(params.dataset), "dropout", "warm_up"})
    return AdversarialInputs(
        repeat=repeat,
        method=key,
        epsilon=0.0 if key == "standard" else params.epsilon,
        options=tuple((options if weight is None else options | {"weight": weight}).items()),
        train_size=params.train_size if method.unlabelled else params.labelled,
        judge=Judge(**params.judge.model_dump()),
        **values,
    )


def _line_sizes(params: AdversarialSettings) -> dict[tuple[int, int], tuple[float, float]]:
    """Each line maker's labelled rows and width, with the shares of `LINE_SIZES` that give them."""
    return {
        (max(2, round(rows * params.labelled)), max(2, round(width * params.hidden))): (rows, width)
        for rows, width in LINE_SIZES
    }


def roles(params: AdversarialSettings, row: Row) -> Row:
    """A line maker's sizes follow the settings, so a grid knows it by its shares of them."""
    if not row.get("baseline"):
        return {}
    rows, width = _line_sizes(params)[row["n_train"], row["hidden"]]
    return {
        "n_train": _("{share:.0%} of the examples").format(share=rows),
        "hidden": _("Half the width") if width < 1 else None,
    }


def _line_makers(params: AdversarialSettings, repeat: int) -> list[AdversarialInputs]:
    """Standard models of several sizes. The last is the run's own standard model."""
    largest = _inputs(params, "standard", repeat)
    return [
        largest.model_copy(update={"train_size": rows, "labelled": rows, "hidden": width})
        for rows, width in sorted(_line_sizes(params))
    ]


def _further_passes(judge: Judge) -> float:
    """The passes over the test that the attack takes beyond those of the usual one."""
    pgd, *blind = (
        passes(judge.model_copy(update={"attack": name}))
        for name in ("pgd", "transfer", "random_search")
    )
    total = passes(judge) + pgd * (judge.attack != "pgd") - passes(Judge())
    if judge.quick != judge:  # The curve by radius attacks about half of the examples once more.
        total += passes(judge) / 2 - 2 * passes(judge.quick)
    return total + judge.checks * (2 * passes(judge) + sum(blind) + GUESSES)


def seconds(inputs: AdversarialInputs, table: Corpus | None) -> float:
    task = task_of(inputs.dataset)
    sizes = task.sizes(inputs.hidden)
    weights, units = sum(a * b for a, b in pairwise(sizes)), sum(sizes[1:-1])
    per_example = 3.5e-11 * weights + (2e-9 + 3e-9 * bool(inputs.dropout)) * units
    # Rows are as long as the longest texts, which have about twice the mean number of words.
    length = min(2.2 * table.words / texts.LONGEST, 1) if table else 1
    pass_seconds = task.pass_seconds * max(length, 0.3)
    rows = min(task.batch_size, inputs.train_size)
    fixed = pass_seconds * (0.6 + 0.4 * rows / task.batch_size)
    one_pass = fixed * (1 + 0.6 * inputs.perturb_table) + rows * per_example
    one_update = DEFENCES[inputs.method].work(dict(inputs.options)) * one_pass + 6e-9 * weights
    attacks = (1000 + 5 * _further_passes(inputs.judge)) * (pass_seconds + 100 * per_example)
    return inputs.updates * (one_update + task.table_seconds) + attacks


def _labels(
    params: AdversarialSettings, inputs: AdversarialInputs, variant: str | None, *, baseline: bool
) -> Row:
    used, perturbs = hyperparameters(inputs), inputs.method != "standard"
    labels: Row = {"method": inputs.method.partition("@")[0], "variant": variant}
    if "trades" in params.methods:
        is_trades = inputs.method == "trades"
        labels["trades_weight"] = dict(inputs.options)["weight"] if is_trades else None
    if params.focus == "line":
        size = {"n_train": inputs.labelled, "hidden": inputs.hidden}
        labels |= {"baseline": baseline, **(size if baseline else dict.fromkeys(size))}
    return labels | {
        "train_norm": used.norm.name if perturbs else None,
        "train_epsilon": round(used.radius, 6) if perturbs else None,
        "attack": params.attack,
        "repeat": inputs.repeat,
    }


def plan(params: AdversarialSettings, datasets: Datasets) -> list[Trial[AdversarialInputs]]:
    table, other, trials = _corpus(params.dataset, datasets), params.switched(), []
    content, total = (params.dataset, table.total(params.train_source)) if table else (None, 0)
    spared = params.train_size + texts.held_out(total) - total if table else 0

    def add(inputs: AdversarialInputs, variant: str | None, *, baseline: bool = False) -> None:
        inputs = inputs.model_copy(update={"spared": spared}) if spared > 0 else inputs
        labels = _labels(params, inputs, variant, baseline=baseline)
        control = inputs.method == "standard"
        trials.append(Trial(labels, inputs, seconds(inputs, table), content, control))

    for repeat in range(params.repeats):
        for key in params.methods:
            for weight in sorted(params.trades_weights) if key == "trades" else [None]:
                ours, twin = (_inputs(one, key, repeat, weight) for one in (params, other))
                if ours == twin:
                    add(ours, None)
                else:
                    add(ours, params.variant)
                    add(twin, other.variant)
        for inputs in _line_makers(params, repeat) if params.focus == "line" else ():
            add(inputs, None, baseline=True)
    return trials
