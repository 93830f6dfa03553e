"""What is known about a data set before any of it is read, drawn or downloaded."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...data import reviews, toy_reviews
from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...ml.text import words
from .samples import REAL, TOY, TOY_CLASSES
from .settings import DATASETS, MAX_SIZE, MAX_TEST_SIZE, SOURCE_LABELS

# Every site keeps at least this many of each class once duplicates are gone.
REAL_PER_CLASS = 490


@dataclass(frozen=True)
class Corpus:
    """counts: for each source, the texts of each class. words: the mean number in a text."""

    title: str
    labels: Mapping[str, str]
    counts: Mapping[str, list[int]]
    words: float

    @property
    def classes(self) -> int:
        return len(next(iter(self.counts.values())))

    def total(self, source: str) -> int:
        return sum(self.counts[source])

    def most_held_out(self, source: str) -> int:
        return sum(count // 2 for count in self.counts[source])


def corpus(dataset: str, datasets: Datasets) -> Corpus:
    if dataset in DATASETS:
        labels = {source: _(label) for source, label in SOURCE_LABELS[dataset].items()}
        counts = {
            TOY: dict.fromkeys(toy_reviews.SOURCES, [MAX_SIZE + MAX_TEST_SIZE] * len(TOY_CLASSES)),
            REAL: dict.fromkeys(reviews.SITES, [REAL_PER_CLASS] * len(reviews.CLASSES)),
        }
        return Corpus(_(DATASETS[dataset]), labels, counts[dataset], 12)
    upload = datasets.describe(dataset)
    if upload is None or upload.kind != "texts":
        problem = _(
            "dataset must be toy_reviews, real_reviews or the id of a table of texts on this "
            "server. If it was one, upload the file again."
        )
        raise SettingsError({"dataset": problem})
    # Chinese has ten times as many words to the character as English.
    sample = " ".join(str(row[str(upload.roles["text_column"])])[:100] for row in upload.preview)
    density = max(len(words(sample)) / max(len(sample), 1), 0.15)
    return Corpus(
        upload.filename,
        {source: source for source in upload.counts},
        {source: list(by_class.values()) for source, by_class in upload.counts.items()},
        max(upload.mean_length * density, 1),
    )
