"""Digits as cards."""

from dataclasses import replace

from ...i18n import _
from ...kit.cards import Card, Gallery, Pixels, nonempty
from ...kit.methods import AUGMENTATIONS, CLEANERS
from .analysis import (
    AugmentationResult,
    Details,
    LabelNoiseResult,
    PreprocessingResult,
    SampleSizeResult,
)
from .methods import NAMES
from .trial import SHADES, Picture


def _pixels(picture: Picture) -> Pixels:
    label = _("An image of the digit {digit}").format(digit=picture["truth"])
    return Pixels([shade / SHADES for shade in picture["shades"]], label)


def _wrong(picture: Picture, title: str) -> Card:
    truth = _("It is really {truth}.").format(**picture)
    return Card([_pixels(picture)], title.format(**picture), truth, "bad")


def _labelled(picture: Picture) -> Card:
    if picture["given"] != picture["truth"]:
        return _wrong(picture, _("Labelled {given}"))
    return Card([_pixels(picture)], _("Labelled {given}").format(**picture))


def _training_and_test(details: Details) -> list[Gallery]:
    return [
        Gallery(_("Training images"), [_labelled(picture) for picture in details["train"]]),
        Gallery(
            _("Test images"),
            [_labelled(picture) for picture in details["test"]],
            _("Every network is tested on 800 images that were drawn separately."),
        ),
    ]


def sample_size_examples(result: SampleSizeResult) -> list[Gallery]:
    mistakes = [_wrong(one, _("Read as {predicted}")) for one in result.details.get("mistakes", [])]
    missed = Gallery(_("Mistakes made with the most images"), mistakes)
    return nonempty(*_training_and_test(result.details), missed)


def augmentation_examples(result: AugmentationResult) -> list[Gallery]:
    original = Card([_pixels(result.details["train"][0])], _("Original"))
    made = [
        Gallery(
            _("Copies made with shift {shift} and flips {flips}").format(**group),
            [original]
            + [
                Card([_pixels(picture)], _("Copy {number}").format(number=number))
                for number, picture in enumerate(group["pictures"], 1)
            ],
        )
        for group in result.details["made"]
    ]
    own = [
        Gallery(
            _("Images made by “{method}”").format(method=_(AUGMENTATIONS[id].label)),
            [_labelled(picture) for picture in pictures],
        )
        for id, pictures in result.details.get("own", {}).items()
    ]
    return nonempty(*own, *made, *_training_and_test(result.details))


def _flagged(picture: Picture) -> Card:
    caught = picture["given"] != picture["truth"]
    right, alarm = _("Judged {predicted}. Really {truth}."), _("Judged {predicted}. False alarm.")
    caption = right if caught else alarm
    title = _("Labelled {given}").format(**picture)
    return Card([_pixels(picture)], title, caption.format(**picture), "good" if caught else "bad")


def label_noise_examples(result: LabelNoiseResult) -> list[Gallery]:
    dropped = {
        _("Images that “{method}” dropped").format(method=_(CLEANERS[id].label)): pictures
        for id, pictures in result.details.get("own", {}).items()
    }
    dropped[_("Images that cleaning dropped")] = result.details.get("flagged", [])
    note = _("The first few on the noisiest labels. You see the true digit; the judges never do.")
    flagged = [Gallery(title, [*map(_flagged, some)], note) for title, some in dropped.items()]
    return nonempty(*flagged, *_training_and_test(result.details))


def processed_pixels(values: list[float], label: str) -> Pixels:
    """Standardised pixels have a sign and no bound, so the strongest is drawn at full strength."""
    strongest = max(1, *map(abs, values))
    return Pixels([round(v / strongest, 2) for v in values], label, signed=min(values) < 0)


def preprocessing_examples(result: PreprocessingResult) -> list[Gallery]:
    processed, tests = result.details["processed"], result.details["test"][:4]
    pairs = [
        Gallery(
            _("{method}: before and after").format(method=_(name)),
            [
                Card([replace(_pixels(one), label=_("Before")), processed_pixels(new, _("After"))])
                for one, new in zip(tests, processed[id], strict=False)
            ],
            _("Blue is above zero, and orange below.") if min(processed[id][0]) < 0 else None,
        )
        for id, name in NAMES.items()
        if id in processed and id != "none"
    ]
    return nonempty(*pairs, *_training_and_test(result.details))
