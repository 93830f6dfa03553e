"""The formulas and images in a lesson's texts, and the places where only plain words can stand."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ....i18n import _
from ..formulas import FORMULA
from ..images import Album
from ..lesson import Markup
from ..markdown import FORMULAS, PLACEHOLDER, TODAY, parts, typeset
from ..mistakes import Mistake
from .outline import Line


def read_markup(texts: Iterable[Line], album: Album) -> Markup:
    images = {}
    for text in texts:
        for token, offset in parts(text.text):
            address = str(token.attrs.get("src", ""))
            if token.type == "image" and not re.match(r"(https?:)?//", address, re.IGNORECASE):
                images[address] = album.image(address, text.number + offset)
            elif token.type in FORMULAS:
                try:
                    typeset(token)
                except ValueError as error:
                    raise Mistake(text.number + offset, str(error)) from None
    return replace(TODAY, images=images)


def check_plain(line: Line) -> None:
    if found := PLACEHOLDER.search(line.text) or FORMULA.search(line.text):
        reason = _("A title or a label is plain text, so “{words}” would be shown as it is typed.")
        raise Mistake(line.number, reason.format(words=found[0][:80]))
