"""The real reviews or an uploaded table of texts, as a lab's settings meet them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from ..data.content import Content
from ..data.datasets import Datasets
from ..data.public import reviews
from ..data.tables import MIN_SOURCE_TEXTS, Texts, usable_sources
from ..errors import SettingsError
from ..i18n import N_, Argument, _, term
from ..ml.text import words
from .fields import Settings
from .reasons import disallowed

S = TypeVar("S", bound=Settings)

REAL, REAL_TITLE = "real_reviews", N_("Real reviews")
SITE_NAMES = {"imdb": "IMDb", "yelp": "Yelp", "amazon": "Amazon"}
SITE_LABELS = {
    "imdb": N_("IMDb: films"),
    "yelp": N_("Yelp: restaurants"),
    "amazon": N_("Amazon: phones"),
}
REAL_CLASSES = {"negative": N_("Negative review"), "positive": N_("Positive review")}
REAL_CREDIT = N_(
    "Sentences collected and labelled by Kotzias, Denil, de Freitas and Smyth (KDD 2015), "
    "doi:10.24432/C57604."
)
# Every site keeps at least this many of each class once duplicates are gone.
REAL_PER_CLASS = 490


@dataclass(frozen=True)
class Corpus:
    """What is known about a data set before any of it is read, drawn or downloaded.

    labels: what each labelled source is called.
    counts: for each labelled source, the number of texts of each class.
    words: the mean number of words in a text, or the columns of a table of features.
    unlabelled: for each source without labels, the number of texts.
    """

    title: str
    labels: Mapping[str, str]
    counts: Mapping[str, list[int]]
    words: float
    unlabelled: Mapping[str, int] = field(default_factory=dict)

    @property
    def classes(self) -> int:
        return len(next(iter(self.counts.values())))

    def total(self, source: str) -> int:
        return self.unlabelled.get(source) or sum(self.counts[source])

    def most_held_out(self, source: str) -> int:
        return self.unlabelled.get(source) or sum(count // 2 for count in self.counts[source])


@lru_cache(maxsize=1)
def table_of(content: Content) -> Texts:
    """A plan's trials all read the same table, so the last one is kept."""
    return Texts.decode(content)


def source_name(dataset: str, source: str) -> str:
    """A source as rows and summaries name it, in every language."""
    return SITE_NAMES[source] if dataset == REAL else source


def class_term(dataset: str, name: str) -> Argument:
    """A class for a stored sentence. An upload's are its owner's words, and stay as they are."""
    return term(REAL_CLASSES[name]) if dataset == REAL else name


def fit_to_show(dataset: str, text: str) -> bool:
    """Coarse real reviews are kept off the page. An upload is shown as its owner wrote it."""
    return dataset != REAL or reviews.presentable(text)


def table_corpus(dataset: str, datasets: Datasets) -> Corpus | None:
    """The real reviews or an upload of texts. None if `dataset` names neither."""
    if dataset == REAL:
        labels = {site: _(label) for site, label in SITE_LABELS.items()}
        counts = dict.fromkeys(reviews.SITES, [REAL_PER_CLASS] * len(reviews.CLASSES))
        return Corpus(_(REAL_TITLE), labels, counts, 12)
    upload = datasets.describe(dataset)
    if upload is None or upload.kind != "texts":
        return None
    # Chinese has ten times as many words to the character as English.
    sample = " ".join(str(row[str(upload.roles["text_column"])])[:100] for row in upload.preview)
    density = max(len(words(sample)) / max(len(sample), 1), 0.15)
    return Corpus(
        upload.filename,
        {source: source for source in upload.counts},
        {source: list(by_class.values()) for source, by_class in upload.counts.items()},
        max(upload.mean_length * density, 1),
        upload.unlabelled,
    )


def checked_sources(data: Corpus, fewest: int = 2) -> dict[str, str]:
    """The sources with enough texts, and their labels. There must be one, or by default two."""
    usable = usable_sources(data.counts)
    if len(usable) >= fewest:
        return {source: data.labels[source] for source in usable}
    if usable and data.unlabelled:
        problem = _(
            "This needs two sources with labels, and only {source} has enough. Label at least "
            "{fewest} texts of another source."
        ).format(source=usable[0], fewest=MIN_SOURCE_TEXTS)
    elif len(data.counts) == 1 < fewest:
        problem = _(
            "Every text in this dataset comes from one source, {source}, so there is no shift to "
            "test. Its source column needs at least two different values."
        ).format(source=next(iter(data.counts)))
    else:
        largest = sorted(data.counts, key=data.total, reverse=True)[:2]
        problem = _(
            "This dataset has too few rows. Two sources need at least {fewest} different texts "
            "each, with several of a class, but the largest are {sources}."
        ).format(
            fewest=MIN_SOURCE_TEXTS, sources=", ".join(f"{s} ({data.total(s)})" for s in largest)
        )
    raise SettingsError({"dataset": problem})


def with_sources(params: S, usable: Mapping[str, str]) -> S:
    """Train on the first source and test on the second, unless the other setting has taken it."""
    names = ("train_source", "test_source")
    given = {name: getattr(params, name) for name in names if name in params.model_fields_set}
    problem = _("{name} must be a source with enough texts: one of {values}.")
    if errors := disallowed(params, dict.fromkeys(given, usable), problem):
        raise SettingsError(errors)
    first, second = [*usable, *usable][:2]
    return params.with_defaults(
        train_source=second if given.get("test_source") == first else first,
        test_source=first if given.get("train_source") == second else second,
    )
