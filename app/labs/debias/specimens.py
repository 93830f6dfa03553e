"""Single examples as plain JSON, for the page and for the probe."""

import numpy as np

from ...data.shortcuts import Examples, prior
from ...labkit.trial import Json
from .tasks import Data


def ranks_by_frequency(data: Data) -> list[int]:
    """The rank of a question's usual answer in training, then its second, then its rare one."""
    shares = np.round(prior(data.bias_strength), 9)
    return sorted(range(3), key=lambda rank: -shares[rank])


def specimen(data: Data, rows: Examples, index: int) -> Json:
    """`points_to` is the answer that the shortcut names, and `encoding` what a model gets."""
    key = int(rows.keys[index])
    return {
        "task": data.task,
        "facts": rows.facts[index].tolist(),
        "key": key,
        "flag": None if rows.flags is None else bool(rows.flags[index]),
        "answer": int(rows.y[index]),
        "points_to": (ranks_by_frequency(data)[0] + key) % 3 if data.task == "vqa" else key,
        "encoding": rows.one(index).x[0].astype(float).round(2).tolist(),
    }
