"""A worker's part in an exercise. It reads arrays, and never runs what a visitor wrote."""

from collections.abc import Callable, Mapping
from typing import Any

import safetensors.numpy

from ...data.content import Content
from ...harness.files import HandIn, Materials
from ...harness.slips import Slip, speaking
from ...kit.entries import Scores
from ...kit.trial import Inputs, Weights


def _loaded(weights: bytes) -> Weights:
    return safetensors.numpy.load(weights) if weights else {}


def make_materials(
    content: Content | None,
    materials: Callable[[Any, Content | None, Weights], Materials],
    inputs: Inputs,
    weights: bytes,
) -> bytes:
    return materials(inputs, content, _loaded(weights)).packed()


def judge_hand_in(
    content: Content | None,
    judge: Callable[[Any, Content | None, Weights, HandIn], Scores],
    inputs: Inputs,
    weights: bytes,
    data: bytes,
    words: Mapping[str, str],
) -> Scores | Slip:
    """A refusal is returned, since whatever a worker raises counts as the server's own failure."""
    with speaking(words):
        try:
            return judge(inputs, content, _loaded(weights), HandIn(data))
        except Slip as slip:
            return Slip(str(slip))
