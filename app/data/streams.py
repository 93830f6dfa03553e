"""Random streams that depend on what they are for, never on order, worker or ``hash()``."""

import hashlib
import json

import numpy as np


def stream(seed: int, repeat: int, *purpose: str | int | float) -> np.random.Generator:
    """Returns a separate generator for each combination of seed, repeat and purpose.

    Draw a table in one call, rows first, so that its first n rows do not depend on its length.
    """
    digest = hashlib.sha256(json.dumps([seed, repeat, *purpose]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
