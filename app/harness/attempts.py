"""What running a method gives: the arrays to hand in, advice, and pictures of what it made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ml.arrays import Array
from ..ml.train import M, TrainingState
from .files import Arrays
from .slips import Slip, _

Picture = dict[str, Any]
Progress = Callable[[int, int], object]  # It gets the steps that are done, and their total.

SHOWN, PIXELS, REPORTS = 12, 64, 25


@dataclass(frozen=True)
class Attempt:
    """warnings: likely mistakes, which do not stop it from being handed in."""

    arrays: Arrays
    warnings: Sequence[str]
    pictures: Sequence[Picture]


def digits(
    title: str, images: Array, captions: Sequence[str], marked: Sequence[bool] = ()
) -> list[Picture]:
    """The first few images as one picture, or no picture if they are no 8×8 images."""
    if images.shape[1:] != (PIXELS,) or not len(images):
        return []
    shades = np.nan_to_num(images[:SHOWN]).clip(0, 1).astype(float).round(3).tolist()
    drawn = [
        {"pixels": pixels, "caption": caption, "marked": bool(mark)}
        for pixels, caption, mark in zip(shades, captions, marked or [False] * SHOWN, strict=False)
    ]
    return [{"type": "digits", "title": title, "images": drawn}]


def curve(title: str, x_label: str, y_label: str, points: dict[float, float]) -> Picture:
    known = {x: round(y, 4) for x, y in points.items() if np.isfinite(y)}
    labels = {"title": title, "x_label": x_label, "y_label": y_label}
    return {"type": "curve", **labels, "x": list(known), "y": list(known.values())}


def watched(
    states: Iterator[TrainingState[M]], steps: int, progress: Progress
) -> Iterator[TrainingState[M]]:
    """Train to the end, and yield a few of the states: among them the first and the last."""
    reported = {steps * i // REPORTS for i in range(REPORTS + 1)}
    for state in states:
        if state.step in reported:
            if not np.isfinite(state.model.theta).all():
                problem = _(
                    "gave a gradient that holds NaN or infinity, within {step} steps. Look for a "
                    "division by 0, or the logarithm of 0."
                )
                raise Slip(problem.format(step=state.step))
            progress(state.step, steps)
            yield state
