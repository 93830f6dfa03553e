"""Digits as cards."""

from collections.abc import Iterable

from ...i18n import _
from ...labkit.cards import Card, Gallery, Pixels
from ...labkit.trial import Json
from .trial import SHADES


def pixels(picture: Json) -> Pixels:
    label = _("An image of the digit {digit}").format(digit=picture["truth"])
    return Pixels([shade / SHADES for shade in picture["shades"]], label)


def labelled(picture: Json) -> Card:
    if picture["given"] == picture["truth"]:
        return Card([pixels(picture)], _("Labelled {given}").format(**picture))
    title, caption = _("Labelled {given}"), _("It is really {truth}.")
    return Card([pixels(picture)], title.format(**picture), caption.format(**picture), "bad")


def training_and_test(details: Json) -> list[Gallery]:
    return [
        Gallery(_("Training images"), [labelled(picture) for picture in details["train"]]),
        Gallery(
            _("Test images"),
            [labelled(picture) for picture in details["test"]],
            _("Every network is tested on 800 images that were drawn separately."),
        ),
    ]


def filled(galleries: Iterable[Gallery]) -> list[Gallery]:
    return [gallery for gallery in galleries if gallery.cards]
