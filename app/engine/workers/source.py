"""Hashes of the code that trains models. This imports only the standard library."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
TRAINING_PACKAGES = ("data", "ml", "kernels", "harness", "kit", "labs")
# These libraries draw the random numbers, do the arithmetic and supply the handwritten digits.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn")
_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _sources() -> dict[str, str]:
    """The text of every module that could affect a trial's outcome, by its path without ``.py``.

    `code_version` is called as the code is loaded, so this stays true if the files change later.
    """
    files = [path for name in TRAINING_PACKAGES for path in (PACKAGE / name).rglob("*.py")]
    # Reading the files as text gives the same hash with Windows and Unix line ends.
    return {
        path.relative_to(PACKAGE).with_suffix("").as_posix(): path.read_text("utf-8")
        for path in [*files, *Path(__file__).parent.glob("*worker.py")]
    }


def _hashed(paths: set[str]) -> str:
    texts = [(path, _sources()[path]) for path in sorted(paths)]
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:12]


@cache
def code_version() -> str:
    """Return the version with a hash of all the training source, which differs between commits."""
    return f"{version('shiftlab')}+{_hashed(set(_sources()))}"


def _imports(path: str) -> Iterator[str]:
    for dots, module, names in _IMPORT.findall(_sources()[path]):
        base = [*path.split("/")[: -len(dots)], *filter(None, module.split("."))]
        for name in ["", "__init__", *re.findall(r"\w+", names)]:
            yield "/".join(filter(None, [*base, name]))


def imported_by(module: str) -> set[str]:
    """A built-in module's path, with those of all that it imports, directly or not."""
    found, waiting = set(), [module.removeprefix("shiftlab.").replace(".", "/")]
    while waiting:
        if (path := waiting.pop()) in _sources() and path not in found:
            found.add(path)
            waiting += _imports(path)
    return found


def code_of(function: Callable[..., object]) -> str:
    """Hash the modules that a function can run, so that rewording a chart retrains nothing.

    A lab that is not built in may use any of Shiftlab, so all of it counts.
    """
    module = vars(function).get("__module__") or getattr(function, "func", function).__module__
    return _code_of(module) if module.startswith("shiftlab.labs.") else code_version()


@cache
def _code_of(module: str) -> str:
    always = {path for path in _sources() if path.endswith("worker") or path.startswith("kernels/")}
    return _hashed(imported_by(module) | always)


@cache
def library_versions() -> list[str]:
    """Return the versions of the libraries whose upgrade can change a trained model."""
    versions = [version(name) for name in NUMERICAL_LIBRARIES]
    with suppress(PackageNotFoundError):  # This one runs the pretrained model, and is optional.
        versions.append(version("onnxruntime"))
    return versions


@cache
def backend_version(backend: str) -> str:
    """Each back end is named after its library."""
    return f"{backend} {version(backend)}"
