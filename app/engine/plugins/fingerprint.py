"""A hash of the code and data that a plug-in's function can reach, and of nothing else.

Editing the function, a helper or a constant changes it. Rewording a caption, or moving a line,
does not.
"""

import hashlib
import pickle
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from pydantic import BaseModel

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range)


def fingerprint(*roots: Any, package: str, sources: Mapping[str, bytes]) -> str:
    """`package` holds the plug-in's code, and `sources` has each of its files by its path."""
    digest = hashlib.sha256()
    for part in _Walk(package, sources).parts(roots):
        digest.update(part + b"\0")
    return digest.hexdigest()[:12]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


class _Walk:
    def __init__(self, package: str, sources: Mapping[str, bytes]) -> None:
        self._package, self._sources = package, sources
        self._seen: dict[int, Any] = {}

    def _is_ours(self, module: str | None) -> bool:
        return f"{module}.".startswith(f"{self._package}.")

    def parts(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, str | PurePath) and (data := self._file(value)) is not None:
            yield data  # A file beside the code counts by what it holds, wherever the folder is.
        elif isinstance(value, _PLAIN):
            yield repr(value).encode()
        elif isinstance(value, list | tuple | dict):
            yield f"{type(value).__name__} {len(value)}".encode()
            if self._is_new(value) or isinstance(value, tuple):
                for item in value.items() if isinstance(value, dict) else value:
                    yield from self.parts(item)
        elif isinstance(value, set | frozenset):  # Their order differs between processes.
            yield from sorted(b"".join(self.parts(item)) for item in value)
        elif isinstance(value, CodeType):
            yield from self.parts((value.co_code, value.co_names, value.co_varnames))
            yield from self.parts(value.co_consts)
        elif isinstance(value, ModuleType):
            version = vars(value).get("__version__", "")
            yield f"{value.__name__} {version}".encode()
        elif self._is_new(value):
            yield from self._object(value)
        else:
            yield f"again {list(self._seen).index(id(value))}".encode()

    def _file(self, path: str | PurePath) -> bytes | None:
        name = PurePath(path).name
        found = [data for one, data in self._sources.items() if one.rpartition("/")[2] == name]
        return b"\0".join(found) if found else None

    def _is_new(self, value: Any) -> bool:
        new = id(value) not in self._seen
        self._seen[id(value)] = value  # Holding it keeps its id from being used again.
        return new

    def _object(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, partial):
            yield from self.parts((value.func, value.args, value.keywords))
        elif isinstance(value, MethodType):
            yield from self.parts((value.__func__, value.__self__))
        elif isinstance(value, property):
            yield from self.parts(value.fget)
        elif isinstance(value, FunctionType) and self._is_ours(value.__globals__["__name__"]):
            yield from self._function(value)
        elif isinstance(value, type) and self._is_ours(value.__module__):
            yield from self._class(value)
        elif wrapped := getattr(value, "__wrapped__", None) or getattr(value, "func", None):
            yield from self.parts(wrapped)
        elif isinstance(value, type | FunctionType):
            yield f"{value.__module__}.{value.__qualname__}".encode()
        elif self._is_ours(type(value).__module__):
            yield from self.parts((type(value), getattr(value, "__dict__", None)))
        else:
            yield type(value).__qualname__.encode()
            with suppress(Exception):  # A lock or a table of methods holds no data of its own.
                yield pickle.dumps(value, protocol=4)

    def _function(self, function: FunctionType) -> Iterator[bytes]:
        code, names = function.__code__, list(dict.fromkeys(_names(function.__code__)))
        constants = [None if c is function.__doc__ else c for c in code.co_consts]
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        yield from self.parts(code.replace(co_consts=tuple(constants)))
        yield from self.parts((function.__defaults__, function.__kwdefaults__, closure))
        yield from self._named(function.__globals__, names)
        # A file that is imported inside the function counts whole.
        for path, data in sorted(self._sources.items()):
            module = path.rpartition("/")[2].removesuffix(".py")
            if module in names and module not in function.__globals__:
                yield data

    def _named(self, namespace: Mapping[str, Any], names: list[str]) -> Iterator[bytes]:
        for name in filter(namespace.__contains__, names):
            value = namespace[name]
            if name == "__file__":  # Moving the folder changes nothing.
                continue
            yield from self.parts(value)
            is_module = isinstance(value, ModuleType) and self._is_ours(value.__name__)
            if is_module and value.__name__ not in namespace.get("__name__", ""):
                yield from self._named(vars(value), [other for other in names if other != name])

    def _class(self, cls: type) -> Iterator[bytes]:
        """A class of settings counts by its methods. Its values are among a trial's inputs."""
        is_settings = issubclass(cls, BaseModel)
        members = {
            name: member
            for name, member in vars(cls).items()
            if callable(member) or isinstance(member, property | classmethod) or not is_settings
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))
        }
        yield from self.parts((cls.__bases__, members))
