"""Draw a digit, and see what a trained network makes of it."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...data.content import Content
from ...data.digit_images import CLASSES, PIXELS, glyphs
from ...i18n import N_, _
from ...labkit.cards import Bars, Card, Gallery
from ...labkit.experiment import ProbeForm, Result
from ...labkit.fields import Settings, setting
from ...labkit.trial import Json, Row, Weights
from ...ml.losses import softmax
from ...ml.network import Network, forward
from .evidence import scored
from .trial import SHADES, DigitInputs, widths


class Drawing(Settings):
    pixels: list[Annotated[float, Field(ge=0, le=1)]] = setting(
        glyphs()[3].tolist(),
        N_("Your digit"),
        N_("From a script: 64 numbers, row by row, from 0 (blank) to 1 (ink)."),
        widget="pixels",
        min_length=PIXELS,
        max_length=PIXELS,
    )


def ask(inputs: DigitInputs, content: Content | None, weights: Weights, drawing: Drawing) -> Json:
    net = Network.of(widths(inputs.hidden), weights["theta"])
    p = softmax(forward(net, np.array([drawing.pixels]))[-1])[0]
    return {"prediction": int(p.argmax()), "probabilities": p.round(6).tolist()}


def show(answer: Json) -> list[Gallery]:
    digit, p = answer["prediction"], answer["probabilities"]
    bars = Bars([str(name) for name in range(CLASSES)], p, _("Probability of each digit"))
    title = _("Reads it as {digit}, {p:.0%} sure").format(digit=digit, p=p[digit])
    return [Gallery(_("The network's answer"), [Card([bars], title)])]


def bench(
    result: Result[Any], name: Callable[[Row], str], first: Sequence[Row]
) -> ProbeForm | None:
    """Offer each configuration's earliest repeat under its `name`, and ask `first` at once."""
    index: dict[str, int] = {}
    for row in scored(result.rows):
        index.setdefault(name(row), result.rows.index(row))
    if not index:
        return None
    return ProbeForm(
        _("Draw a digit"),
        _(
            "This test image shows the digit {truth}. Change a pixel, or clear the grid and draw "
            "your own. Notice how sure a network can be about something that is no digit."
        ).format(**result.details["drawing"]),
        {row: label for label, row in index.items()},
        list(dict.fromkeys(index[name(row)] for row in first)),
        {"pixels": [shade / SHADES for shade in result.details["drawing"]["shades"]]},
    )
