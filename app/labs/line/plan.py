"""From settings to the models to train: the data's sources, the sizes it can fill, and the cost."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import product

from ...data.content import WITH_MODEL
from ...data.datasets import Datasets
from ...data.synthetic import toy_reviews
from ...errors import Reason, SettingsError
from ...i18n import _, worded
from ...kit.corpus import Corpus, checked_sources, table_corpus, with_sources
from ...kit.parts import Resolved, Trial
from ...kit.reasons import Name, choice_names, no_such_table, refused
from . import mixtures
from .cost import embedding_seconds, seconds, seconds_to_embed
from .embedded import EMBEDDING_MODELS
from .names import mixture_term, source_text
from .settings import (
    DATASETS,
    MAX_SIZE,
    MAX_TEST_SIZE,
    MIN_TEST_SIZE,
    MODELS,
    SOURCE_LABELS,
    LineSettings,
    Mixture,
)
from .tasks import TOY, TOY_CLASSES, Draw
from .trial import LineInputs

HELD_OUT = 2 / 7
# Words in one training set and in one test, which bound a worker's memory.
MOST_TRAINING_WORDS, MOST_TEST_WORDS = 1_000_000, 250_000
# The defaults stay well below that, so that the first chart comes soon.
USUAL_SIZE, USUAL_TEST_SIZE, USUAL_WORDS = 8192, 2000, 200_000
# A pretrained model embeds an upload's texts for at most this many seconds in one test and in one
# training set, and by default for a quarter of that.
MOST_TEST_SECONDS, MOST_TRAINING_SECONDS, USUAL_SHARE = 10, 16, 0.25


def corpus(dataset: str, datasets: Datasets) -> Corpus:
    if dataset == TOY:
        labels = {source: _(label) for source, label in SOURCE_LABELS[TOY].items()}
        counts = dict.fromkeys(toy_reviews.SOURCES, [MAX_SIZE + MAX_TEST_SIZE] * len(TOY_CLASSES))
        return Corpus(_(DATASETS[TOY]), labels, counts, 12)
    if found := table_corpus(dataset, datasets):
        return found
    problem = _(
        "dataset must be toy_reviews, real_reviews or the id of a table of texts on this "
        "server. If it was one, upload the file again."
    )
    raise SettingsError({"dataset": no_such_table(problem)})


def resolve(given: LineSettings, datasets: Datasets) -> Resolved[LineSettings]:
    data = corpus(given.dataset, datasets)
    sources = checked_sources(data, fewest=1 if data.unlabelled else 2)
    test_sources = sources | {
        s: _("{source} (no labels)").format(source=s) for s in data.unlabelled
    }
    params = _with_sources(given, data, sources, test_sources)
    tested = (params.train_source, params.test_source)
    most_tested = min(
        MAX_TEST_SIZE,
        int(MOST_TEST_WORDS / data.words),
        _embeddable(params, data, MOST_TEST_SECONDS),
        *map(data.most_held_out, tested),
    )
    if params.dataset != TOY:
        quick = _embeddable(params, data, USUAL_SHARE * MOST_TEST_SECONDS)
        usual = min(_usual_test_size(data, tested), most_tested, quick)
        params = params.with_defaults(test_size=usual)
    if params.test_size > most_tested:
        problem = _("{name} must be at most {limit} for these texts.")
        raise SettingsError(refused(params, "test_size", problem, limit=most_tested))
    most = min(
        int(MOST_TRAINING_WORDS / data.words), _embeddable(params, data, MOST_TRAINING_SECONDS)
    )
    available = {
        s: min(most, data.total(s) - params.test_size * (s in tested)) for s in data.counts
    }
    if params.dataset == TOY:
        params = params.with_defaults(mixtures=_toy_mixtures(params))
    else:
        params = _with_sizes(params, data, available)
    params = params.model_copy(
        update={
            "mixtures": mixtures.checked(params, data.labels),
            "sizes": sorted(params.sizes),
            "mixture_sizes": sorted(params.mixture_sizes),
            "models": sorted(params.models, key=MODELS.index),
            "mixture_models": sorted(params.mixture_models, key=MODELS.index),
        }
    )
    most_mixed = _check_sizes(params, given, available, most)
    unused = [] if params.dataset == TOY else ["label_noise", "unseen_share"]
    unused += ["ood_labels"] if params.test_source in data.unlabelled else []
    titles = {name: _(label) for name, label in DATASETS.items()}
    return Resolved(
        params,
        choices={
            "dataset": {**titles, params.dataset: data.title},
            "train_source": sources,
            "test_source": test_sources,
            "mixtures": data.labels,
        },
        unused=unused,
        limits={
            "test_size": (MIN_TEST_SIZE, most_tested),
            "sizes": (2, available[params.train_source]),
            "mixture_sizes": (2, most_mixed),
        },
    )


def _with_sources(
    given: LineSettings, data: Corpus, labelled: Mapping[str, str], every: Mapping[str, str]
) -> LineSettings:
    """Whoever uploads a source without labels wants to test on it, and has no labels to use."""
    if data.unlabelled and "test_source" not in given.model_fields_set:
        given = given.model_copy(update={"test_source": next(iter(data.unlabelled))})
    if "train_source" in given.model_fields_set and given.train_source in data.unlabelled:
        problem = _("{name} must be a source with labels: one of {sources}.")
        raise SettingsError(refused(given, "train_source", problem, sources=choice_names(labelled)))
    params = with_sources(given, every)
    if params.train_source in data.unlabelled:  # The only labelled source is the one tested on.
        params = params.model_copy(update={"train_source": params.test_source})
    if params.test_source in data.unlabelled:
        return params.model_copy(update={"ood_labels": "hidden"})
    return params


def _embeddable(params: LineSettings, data: Corpus, seconds: float) -> int:
    """How many of an upload's texts these settings can read in this time."""
    is_limited = params.is_pretrained and params.dataset not in DATASETS
    return int(seconds / seconds_to_embed(data.words)) if is_limited else MAX_SIZE


