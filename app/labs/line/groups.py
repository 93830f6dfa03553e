"""A run's rows, gathered by model, by mixture and by configuration."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ...data import toy_reviews
from ...labkit.spread import grouped
from ...labkit.trial import Row
from .samples import TOY
from .settings import LineSettings


def mean(rows: Sequence[Row], column: str) -> float:
    return fmean(row[column] for row in rows)


def baseline(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["baseline"]]


def by_mixture(rows: Sequence[Row]) -> dict[str, list[Row]]:
    return grouped((row for row in rows if not row["baseline"]), "mixture")


def configurations(rows: Sequence[Row]) -> list[list[Row]]:
    """The repeats of each model, size and mixture."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["baseline"], row["shares"], row["model"], row["n_train"]].append(row)
    return list(groups.values())


def novel_share(params: LineSettings, source: str) -> float:
    shares = toy_reviews.adjective_shares(source, params.unseen_share)
    return float(shares[len(toy_reviews.COMMON[0]) :].sum())


def ceiling(params: LineSettings) -> float | None:
    """The OOD accuracy of knowing every common adjective and guessing at the novel ones."""
    if params.dataset != TOY or novel_share(params, params.train_source):
        return None
    unseen = novel_share(params, params.test_source)
    return (1 - unseen) * (1 - params.label_noise) + unseen / 2 if unseen else None
