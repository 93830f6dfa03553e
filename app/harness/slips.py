"""Saying what is wrong with a method, at its own line and in its author's language.

The catalogue `harness.po` translates this package. Whoever calls it brings that as a dict.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import unwrap
from typing import Any, NoReturn

import numpy as np

Function = Callable[..., Any]

_words: ContextVar[Mapping[str, str] | None] = ContextVar("words", default=None)


class Slip(Exception):
    """What a method did wrong, as a sentence that lacks only its subject: "must return …"."""


@contextmanager
def speaking(words: Mapping[str, str]) -> Iterator[None]:
    token = _words.set(words)
    try:
        yield
    finally:
        _words.reset(token)


def _(text: str) -> str:
    return (_words.get() or {}).get(text, text)


def blame(function: Function, problem: str, error: type[Exception]) -> NoReturn:
    """Raise an `error` whose traceback ends at the function's first line."""
    inner = unwrap(getattr(function, "func", function))
    if (code := getattr(inner, "__code__", None)) is None:
        raise error(f"{inner!r} {problem}") from None
    # The function has returned, so a frame with its file, line and name stands in for its own.
    frame = compile("raise error from None", code.co_filename, "exec")
    frame = frame.replace(co_firstlineno=code.co_firstlineno, co_name=code.co_name)
    exec(frame, {"error": error(f"{code.co_name} {problem}")})
    raise AssertionError


@contextmanager
def blaming(function: Function, error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except Slip as slip:
        blame(function, str(slip), error)


def described(value: Any) -> str:
    if value is None:
        return _("nothing (is a `return` missing?)")
    if isinstance(value, np.ndarray):
        array = _("an array of {type} with the shape {shape}")
        return array.format(type=value.dtype, shape=value.shape)
    return _("a {type}").format(type=type(value).__name__)
