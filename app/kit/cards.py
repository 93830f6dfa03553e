"""Examples of data and answers to probes, as blocks that one script can draw for every lab.

All text here is already translated, and is drawn as text, never as markup.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from .charts import style

Tone = Literal["good", "bad"]


@dataclass(frozen=True)
class Span:
    """A piece of text; it carries its own spaces. `weight` (-1 to 1) tints it by sign and size.

    A tap shows its `hint`. A tap on an "offer" adds the word to the text that a probe asks about.
    """

    text: str
    mark: Literal["signal", "shortcut", "unseen", "offer"] | None = None
    weight: float | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Swatch:
    """A colour, and what it stands for."""

    name: str
    colour: str


@dataclass(frozen=True)
class Text:
    """`key` says what the tint of a positive weight means, and then that of a negative one."""

    spans: list[Span]
    label: str | None = None
    key: list[Swatch] = field(default_factory=list)
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Pixels:
    """An 8x8 image, row by row: 0 to 1, or -1 to 1 if `signed`. `label` describes it."""

    values: list[float]
    label: str
    signed: bool = False
    kind: Literal["pixels"] = "pixels"


@dataclass(frozen=True)
class Shape:
    """`x`, `y` and `radius` are shares of the scene's side, from its top left corner."""

    form: Literal["circle", "square", "triangle"]
    colour: str
    x: float
    y: float
    radius: float
    hollow: bool = False


@dataclass(frozen=True)
class Scene:
    shapes: list[Shape]
    label: str
    kind: Literal["scene"] = "scene"


@dataclass(frozen=True)
class Bars:
    """Probabilities. `truth` is the index of the right answer, where one is known."""

    names: list[str]
    values: list[float]
    label: str | None = None
    truth: int | None = None
    colours: list[str] = field(default_factory=list)
    kind: Literal["bars"] = "bars"


@dataclass(frozen=True)
class Sum:
    """Signed parts, and last their total. `key` names the positive side, then the negative."""

    names: list[str]
    values: list[float]
    label: str
    key: list[Swatch]
    kind: Literal["sum"] = "sum"


Block = Text | Pixels | Scene | Bars | Sum


@dataclass(frozen=True)
class Card:
    blocks: list[Block]
    title: str | None = None
    caption: str | None = None
    tone: Tone | None = None


@dataclass(frozen=True)
class Gallery:
    title: str
    cards: list[Card]
    note: str | None = None


def class_colours(count: int) -> list[str]:
    """One colour for each class of text. Of two, the bad is orange and the good is blue."""
    return [style(index).colour for index in (1, 0, *range(2, count))]


def sentence(spans: Iterable[Span], label: str | None = None, key: Iterable[Swatch] = ()) -> Text:
    """A text without the empty spans that splitting it may have left."""
    return Text([span for span in spans if span.text], label, list(key))


def nonempty(*galleries: Gallery) -> list[Gallery]:
    return [gallery for gallery in galleries if gallery.cards]
