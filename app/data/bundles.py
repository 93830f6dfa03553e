"""Several files as the one zip that an upload is."""

import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..errors import ShiftlabError

# These may rise in a later release but never fall.
MAX_FILES = 50
MAX_UNPACKED_BYTES = 64 * 2**20

SUFFIXES = {"", ".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson"}
SUFFIXES |= {".md", ".markdown", ".parquet", ".pq", ".xlsx"}

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def is_clutter(path: PurePath) -> bool:
    """Whether a system or an editor left this file, rather than the user."""
    hidden = any((part[0] == "." and part != "..") or part == "__MACOSX" for part in path.parts)
    # Spark and Hadoop leave markers such as _SUCCESS, and macOS leaves "Icon" for a folder's own.
    is_marker = not path.suffix and (path.name.startswith("_") or path.name.strip() == "Icon")
    return (
        hidden
        or is_marker
        or path.name.startswith("~$")
        or path.name.lower() in ("thumbs.db", "desktop.ini")
    )


def is_table(path: PurePath) -> bool:
    about = path.stem.lower() in ("readme", "license", "licence", "dataset_info", "dataset_infos")
    return path.suffix.lower() in SUFFIXES and not about


def bundled(given: Paths) -> tuple[str, bytes]:
    """A name and the bytes to upload: one file as it is, and several, or a folder's, as a zip.

    It stops reading once it has more than `MAX_UNPACKED_BYTES`, which the reader then refuses.
    """
    paths = [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    if len(paths) == 1 and not paths[0].is_dir():
        with paths[0].open("rb") as file:
            return paths[0].name, file.read(MAX_UNPACKED_BYTES + 1)
    files = [file for path in paths for file in (_tables_in(path) if path.is_dir() else [path])]
    if not files:
        raise ShiftlabError("There is no CSV, TSV, JSON, Markdown, Parquet or xlsx file to upload.")
    files = list(dict.fromkeys(file.parent.resolve() / file.name for file in files))
    shared = os.path.commonpath([file.parent for file in files])
    contents, left = [], MAX_UNPACKED_BYTES + 1
    for path in files:
        with path.open("rb") as file:
            contents.append((path.relative_to(shared).as_posix(), data := file.read(left)))
        left -= len(data)
    names = (path.resolve().name if path.is_dir() else path.name for path in paths)
    return ", ".join(names)[:200], zipped(contents)


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, data in files:
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return packed.getvalue()


def _tables_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file() and is_table(path))
    return sorted(path for path in found if not is_clutter(path.relative_to(folder)))
