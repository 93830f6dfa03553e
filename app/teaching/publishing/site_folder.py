"""Unpacking an exported site into a folder, in place of an earlier one."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ...errors import ShiftlabError

# This file tells an exported site from any other folder, and lists the files that belong to it.
SITE_MARKER = "shiftlab-site.json"


def check_site_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / SITE_MARKER).exists():
        raise ShiftlabError(f"{folder} holds other files. Export into a new or empty folder.")


def unpack_site(archive: bytes, folder: Path) -> dict[str, Any]:
    """Return what the marker says. If this is killed at any point, it can be repeated."""
    for path in _earlier_export(folder):
        path.unlink()
    with ZipFile(io.BytesIO(archive)) as site:
        # The marker comes first, so that it lists every file that may follow.
        site.extractall(folder, sorted(site.namelist(), key=lambda name: name != SITE_MARKER))
        return dict(json.loads(site.read(SITE_MARKER)))


def _earlier_export(folder: Path) -> list[Path]:
    """Its examples and answers must not stay published. Files that it did not write are kept."""
    try:
        written = set(json.loads((folder / SITE_MARKER).read_bytes())["files"])
    except FileNotFoundError:
        return []
    except ValueError:  # The marker was cut off, so the answers are known by their names.
        return list(folder.glob(f"data/{'[0-9a-f]' * 20}.json"))
    return [path for path in folder.rglob("*") if path.relative_to(folder).as_posix() in written]
