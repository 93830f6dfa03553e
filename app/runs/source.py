"""A fingerprint of the code that trains models. It imports only the standard library."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
TRAINING_PACKAGES = ("data", "ml", "labkit", "labs")
# These libraries draw the random numbers, do the arithmetic and supply the handwritten digits.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn")


def training_files() -> list[Path]:
    """List every source file that could affect a trial's outcome."""
    files = [path for name in TRAINING_PACKAGES for path in (PACKAGE / name).rglob("*.py")]
    return [*files, *PACKAGE.glob("runs/*worker.py")]


@cache
def code_version() -> str:
    """Return the version with a hash of the training source, which differs between commits too.

    Call this when the code is loaded, so that it stays true if the files are upgraded later.
    """
    # Reading the files as text gives the same hash with Windows and Unix line ends.
    source = {
        path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in training_files()
    }
    digest = hashlib.sha256(repr(sorted(source.items())).encode()).hexdigest()
    return f"{version('shiftlab')}+{digest[:12]}"


@cache
def library_versions() -> list[str]:
    """Return the versions of the libraries whose upgrade can change a trained model."""
    versions = [version(name) for name in NUMERICAL_LIBRARIES]
    with suppress(PackageNotFoundError):  # This one runs the pretrained model, and is optional.
        versions.append(version("onnxruntime"))
    return versions
