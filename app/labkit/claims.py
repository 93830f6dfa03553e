"""The sentences that findings are made of, and what each one claims."""

from typing import Any

from ..i18n import N_, term
from .series import Series

_GAINS = {1: N_("a clear gain"), 0: N_("no clear difference"), -1: N_("a clear loss")}


def versus(ours: Series, theirs: Series, column: str) -> dict[str, Any]:
    """The arguments of a sentence that gives two means and a verdict on their difference."""
    verdict = term(_GAINS[ours.beats(theirs, column)])
    return {"ours": ours.mean(column), "theirs": theirs.mean(column), "verdict": verdict}
