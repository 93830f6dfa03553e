"""Fit the settings to the data: its sources, and sizes that it can fill."""

from collections.abc import Mapping

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...labkit.experiment import Resolved
from . import mixtures
from .corpus import Corpus, corpus
from .samples import TOY
from .settings import (
    DATASETS,
    MAX_SIZE,
    MAX_TEST_SIZE,
    MIN_TEST_SIZE,
    MODELS,
    LineSettings,
    Mixture,
)

FEWEST_TEXTS = 20  # in a source that is trained or tested on
HELD_OUT = 2 / 7
# Words in one training set and in one test, which bound a worker's memory.
MOST_TRAINING_WORDS, MOST_TEST_WORDS = 1_000_000, 250_000
# The defaults stay well below that, so that the first chart comes soon.
USUAL_SIZE, USUAL_TEST_SIZE, USUAL_WORDS = 8192, 2000, 200_000


def resolve(given: LineSettings, datasets: Datasets) -> Resolved[LineSettings]:
    data = corpus(given.dataset, datasets)
    usable = _usable_sources(data)
    params = _with_sources(given, usable)
    tested = (params.train_source, params.test_source)
    most_tested = min(
        MAX_TEST_SIZE, int(MOST_TEST_WORDS / data.words), *map(data.most_held_out, tested)
    )
    if params.dataset != TOY:
        params = params.with_defaults(test_size=min(_usual_test_size(data, tested), most_tested))
    if params.test_size > most_tested:
        problem = _("test_size must be at most {limit} for these texts.")
        raise SettingsError({"test_size": problem.format(limit=most_tested)})
    most = min(MAX_SIZE, int(MOST_TRAINING_WORDS / data.words))
    room = {s: min(most, data.total(s) - params.test_size * (s in tested)) for s in data.counts}
    if params.dataset == TOY:
        params = params.with_defaults(mixtures=_toy_mixtures(params))
    else:
        params = _with_sizes(params, data, room)
    params = params.model_copy(
        update={
            "mixtures": mixtures.checked(params.mixtures, room),
            "sizes": sorted(params.sizes),
            "mixture_sizes": sorted(params.mixture_sizes),
            "models": sorted(params.models, key=MODELS.index),
            "mixture_models": sorted(params.mixture_models, key=MODELS.index),
        }
    )
    most_mixed = _check_room(params, room, most)
    sources = {source: data.labels[source] for source in usable}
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
            "sizes": (2, room[params.train_source]),
            "mixture_sizes": (2, most_mixed),
        },
    )


def _usable_sources(data: Corpus) -> list[str]:
    usable = [
        source
        for source in data.counts
        if data.total(source) >= FEWEST_TEXTS and data.most_held_out(source) >= MIN_TEST_SIZE
    ]
    if len(usable) >= 2:
        return usable
    if len(data.counts) == 1:
        problem = _(
            "Every text in this dataset comes from one source, {source}, so there is no shift to "
            "test. Its source column needs at least two different values."
        ).format(source=next(iter(data.counts)))
    else:
        largest = sorted(data.counts, key=data.total, reverse=True)[:2]
        problem = _(
            "This dataset has too few rows. Two sources need at least {fewest} different texts "
            "each, with several of a class, but the largest are {sources}."
        ).format(fewest=FEWEST_TEXTS, sources=", ".join(f"{s} ({data.total(s)})" for s in largest))
    raise SettingsError({"dataset": problem})


def _with_sources(params: LineSettings, usable: list[str]) -> LineSettings:
    """Train on the first source and test on the second, unless the other setting has taken it."""
    names = ("train_source", "test_source")
    given = {name: getattr(params, name) for name in names if name in params.model_fields_set}
    problem = _("{name} must be a source with enough texts: one of {sources}.")
    if errors := {
        name: problem.format(name=name, sources=", ".join(usable))
        for name, source in given.items()
        if source not in usable
    }:
        raise SettingsError(errors)
    first, second = usable[:2]
    return params.with_defaults(
        train_source=second if given.get("test_source") == first else first,
        test_source=first if given.get("train_source") == second else second,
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


def _with_sizes(params: LineSettings, data: Corpus, room: Mapping[str, int]) -> LineSettings:
    # More classes cost more, and texts may be long.
    affordable = max(int(USUAL_WORDS / data.words / (0.8 + data.classes / 10)), 128)
    top = min(room[params.train_source], USUAL_SIZE, 2 ** (affordable.bit_length() - 1))
    doubling = [2**power for power in range(1, top.bit_length()) if 2**power < 0.8 * top]
    sizes = [size for size in doubling if size >= min(16, top / 12)][-6:]
    others = [source for source in room if source not in (params.train_source, params.test_source)]
    wanted = _mixtures(params, max(others, key=room.__getitem__, default=None))
    # Half of a mixture should be able to come from the test source.
    mixed = min(top, 2 * room[params.test_source])
    fitting = [mixture for mixture in wanted if mixtures.largest(mixture, room) >= mixed]
    params = params.with_defaults(sizes=[*sizes, top], mixtures=fitting)
    mixed = min(
        mixed, *(mixtures.largest(m, room) for m in mixtures.checked(params.mixtures, room))
    )
    smaller = [size for size in doubling if size <= mixed / 2][-1:]
    return params.with_defaults(mixture_sizes=[*smaller, max(mixed, 2)])


def _check_room(params: LineSettings, room: Mapping[str, int], most: int) -> int:
    """Returns the largest size that every mixture can fill."""
    errors = {}
    if params.sizes[-1] > room[params.train_source]:
        errors["sizes"] = _(
            "sizes must be at most {limit}: that is how many texts of {source} can be trained on."
        ).format(limit=room[params.train_source], source=params.named(params.train_source))
    tightest = min(params.mixtures, key=lambda mixture: mixtures.largest(mixture, room))
    limit = min(most, mixtures.largest(tightest, room))
    if params.mixture_sizes[-1] > limit:
        errors["mixture_sizes"] = _(
            "mixture_sizes must be at most {limit}: that is how many texts the mixture {mixture} "
            "can hold."
        ).format(limit=limit, mixture=mixtures.label(tightest, params))
    if errors:
        raise SettingsError(errors)
    return limit
