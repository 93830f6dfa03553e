"""Where a compiled twin may stand in for a function. A first reading can skip this file.

`@primitive` changes no mathematics. While a back end has put a twin of the function in `TWINS`, the
twin is asked first. It answers `NotImplemented` for arguments that it was not compiled for.
"""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from inspect import getsource
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Function = Callable[..., Any]
TWINS: ContextVar[Mapping[Function, Function] | None] = ContextVar("twins", default=None)


def primitive(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def either(*args: P.args, **kwargs: P.kwargs) -> T:
        if (twins := TWINS.get()) is not None:
            result: T = twins[either](*args, **kwargs)
            if result is not NotImplemented:
                return result
        return function(*args, **kwargs)

    return either


def source_of(code: Any) -> str:
    """A function's or a class's text as a page shows it, without the marks."""
    return re.sub(r"(?m)^ *@primitive\n", "", getsource(code))
