"""From settings to the models to train: the data's sources, the sizes it can fill, and the cost."""

from collections.abc import Mapping

from ...data import toy_reviews
from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _, worded
from ...labkit.corpus import Corpus, checked_sources, table_corpus, with_sources
from ...labkit.experiment import Resolved, Trial
from ...labkit.reasons import Name, no_such_table, reason, setting_name
from . import mixtures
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
from .tasks import MOST_WORDS, TOY, TOY_CLASSES, Draw
from .trial import LineInputs, ModelName

HELD_OUT = 2 / 7
# Words in one training set and in one test, which bound a worker's memory.
MOST_TRAINING_WORDS, MOST_TEST_WORDS = 1_000_000, 250_000
# The defaults stay well below that, so that the first chart comes soon.
USUAL_SIZE, USUAL_TEST_SIZE, USUAL_WORDS = 8192, 2000, 200_000

# Microseconds on one 2.6 GHz core for a model of the toy, and for each distinct training row.
_TOY = {"bow_logreg": (1500, 0.7), "char3_logreg": (2300, 1.2), "mlp": (3500, 10.5)}
_TOY_COUNTING = (200, 0.1)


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
    sources = checked_sources(data)
    params = with_sources(given, sources)
    tested = (params.train_source, params.test_source)
    most_tested = min(
        MAX_TEST_SIZE, int(MOST_TEST_WORDS / data.words), *map(data.most_held_out, tested)
    )
    if params.dataset != TOY:
        params = params.with_defaults(test_size=min(_usual_test_size(data, tested), most_tested))
    if params.test_size > most_tested:
        problem = reason(
            _("{name} must be at most {limit} for these texts."),
            name=setting_name(params, "test_size"),
            limit=most_tested,
        )
        raise SettingsError({"test_size": problem})
    most = min(MAX_SIZE, int(MOST_TRAINING_WORDS / data.words))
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
    titles = {name: _(label) for name, label in DATASETS.items()}
    return Resolved(
        params,
        choices={
            "dataset": {**titles, params.dataset: data.title},
            "train_source": sources,
            "test_source": sources,
            "mixtures": data.labels,
        },
        unused=() if params.dataset == TOY else ("label_noise", "unseen_share"),
        limits={
            "test_size": (MIN_TEST_SIZE, most_tested),
            "sizes": (2, available[params.train_source]),
            "mixture_sizes": (2, most_mixed),
        },
    )


def covering_source(params: LineSettings) -> str:
    """The source that the default mixtures add to cover the shift."""
    return "C" if params.dataset == TOY and params.train_source != "C" else params.test_source


def _mixtures(params: LineSettings, other: str | None) -> list[Mixture]:
    train, cover = params.train_source, covering_source(params)
    result = [{train: 1.0}]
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
    """No more than can be balanced, unless a rare class would make that a handful."""
    present = [[count for count in data.counts[source] if count] for source in tested]
    balanced = min(len(counts) * (min(counts) // 2) for counts in present)
    share = round(HELD_OUT * min(map(data.total, tested)))
    size = min(USUAL_TEST_SIZE, int(USUAL_WORDS / data.words), share, max(balanced, 200))
    return max(size - size % data.classes, MIN_TEST_SIZE)


def _with_sizes(params: LineSettings, data: Corpus, available: Mapping[str, int]) -> LineSettings:
    # More classes cost more, and texts may be long.
    affordable = max(int(USUAL_WORDS / data.words / (0.8 + data.classes / 10)), 128)
    top = min(available[params.train_source], USUAL_SIZE, 2 ** (affordable.bit_length() - 1))
    doubling = [2**power for power in range(1, top.bit_length()) if 2**power < 0.8 * top]
    sizes = [size for size in doubling if size >= min(16, top / 12)][-6:]
    others = [
        source for source in available if source not in (params.train_source, params.test_source)
    ]
    wanted = _mixtures(params, max(others, key=available.__getitem__, default=None))
    # Half of a mixture should be able to come from the test source.
    mixed = min(top, 2 * available[params.test_source])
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
    errors = {}
    if params.sizes[-1] > available[params.train_source]:
        errors["sizes"] = reason(
            _(
                "{name} must be at most {limit}: that is how many texts of {source} can be "
                "trained on."
            ),
            index=_place_of_largest(given, "sizes"),
            name=setting_name(params, "sizes"),
            limit=available[params.train_source],
            source=Name(
                params.named(params.train_source), source_text(params.dataset, params.train_source)
            ),
        )
    tightest = min(params.mixtures, key=lambda mixture: mixtures.largest(mixture, available))
    limit = min(most, mixtures.largest(tightest, available))
    if params.mixture_sizes[-1] > limit:
        errors["mixture_sizes"] = reason(
            _(
                "{name} must be at most {limit}: that is how many texts the mixture {mixture} "
                "can hold."
            ),
            index=_place_of_largest(given, "mixture_sizes"),
            name=setting_name(params, "mixture_sizes"),
            limit=limit,
            mixture=Name(mixtures.label(tightest, params), worded(mixture_term(params, tightest))),
        )
    if errors:
        raise SettingsError(errors)
    return limit


def seconds(params: LineSettings, data: Corpus, model: ModelName, n: int, sharing: int) -> float:
    """`sharing` models divide the cost of making their training set."""
    if params.dataset == TOY:
        fixed, each = _TOY.get(model, _TOY_COUNTING)
        distinct = n / (1 + n / 9000)
        return (fixed + each * distinct + 0.08 * params.test_size + 0.45 * n / sharing) / 1e6
    vocabulary = min(_distinct(n * data.words), MOST_WORDS)
    cells = n * _distinct(data.words)
    # Beyond two classes there is a column of weights for each, and Newton needs more steps.
    columns = 1 if data.classes == 2 else 2 + 0.35 * data.classes
    regression = 2000 + (0.2 * cells + 0.5 * vocabulary) * columns
    tested = 2 * _distinct(params.test_size * data.words)
    training = {
        "bow_logreg": regression,
        "char3_logreg": 2.2 * regression + 4 * vocabulary + tested,
        "mlp": 4000 + 24 * vocabulary + cells,
    }.get(model, 300 + 0.3 * vocabulary)
    return (training + 0.2 * tested + 0.6 * n * data.words / sharing) / 1e6


def _distinct(words: float) -> float:
    """Heaps' law: how many of so many words differ."""
    return float(min(words, 5 * words**0.72))


def plan(params: LineSettings, datasets: Datasets) -> list[Trial[LineInputs]]:
    """The models of one training set stand together, so that a worker makes it once."""
    data, is_toy = corpus(params.dataset, datasets), params.dataset == TOY
    grids = [
        (True, {params.train_source: 1.0}, params.sizes, params.models),
        *((False, m, params.mixture_sizes, params.mixture_models) for m in params.mixtures),
    ]
    trials = []
    for repeat in range(params.repeats):
        for baseline, mixture, sizes, models in grids:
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
            )
            labels = {
                "mixture": mixtures.label(mixture, params),
                "shares": mixtures.shares(mixture),
                "baseline": baseline,
                "repeat": repeat,
            }
            for n in sizes:
                parts = mixtures.parts(mixture, n, params.train_source)
                trials += [
                    Trial(
                        {"model": model, "n_train": n, **labels},
                        LineInputs(draw=draw, parts=parts, model=model),
                        seconds(params, data, model, n, len(models)),
                        None if is_toy else params.dataset,
                    )
                    for model in models
                ]
    return trials