def covering_source(params: LineSettings) -> str:
    """The source that the default mixtures add to cover the shift."""
    return "C" if params.dataset == TOY and params.train_source != "C" else params.test_source


def _mixtures(params: LineSettings, other: str | None) -> list[Mixture]:
    train, cover = params.train_source, covering_source(params)
    result = [{train: 1.0}]
    if params.ood_labels != "used":  # Mixtures take no part in the agreement.
        return result
    if other:
        result.append({train: 0.5, other: 0.5})
    if cover != train:
        result += [{train: 1 - share, cover: share} for share in (0.1, 0.25, 0.5)]
        result.append({cover: 1.0})
    return result


def _toy_mixtures(params: LineSettings) -> list[Mixture]:
    taken = (params.train_source, covering_source(params))
    return _mixtures(params, next(source for source in "DAB" if source not in taken))


def _usual_test_size(data: Corpus, tested: tuple[str, str]) -> int:
    labelled = [source for source in tested if source in data.counts]
    share = round(HELD_OUT * min(map(data.total, labelled)))
    size = min(USUAL_TEST_SIZE, int(USUAL_WORDS / data.words), share)
    return max(size - size % data.classes, MIN_TEST_SIZE)


def _with_sizes(params: LineSettings, data: Corpus, available: Mapping[str, int]) -> LineSettings:
    # More classes cost more, and texts may be long.
    affordable = max(int(USUAL_WORDS / data.words / (0.8 + data.classes / 10)), 128)
    affordable = min(affordable, _embeddable(params, data, USUAL_SHARE * MOST_TRAINING_SECONDS))
    top = min(available[params.train_source], USUAL_SIZE, 2 ** (affordable.bit_length() - 1))
    doubling = [2**power for power in range(1, top.bit_length()) if 2**power < 0.8 * top]
    sizes = [size for size in doubling if size >= min(16, top / 12)][-6:]
    others = [
        source for source in available if source not in (params.train_source, params.test_source)
    ]
    wanted = _mixtures(params, max(others, key=available.__getitem__, default=None))
    # Half of a mixture should be able to come from the test source.
    mixed = min(top, 2 * available.get(params.test_source, top))
    fitting = [mixture for mixture in wanted if mixtures.largest(mixture, available) >= mixed]
    params = params.with_defaults(sizes=[*sizes, top], mixtures=fitting)
    mixed = min(
        mixed,
        *(mixtures.largest(m, available) for m in mixtures.checked(params, data.labels)),
    )
    smaller = [size for size in doubling if size <= mixed / 2][-1:]
    return params.with_defaults(mixture_sizes=[*smaller, max(mixed, 2)])


