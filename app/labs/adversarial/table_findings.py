"""What must be said of a table of texts: its class shares, and the texts that are cut short."""

from collections.abc import Sequence

from ...data.datasets import Datasets
from ...i18n import Message
from ...kit.changed_shares import LEAST_CHANGE, changed_shares
from ...kit.claims import Findings, note
from ...kit.class_shares import ID_BALANCED, OOD_BALANCED
from ...kit.series import find
from .analysis import ROBUST, Defence, best, names_of_tests
from .evaluation import ROBUST_BALANCED, TableFacts
from .settings import AdversarialSettings

COMMONEST = note(
    "adversarial.commonest",
    "Always answering with the commonest class would score {chance:.0%}, under any attack.",
)
BALANCED = note(
    "adversarial.balanced",
    "With every class weighed alike, {method} scores {clean:.0%} clean, {robust:.0%} under attack, "
    "and {ood:.0%} on the shifted test ({test}).",
)
CUT = note(
    "adversarial.cut",
    "The models read only the first {length} words of a text. That cuts {share:.1%} of the test's "
    "texts short, and the attack moves only what is read.",
)


def is_uneven(table: TableFacts) -> bool:
    return table["chance"] - 1 / table["tested"] >= LEAST_CHANGE


def of_shares(params: AdversarialSettings, table: TableFacts, datasets: Datasets) -> list[Message]:
    """The sentences without which a headline's accuracies would mislead."""
    said = changed_shares(datasets, params.dataset, params.train_source, params.test_source)
    return said + [COMMONEST(chance=table["chance"])] * is_uneven(table)


def remarks(
    params: AdversarialSettings, arms: Sequence[Defence], table: TableFacts | None
) -> Findings:
    if table and arms and is_uneven(table):
        for arm in filter(None, (find(arms, "standard"), best(arms, ROBUST))):
            scores = arm.means(clean=ID_BALANCED, robust=ROBUST_BALANCED, ood=OOD_BALANCED)
            yield BALANCED(method=arm, test=names_of_tests(params)[1], **scores)
    if table and table["cut"]:
        yield CUT(length=table["length"], share=table["cut"])
