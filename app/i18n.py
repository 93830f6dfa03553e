"""Translation, and sentences that are stored now and read later in any language.

Placeholders are ``{name}`` with Python's format specs, such as ``{accuracy:.0%}``.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, cast

from typing_extensions import TypedDict

LANGUAGES = {"en": "English", "zh": "简体中文"}

_language: ContextVar[str] = ContextVar("language", default="en")
PHRASES: dict[str, str] = {}
# A sentence with this code brings its own text, as its argument "template".
OWN_SENTENCE = "own"
_further: dict[str, list[dict[str, str]]] = {}


def language() -> str:
    return _language.get()


@contextmanager
def use_language(code: str) -> Iterator[None]:
    token = _language.set(code)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def catalogues(code: str) -> dict[str, dict[str, str]]:
    """Each ``locale/<code>/<area>.po`` and each lab's ``<code>.po``. Nothing needs compiling."""
    if code == "en":
        return {}
    package = Path(__file__).parent
    paths = {path.stem: path for path in package.glob(f"locale/{code}/*.po")}
    paths |= {path.parent.name: path for path in package.glob(f"labs/*/{code}.po")}
    return {area: _read(path.read_bytes()) for area, path in paths.items()}


def _read(catalogue: bytes) -> dict[str, str]:
    from babel.messages.pofile import read_po

    entries = read_po(io.BytesIO(catalogue), abort_invalid=True)
    return {str(entry.id): str(entry.string) for entry in entries if entry.id and entry.string}


def set_further_catalogues(code: str, further: Iterable[bytes]) -> None:
    """Take the plug-ins' ``.po`` files. They cannot change a built-in translation."""
    _further[code] = [_read(catalogue) for catalogue in further]
    _translations.cache_clear()


@cache
def _translations(code: str) -> dict[str, str]:
    areas = [*_further.get(code, ()), *catalogues(code).values()]
    return {text: to for area in areas for text, to in area.items()}


def _(text: str) -> str:
    """Translate into the language of the current request."""
    return _translations(language()).get(text, text)


def N_(text: str) -> str:
    """Mark text for the catalogue where it is declared; ``_`` translates it where it is shown."""
    return text


class Message(TypedDict):
    """A sentence as it is stored. Each of `args` is a number, an `Argument` or a list of them."""

    code: str
    args: dict[str, Any]


# Words within a stored sentence: a user's own text, a `term`, or another stored sentence.
Argument = str | dict[str, str] | Message


def phrase(code: str, text: str) -> Callable[..., Message]:
    """Declare a storable sentence. Stored runs hold the code, so a code is never withdrawn."""
    if PHRASES.setdefault(code, text) != text:
        raise ValueError(f"The phrase code {code} is declared twice.")
    return lambda **args: Message(code=code, args=args)


def term(text: str) -> dict[str, str]:
    """An argument that is itself translated, such as a method's ``N_``-marked name."""
    return {"term": text}


def listed(items: list[str]) -> str:
    """Join as "a, b and c"."""
    from babel.lists import format_list

    return format_list(items, locale={"en": "en_GB"}.get(language(), language()))


class Rounded(float):
    """A number whose halves round up when it is written, as they do in the charts and the table.

    Python would round them to even, and a headline would say 36% over a chart's 37%.
    """

    def __format__(self, spec: str) -> str:
        shown = 100 * self if spec.endswith("%") else self
        may_be_half = spec.endswith(("%", "f")) and (8 * shown).is_integer()
        return format(self * (1 + 1e-12) if may_be_half else float(self), spec)


def _argument(value: Any) -> Any:
    if isinstance(value, list):
        return listed([str(_argument(item)) for item in value])
    if isinstance(value, dict):
        return _(value["term"]) if "term" in value else say(cast(Message, value))
    return Rounded(value) if isinstance(value, float) else value


def worded(argument: Argument) -> str:
    """An argument by itself, in the language of the current request."""
    return str(_argument(argument))


def template_of(message: Message) -> str:
    """The sentence with its arguments still to be filled in."""
    if message["code"] == OWN_SENTENCE:
        return str(_argument(message["args"]["template"]))
    return PHRASES[message["code"]]


def say(message: Message) -> str:
    """The sentence in the reader's language, followed by any sentences in its argument "also"."""
    arguments = {
        name: _argument(value) for name, value in message["args"].items() if name != "also"
    }
    sentences = [
        _(template_of(message)).format(**arguments),
        *map(say, message["args"].get("also", ())),
    ]
    return ("" if language() == "zh" else " ").join(sentences)
