"""Draw a digit, and see what a trained network makes of it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...data.content import Content
from ...data.synthetic.digit_images import CLASSES, PIXELS, glyphs
from ...i18n import N_, _
from ...kit.cards import Bars, Block, Card, Gallery
from ...kit.fields import Settings, setting
from ...kit.parts import ProbeForm, Result
from ...kit.series import Series
from ...kit.trial import Json, Weights, rounded
from ...ml.losses import softmax
from ...ml.network import Network, forward
from .analysis import (
    AugmentationResult,
    LabelNoiseResult,
    PreprocessingResult,
    SampleSizeResult,
    all_arms,
    by_recipe,
    by_remedy,
    extreme_sizes,
    first_and_best,
    remedy_name,
    transform_name,
    unaugmented,
    with_and_without_copies,
)
from .drawings import like_handwriting
from .examples import processed_pixels
from .tasks import DigitInputs, preprocessing, training_set
from .trial import SHADES, widths


class Drawing(Settings):
    pixels: list[Annotated[float, Field(ge=0, le=1)]] = setting(
        glyphs()[3].tolist(),
        N_("Your digit"),
        N_("From a script: 64 numbers, row by row, from 0 (blank) to 1 (ink)."),
        widget="pixels",
        min_length=PIXELS,
        max_length=PIXELS,
    )
    like_data: bool = setting(
        False,
        N_("Make it like the data"),
        N_("Handwritten digits are centred, full height and thick. Grey images stay as they are."),
    )


class PreprocessedDrawing(Drawing):
    preprocess: bool = setting(
        True,
        N_("Preprocess it"),
        N_("Turn this off to make the classic mistake: the network then gets the raw pixels."),
    )


def ask(inputs: DigitInputs, content: Content | None, weights: Weights, drawing: Drawing) -> Json:
    if not any(drawing.pixels):
        return {"prediction": None, "probabilities": None}
    net = Network.of(widths(inputs.hidden), weights["theta"])
    image, both = np.array(drawing.pixels), {}
    if drawing.like_data and set(drawing.pixels) == {0, 1}:
        image = like_handwriting(image)
        both = {"drawn": drawing.pixels, "read": image.tolist()}
    if isinstance(drawing, PreprocessedDrawing) and drawing.preprocess and inputs.method != "none":
        image = preprocessing(inputs, training_set(inputs))(image[None])[0]
        both = {"drawn": drawing.pixels, "read": rounded(image)}
    p = softmax(forward(net, image[None])[-1])[0]
    return {"prediction": int(p.argmax()), "probabilities": p.round(6).tolist(), **both}


def show(answer: Json) -> list[Gallery]:
    digit, p = answer["prediction"], answer["probabilities"]
    if digit is None:
        empty = Card([], _("No answer"), _("The grid is empty. Draw a digit to get an answer."))
        return [Gallery("", [empty])]
    pictures = {"drawn": _("You drew"), "read": _("It reads")}
    blocks: list[Block] = [
        processed_pixels(answer[k], name) for k, name in pictures.items() if k in answer
    ]
    blocks.append(Bars([str(name) for name in range(CLASSES)], p, _("Probability of each digit")))
    title = _("Reads it as {digit}, {p:.0%} sure").format(digit=digit, p=p[digit])
    return [Gallery("", [Card(blocks, title)])]


def _form(
    result: Result[Any, Any], named: Mapping[str, Series], first: Iterable[Series]
) -> ProbeForm | None:
    """Offer the earliest network of each named series, and ask those of `first` at once."""
    if not any(named.values()):
        return None
    example = result.details["drawing"]
    switch = {"like_data": True} if result.params.dataset == "handwritten" else {}
    return ProbeForm(
        _("Draw a digit"),
        _(
            "Change the picture, or clear the grid and draw your own. Notice how sure a network "
            "can be about something that is no digit."
        ),
        {one.index: name for name, one in named.items() if one},
        [one.index for one in first if one],
        {"pixels": [shade / SHADES for shade in example["shades"]], **switch},
        example=_("The example is a test image of the digit {truth}.").format(**example),
    )


def sample_size_form(result: SampleSizeResult) -> ProbeForm | None:
    sizes = Series.of(result.rows).by("n_train").values()
    named = {_("Training set of {n_train}").format(**one.first): one for one in sizes}
    return _form(result, named, extreme_sizes(result.rows).values())


def augmentation_form(result: AugmentationResult) -> ProbeForm | None:
    named = {_("No augmentation"): unaugmented(result.rows)}
    name = _("{transform}, copies {copies}")
    for recipe, one in by_recipe(result.rows).items():
        named[name.format(transform=transform_name(recipe.transform), copies=recipe.copies)] = one
    return _form(result, named, with_and_without_copies(result.rows))


def label_noise_form(result: LabelNoiseResult) -> ProbeForm | None:
    scored, name = Series.of(result.rows), _("{name}, {percent:g}% redrawn")
    named = {
        name.format(name=remedy_name(remedy), percent=100 * rate): one
        for rate, series in scored.by("rate").items()
        for remedy, one in by_remedy(result.params, series).items()
        if one
    }
    noisiest = by_remedy(result.params, scored.where(rate=result.details.get("rate")))
    return _form(result, named, noisiest.values())


def preprocessing_form(result: PreprocessingResult) -> ProbeForm | None:
    named = {arm.name: arm for arm in all_arms(result.rows)}
    form = _form(result, named, first_and_best(result.rows))
    return form and replace(form, input=form.input | {"preprocess": True})
