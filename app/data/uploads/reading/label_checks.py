"""Signs that a column of labels does not hold what the lab takes it to hold."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import permutations

from ....i18n import Message, phrase
from ...duplicates import folded
from ...tables import MIN_SOURCE_TEXTS
from .cells import excerpt

# A class is absent from a source if less than this share of the source's texts have it.
ABSENT_SHARE = 0.01
# Two sources hardly overlap if this share of one's texts have classes that the other lacks.
UNSHARED_SHARE = 0.4
NAMED_CLASSES = 6

_LIST_MARKS = re.compile(r"""[;,|、，；\[\]{}'"]""")
_JOINING_MARKS = re.compile(r"[/+&\s]|\band\b")

SEVERAL_LABELS = phrase(
    "upload.several_labels",
    "Cells of the column “{column}” seem to hold several labels, such as “{example}”. Each "
    "combination counts as a class of its own. Give each text one label.",
)
CLASSES_DIFFER = phrase(
    "upload.classes_differ",
    "The classes of the sources hardly overlap: “{source}” has {classes}, but “{other}” has "
    "{other_classes}. A model cannot predict a class that it never saw. If they mean the same, "
    "write them the same way.",
)


def several_labels(labels: Collection[str], column: str) -> Message | None:
    """Warns if a label is a list of parts that other labels have too."""
    parts = {label: _parts(label, _LIST_MARKS) for label in labels}
    uses = Counter(part for found in parts.values() for part in found)
    for label, listed in parts.items():
        # A space or a slash may be part of one name, as in "very good" and "Sci/Tech".
        joined = _parts(label, _JOINING_MARKS)
        if (len(listed) > 1 and any(uses[part] > 1 for part in listed)) or (
            len(joined) > 1 and all(uses[part] for part in joined)
        ):
            return SEVERAL_LABELS(column=column, example=excerpt(label))
    return None


def _parts(label: str, marks: re.Pattern[str]) -> set[str]:
    return set(map(folded, marks.split(label))) - {""}


def classes_differ(counts: Mapping[str, Mapping[str, int]]) -> Message | None:
    """Warns of the two sources that share the least. `counts` is by source and then by class."""
    totals = {source: sum(by_class.values()) for source, by_class in counts.items()}
    present = {
        source: [name for name, count in counts[source].items() if count >= ABSENT_SHARE * total]
        for source, total in totals.items()
        if total >= MIN_SOURCE_TEXTS
    }

    def unshared(pair: tuple[str, str]) -> float:
        source, other = pair
        return sum(n for c, n in counts[other].items() if c not in present[source]) / totals[other]

    worst = max(permutations(present, 2), key=unshared, default=None)
    if worst is None or unshared(worst) < UNSHARED_SHARE:
        return None
    source, other = worst
    return CLASSES_DIFFER(
        source=excerpt(source),
        classes=_class_list(present[source], present[other]),
        other=excerpt(other),
        other_classes=_class_list(present[other], present[source]),
    )


def _class_list(classes: list[str], shared: list[str]) -> str:
    """The classes that are not shared come first, because a long list is cut."""
    ordered = sorted(classes, key=shared.__contains__)
    more = ", …" if len(ordered) > NAMED_CLASSES else ""
    return ", ".join(f"“{excerpt(name)}”" for name in ordered[:NAMED_CLASSES]) + more
