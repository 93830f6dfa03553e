"""Taking one file from a published package, through npm or pip.

They know which registry this machine uses, and its proxy and credentials.
"""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...i18n import N_
from .download import TOO_SLOW, WRONG_FILE, DownloadError

NPM_FAILED = N_("npm could not download its package")
PIP_FAILED = N_("pip could not download it")
NO_PIP = N_("pip is not installed")


def _program(name: str) -> str | None:
    """This environment's own comes first, since it need not be on the PATH."""
    return shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)


def _run(command: list[str], folder: Path, deadline: float, failure: str) -> None:
    try:
        subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=deadline - time.monotonic(),
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise DownloadError(TOO_SLOW) from None
    except (subprocess.CalledProcessError, OSError) as error:
        raise DownloadError(failure) from error


@dataclass(frozen=True)
class NpmFile:
    """The file `member` of an npm package, which its makers also publish at the address `cdn`."""

    package: str
    version: str
    member: str
    cdn: str

    def take(self, scratch: Path, size: int, deadline: float) -> bytes:
        """The package stays in the folder `scratch`, for its other files. None of its code runs."""
        archive = scratch / f"{self.package}-{self.version}.tgz"
        if not archive.exists():
            pack = [_program("npm") or "npm", "pack", f"{self.package}@{self.version}"]
            # npm's own cache is in the home folder, to which a service may not be able to write.
            flags = ["--ignore-scripts", "--no-update-notifier", "--fetch-retries=0", "--cache=."]
            _run([*pack, *flags], scratch, deadline, NPM_FAILED)
        try:
            with tarfile.open(archive) as files:
                file = files.extractfile(f"package/{self.member}")
                return file.read(size + 1) if file else b""
        except (OSError, EOFError, KeyError, tarfile.TarError) as error:
            raise DownloadError(WRONG_FILE) from error


@dataclass(frozen=True)
class Wheel:
    """A Python package as it is built for another platform. It is downloaded, never installed."""

    requirement: str
    python: str
    platform: str

    def take(self, scratch: Path, size: int, deadline: float) -> bytes:
        # An environment that uv made has no pip of its own.
        other = _program("pip3") or _program("pip")
        pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [other] if other else None
        if pip is None:
            raise DownloadError(NO_PIP)
        flags = ["--no-deps", "--only-binary=:all:", "--no-cache-dir", "--retries=1", "--no-input"]
        target = ["--python-version", self.python, "--platform", self.platform]
        _run([*pip, "download", *flags, *target, self.requirement], scratch, deadline, PIP_FAILED)
        for wheel in scratch.glob("*.whl"):
            with wheel.open("rb") as file:
                return file.read(size + 1)
        raise DownloadError(PIP_FAILED)


def has_npm() -> bool:
    return _program("npm") is not None
