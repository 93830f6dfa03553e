"""What a lab says and shows about an upload whose sources differ in their class shares."""

import numpy as np

from ..data.datasets import Datasets
from ..i18n import N_, Message
from .claims import note
from .class_shares import ID_BALANCED, OOD_BALANCED
from .parts import Column

# The shares have changed if this much of one source would have to change class to match the other.
LEAST_CHANGE = 0.05

CHANGED_SHARES = note(
    "changed-shares",
    "The class shares change: “{name}” is {before:.0%} of {train} and {after:.0%} of {test}.",
)
BALANCED = note(
    "balanced-accuracy",
    "Balanced accuracy, which weighs every class alike, is {id:.0%} on {train} and {ood:.0%} on "
    "{test}.",
)
BALANCED_COLUMNS = {
    ID_BALANCED: Column(N_("ID balanced accuracy"), "percent"),
    OOD_BALANCED: Column(N_("OOD balanced accuracy"), "percent"),
}


def changed_shares(datasets: Datasets, dataset: str, train: str, test: str) -> list[Message]:
    """The sentence that a headline ends with if an upload's class shares change, or else none.

    It names the class that changes most. The built-in data sets have the same shares everywhere.
    """
    upload = datasets.describe(dataset)
    if upload is None or not {train, test} <= upload.counts.keys():
        return []
    counts = np.array([list(upload.counts[source].values()) for source in (train, test)])
    before, after = counts / counts.sum(axis=1, keepdims=True)
    change = np.abs(after - before).round(9)
    if change.sum() / 2 < LEAST_CHANGE:
        return []
    # Two classes change alike, so the one that is commoner in training is named.
    most = max(range(len(change)), key=lambda label: (change[label], before[label]))
    name, shares = list(upload.counts[train])[most], (float(before[most]), float(after[most]))
    return [CHANGED_SHARES(name=name, before=shares[0], after=shares[1], train=train, test=test)]