def _place_of_largest(given: LineSettings, name: str) -> int | None:
    """Find the largest of a list of sizes in the order in which they were given, if they were."""
    sizes: list[int] = getattr(given, name)
    return sizes.index(max(sizes)) if name in given.model_fields_set else None


def _check_sizes(
    params: LineSettings, given: LineSettings, available: Mapping[str, int], most: int
) -> int:
    """Returns the largest size that every mixture can fill."""
    errors: dict[str, Reason] = {}
    source = params.train_source
    if params.sizes[-1] > (limit := available[source]):
        problem = _(
            "{name} must be at most {limit}: that is how many texts of {source} can be trained on."
        )
        named = Name(params.named(source), source_text(params.dataset, source))
        at = _place_of_largest(given, "sizes")
        errors |= refused(params, "sizes", problem, index=at, limit=limit, source=named)
    tightest = min(params.mixtures, key=lambda mixture: mixtures.largest(mixture, available))
    if params.mixture_sizes[-1] > (limit := min(most, mixtures.largest(tightest, available))):
        problem = _(
            "{name} must be at most {limit}: that is how many texts the mixture {mixture} can hold."
        )
        named = Name(mixtures.label(tightest, params), worded(mixture_term(params, tightest)))
        at = _place_of_largest(given, "mixture_sizes")
        errors |= refused(params, "mixture_sizes", problem, index=at, limit=limit, mixture=named)
    if errors:
        raise SettingsError(errors)
    return limit


def plan(params: LineSettings, datasets: Datasets) -> list[Trial[LineInputs]]:
    """The models of one training set stand together, so that a worker makes it once."""
    data, is_toy = corpus(params.dataset, datasets), params.dataset == TOY
    grids = [
        (True, {params.train_source: 1.0}, params.sizes, params.models),
        *((False, m, params.mixture_sizes, params.mixture_models) for m in params.mixtures),
    ]
    sets = [
        {n: mixtures.parts(mixture, n, params.train_source) for n in sizes}
        for _baseline, mixture, sizes, _models in grids
    ]
    work = cache(partial(seconds, params, data))
    table = "" if is_toy else params.dataset
    trials: list[Trial[LineInputs]] = []
    for repeat in range(params.repeats):
        in_repeat = []
        for (baseline, mixture, _sizes, models), sized in zip(grids, sets, strict=True):
            uses_b = is_toy and "B" in (params.train_source, params.test_source, *mixture)
            draw = Draw(
                dataset=params.dataset,
                seed=params.seed,
                repeat=repeat,
                train_source=params.train_source,
                test_source=params.test_source,
                test_size=params.test_size,
                label_noise=params.label_noise if is_toy else None,
                unseen_share=params.unseen_share if uses_b else None,
                stratified=not is_toy,
            )
            labels = {
                "mixture": mixtures.label(mixture, params),
                "shares": mixtures.shares(mixture),
            }
            for (n, parts), model in product(sized.items(), models):
                embeds = model in EMBEDDING_MODELS
                role = {"baseline": baseline and not embeds, "repeat": repeat}
                trial = Trial(
                    {"model": model, "n_train": n, **labels, **role},
                    LineInputs(draw=draw, parts=parts, model=model, ood_labels=params.ood_labels),
                    work(model, n, len(models)),
                    table + WITH_MODEL if embeds else table or None,
                )
                in_repeat.append(trial)
        trials += _with_embedding(in_repeat, data)
    return trials


def _with_embedding(trials: list[Trial[LineInputs]], data: Corpus) -> list[Trial[LineInputs]]:
    """One repeat's trials, whose estimates now include embedding their texts."""
    shares = {
        model: embedding_seconds(its, data) / len(its)
        for model in EMBEDDING_MODELS
        if (its := list({trial.inputs for trial in trials if trial.inputs.model == model}))
    }
    return [
        replace(trial, seconds=trial.seconds + share)
        if (share := shares.get(trial.inputs.model))
        else trial
        for trial in trials
    ]
