"""The lines of NumPy in docs/explore/take-away.md, applied to a ``weights.npz``."""

import re
from pathlib import Path

import numpy as np

_PAGE = (Path(__file__).parents[2] / "docs/explore/take-away.md").read_text(encoding="utf-8")
_NAMES = {"np": np}
exec(re.search(r"(?ms)^def logits.*?\n\n", _PAGE)[0], _NAMES)


def reproduces(file, test, accuracy):
    """Rounding decides a tie, so the examples that have one may count as right or as wrong."""
    z = _NAMES["logits"](file, test)
    is_best = z >= z.max(axis=1, keepdims=True) - 1e-4
    could_be_right = (is_best & (file["classes"] == file[f"{test}.y"][:, None])).any(axis=1)
    tied = is_best.sum(axis=1) > 1
    least, most = (could_be_right & ~tied).sum(), could_be_right.sum()
    return not tied.all() and least <= round(accuracy * len(z)) <= most
