"""Which models learnt the task. A constant answer withstands any attack, and must never win."""

from collections.abc import Sequence

from ...i18n import Message
from ...kit.claims import note, qualified
from ...kit.class_shares import ID_BALANCED
from ...kit.series import highest
from .analysis import CLEAN, Defence, rivals, without_twins
from .evaluation import TableFacts
from .settings import AdversarialSettings
from .table_findings import is_uneven
from .tasks import task_of

# A model has collapsed if its clean accuracy is this close to guessing, or if it keeps less than
# this share of what the best model gains over guessing.
GUESSING_MARGIN, COLLAPSED_SHARE = 0.1, 1 / 3

GUESSING = note(
    "adversarial.guessing",
    "Even on clean examples, {methods} did little better than guessing. The radius may be too "
    "large, the learning rate unsuitable, or the updates or good labels too few.",
)
COLLAPSED = note(
    "adversarial.collapsed",
    "{methods} collapsed: clean accuracy is no more than {clean:.0%}, where guessing scores "
    "{chance:.0%} and {method} {best:.0%}. A collapsed model is left out of the comparisons.",
)
COLLAPSED_BALANCED = note(
    "adversarial.collapsed-balanced",
    "{methods} collapsed: balanced accuracy is no more than {clean:.0%}, where guessing scores "
    "{chance:.0%} and {method} {best:.0%}. A collapsed model is left out of the comparisons.",
)
RESCUE = note("adversarial.rescue", "A smaller ε, a wider network or a longer warm-up may save it.")
WITH_VARIANT = note("adversarial.with-variant", "{method} with {variant}")


def sorted_out(
    params: AdversarialSettings, every: Sequence[Defence], table: TableFacts | None
) -> tuple[list[Defence], list[Message]]:
    """The arms that did not collapse, and the sentence that names any others.

    Where one class is far the commonest, even a good model barely beats always giving that answer.
    Balanced accuracy still tells the two apart.
    """
    if not every:
        return [], []
    column, say = CLEAN, COLLAPSED
    chance = table["chance"] if table else 1 / task_of(params.dataset).sizes(params.hidden)[-1]
    if table and is_uneven(table):
        column, say, chance = ID_BALANCED, COLLAPSED_BALANCED, 1 / table["tested"]
    top = highest(every, column)
    floor = chance + max(GUESSING_MARGIN, COLLAPSED_SHARE * (top.mean(column) - chance))
    if not (learnt := [arm for arm in every if arm.mean(column) >= floor]):
        return [], [GUESSING(methods=without_twins(every))]
    if not (lost := [arm for arm in every if arm not in learnt]):
        return learnt, []
    names = [WITH_VARIANT(method=a, variant=a.variant_term) if a.variant else a for a in lost]
    scores = {"clean": highest(lost, column).mean(column), "best": top.mean(column)}
    said = say(methods=names, method=top, chance=chance, **scores)
    return learnt, [qualified(said, RESCUE()) if params.epsilon and rivals(lost) else said]
