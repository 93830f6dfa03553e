"""From settings to the list of models to train."""

from dataclasses import replace

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...kit.corpus import REAL, REAL_TITLE, Corpus, checked_sources, table_corpus, with_sources
from ...kit.parts import Resolved, Trial
from ...kit.reasons import choice_name, no_such_table, reason, refused, setting_name
from ...ml.text import tidy, words
from .methods import LOSSES, PENALISED
from .settings import DebiasSettings
from .tasks import TASKS, WORDED, Data
from .texts import LONGEST, MOST_WORDS, TABLE_TEST_SIZE, TOYS, held_out
from .trial import DebiasInputs

TABLE_SETTINGS = ("dataset", "planted_word", "train_source", "test_source")
# These bound a worker's memory, and the time that a probe takes to read the training texts again.
MOST_TEXTS, MOST_TRAINING_WORDS = 10_000, 400_000


def _unused(params: DebiasSettings) -> list[str]:
    """The settings of the data and of the bias-only model that have no effect in this run."""
    applies = {
        **dict.fromkeys(TABLE_SETTINGS, params.task == "texts"),
        "bias_strength": not params.unplanted,
        "signal_noise": params.task not in WORDED,
        "shared_answers": params.task == "vqa",
        "weak_inputs": params.bias_model == "learned",
        "bias_model_noise": params.bias_model == "known",
    }
    return [name for name, has_effect in applies.items() if not has_effect]


def _corpus(params: DebiasSettings, datasets: Datasets) -> Corpus:
    if found := table_corpus(params.dataset, datasets):
        return replace(found, words=min(found.words, LONGEST))
    problem = _(
        "dataset must be real_reviews or the id of a table of texts on this server. If it was "
        "one, upload the file again."
    )
    raise SettingsError({"dataset": no_such_table(problem)})


def _fitted_to_table(params: DebiasSettings, datasets: Datasets) -> Resolved[DebiasSettings]:
    # Whoever empties the word asks for the audit. An upload's first question is its own shift.
    asks_for_audit = "planted_word" in params.model_fields_set
    if params.dataset != REAL:
        params = params.with_defaults(planted_word="")
    word = tidy(params.planted_word).strip()
    # In a script without spaces, a model reads one character or a pair as a word.
    if word and word.casefold() not in words(word):
        problem = _("{name} must be one word, or empty. In Chinese, that is one or two characters.")
        raise SettingsError(refused(params, "planted_word", problem))
    params, texts = params.model_copy(update={"planted_word": word}), _corpus(params, datasets)
    if not word and len(texts.counts) == 1 and not texts.unlabelled:
        problem = _(
            "Every text comes from one source, so there is no shift to test. Give {name} a value "
            "to make one, or upload texts from two sources."
        )
        raise SettingsError({"dataset": reason(problem, name=setting_name(params, "planted_word"))})
    sources = checked_sources(texts, fewest=1 if word else 2)
    fitted = with_sources(params, sources)
    if not word:
        fitted = fitted.with_defaults(
            bias_model="learned",
            focus="bias" if asks_for_audit else "accuracy",
            methods=[key for key in LOSSES.built_in if key != "unbiased"],
        )
    elif "test_source" not in params.model_fields_set:  # The planted word is then the only shift.
        fitted = fitted.model_copy(update={"test_source": fitted.train_source})
    total = texts.total(fitted.train_source)
    most = min(total - sum(held_out(total)), MOST_TEXTS, int(MOST_TRAINING_WORDS / texts.words))
    fitted = fitted.with_defaults(train_size=min(most, TASKS["texts"].training["train_size"]))
    if fitted.train_size > most:
        problem = _("{name} must be at most {limit} for these texts.")
        raise SettingsError(refused(fitted, "train_size", problem, limit=most))
    titles = {REAL: _(REAL_TITLE), fitted.dataset: texts.title}
    choices = {"dataset": titles, "train_source": sources, "test_source": sources}
    return Resolved(fitted, choices, limits={"train_size": (10, most)})


def resolve(given: DebiasSettings, datasets: Datasets) -> Resolved[DebiasSettings]:
    task = TASKS[given.task]
    if given.shared_answers and given.task != "vqa":
        problem = _("{name} needs the task {task}: no other has twelve answers.")
        needed = choice_name(given, "task", "vqa")
        raise SettingsError(refused(given, "shared_answers", problem, task=needed))
    if given.dataset != REAL and given.task != "texts":
        problem = _("{name} needs the task {task}: the others make up their own data.")
        needed = choice_name(given, "task", "texts")
        raise SettingsError(refused(given, "dataset", problem, task=needed))
    fitted = _fitted_to_table(given, datasets) if given.task == "texts" else Resolved(given)
    params = fitted.params.with_defaults(
        **task.training,
        bias_strength=task.bias_strength,
        signal_noise=task.signal_noise,
        # Misreading smooths the table too, which would hide what shared answers are there to show.
        bias_model_noise=0.0 if given.shared_answers else task.bias_model_noise,
    )
    if params.bias_model_noise and params.bias_model == "known":
        params = params.with_defaults(entropy_weights=[task.noisy_weight])
    unused = _unused(params)
    if PENALISED not in params.methods:
        unused.append("entropy_weights")
    elif len(params.entropy_weights) > 1:
        params = params.with_defaults(focus="penalty")
    return replace(fitted, params=params, unused=unused)


def data(params: DebiasSettings, repeat: int, datasets: Datasets) -> Data:
    """A setting that has no effect is left out, so that changing it trains nothing again."""
    values = params.model_dump(include=set(Data.model_fields) - set(_unused(params)))
    is_table = params.task == "texts"
    if "weak_inputs" in values:
        values["weak_inputs"] = min(params.weak_inputs, TASKS[params.task].inputs)
    answers = _corpus(params, datasets).classes if is_table else TASKS[params.task].answers
    return Data(repeat=repeat, answers=answers, stratified=params.dataset != REAL, **values)


def _inputs(params: DebiasSettings, drawn: Data, key: str, weight: float | None) -> DebiasInputs:
    """What a method ignores is left out too."""
    values = params.model_dump(include=set(DebiasInputs.model_fields) - set(Data.model_fields))
    values |= dict(drawn if LOSSES[key].debiases else drawn.with_known_bias())
    if LOSSES[key].groups_only:
        values["bias_smoothing"] = 0.0
    values["method"] = "learned_mixin" if weight == 0 else key
    if key == "unbiased" and params.unplanted:  # There is no shortcut to take out of its data.
        values["method"] = "none"
    return DebiasInputs(entropy_weight=weight or 0.0, **values)


def seconds(inputs: DebiasInputs, words_per_text: float = 0) -> float:
    step = LOSSES[inputs.method].work * (8e-5 + 4.5e-7 * inputs.hidden)
    if inputs.shared_answers:
        step *= 1.25
    once = 0.006 + 4e-7 * inputs.train_size + 4e-5 * inputs.hidden
    if inputs.task in WORDED:
        width = min(MOST_WORDS, inputs.train_size * words_per_text / 12)
        if inputs.task in TOYS:
            width = len(TOYS[inputs.task].vocabulary.words) * (2 * inputs.answers)
        step += width * (1e-7 + 1e-8 * inputs.hidden)
        read = inputs.train_size + 3 * TABLE_TEST_SIZE
        once += read * (1e-8 * width + 3e-7 * words_per_text)
    weak = 1e-7 * inputs.train_size * inputs.weak_inputs * inputs.classes
    return inputs.steps * step + once + weak


def plan(params: DebiasSettings, datasets: Datasets) -> list[Trial[DebiasInputs]]:
    content = params.dataset if params.task == "texts" else None
    words_per_text = _corpus(params, datasets).words if content else 0
    trials = []
    for repeat in range(params.repeats):
        drawn = data(params, repeat, datasets)
        for key in params.methods:
            for weight in params.entropy_weights if key == PENALISED else [None]:
                inputs = _inputs(params, drawn, key, weight)
                labels = {"method": key, "entropy_weight": weight, "repeat": repeat}
                cost = seconds(inputs, words_per_text)
                trials.append(Trial(labels, inputs, cost, content, control=key == "none"))
    return trials
