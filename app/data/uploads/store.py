"""Uploads on disk.

Each is one zip archive, ``<id>.zip``, of ``about.json`` (the format's number and the fields of
`Upload`), and ``texts.json``, ``features.bin``, or ``text/N.json`` and ``accuracy/N.json`` for the
column in place N. Shared links depend on these, so every format stays readable for good.
"""

import hashlib
import hmac
import io
import json
import os
import re
import secrets
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ...errors import Refusal
from ...i18n import phrase
from ..atomic import UNFINISHED, write_atomically
from ..tables import UPLOAD_ID, Accuracies, Upload
from .reading import retired  # noqa: F401  (It declares warnings that stored uploads hold.)

# Format 2 added `units`. Format 3 added `shape`, `shape_roles` and sources without labels. Format
# 4 has its id only in the archive's name. A field that an older archive lacks takes its default.
# Format 5 added tables of features, and each row's place in its file.
FORMAT = 5
_UNREADABLE = (OSError, BadZipFile, KeyError, ValueError, EOFError, zlib.error)

UNKNOWN = phrase(
    "data.unknown_upload",
    "This server has no such uploaded table. It may have been removed: upload the file again.",
)


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


def write_archive(upload: Upload, members: Iterable[tuple[str, bytes]]) -> bytes:
    """The same table always gives the same bytes, from which its id is made."""
    buffer, about = io.BytesIO(), {"format": FORMAT, **asdict(upload)}
    del about["id"]
    with ZipFile(buffer, "w") as archive:
        for name, data in chain([("about.json", as_json(about))], members):
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


@lru_cache(maxsize=32)
def _read_about(path: Path, inode: int, size: int) -> Upload:
    """The inode and the size are part of the cache's key, so a replaced file is read again."""
    with ZipFile(path) as archive:
        about = json.loads(archive.read("about.json")) | {"id": path.stem}
    return Upload(**{f.name: about[f.name] for f in fields(Upload) if f.name in about})


class UploadStore:
    def __init__(self, folder: Path, key_file: Path) -> None:
        self.folder = folder
        self.key_file = key_file
        self._lock = threading.Lock()

    def identify(self, data: bytes, *options: Any) -> str:
        """Returns an upload's id. A secret key goes into it, so the file does not give it away."""
        with self._lock:
            if not self.key_file.exists():
                write_atomically(self.key_file, secrets.token_bytes(32))
            key = self.key_file.read_bytes()
        message = json.dumps([hashlib.sha256(data).hexdigest(), *options], sort_keys=True)
        return hmac.new(key, message.encode(), "sha256").hexdigest()[:32]

    def save(self, id: str, archive: bytes) -> None:
        write_atomically(self._path(id), archive)

    def renew(self, id: str) -> Upload | None:
        """Returns the upload if it is stored and undamaged, and resets its age."""
        with suppress(*_UNREADABLE), ZipFile(self._path(id)) as archive:
            if archive.testzip() is None:
                os.utime(self._path(id))
                return self.describe(id)
        return None

    def describe(self, id: str) -> Upload | None:
        if not re.fullmatch(UPLOAD_ID, id):
            return None
        try:
            # The disk is asked every time, because another process may have pruned the upload.
            status = self._path(id).stat()
            return _read_about(self._path(id), status.st_ino, status.st_size)
        except _UNREADABLE:
            return None

    def has(self, id: str) -> bool:
        """Whether a table, a lesson or an entry is stored under this id."""
        return self._path(id).exists()

    def member(self, id: str, name: str) -> bytes:
        if re.fullmatch(UPLOAD_ID, id):
            with suppress(*_UNREADABLE), ZipFile(self._path(id)) as archive:
                return archive.read(name)
        raise Refusal(404, UNKNOWN())

    def accuracies(self, id: str) -> Accuracies:
        upload = self.describe(id)
        if upload is None or upload.kind != "accuracies":
            raise Refusal(404, UNKNOWN())
        places = {name: place for place, name in enumerate(upload.columns)}
        return Accuracies(
            upload.row_count,
            _Columns(self, id, {name: f"text/{place}.json" for name, place in places.items()}),
            _Columns(self, id, {n: f"accuracy/{places[n]}.json" for n in upload.accuracy_columns}),
            upload.roles,
        )

    def size(self) -> int:
        return sum(status.st_size for _, status in self._files())

    def prune(self, before: float, dry_run: bool, spared: Collection[str] = ()) -> tuple[int, int]:
        old = [(path, status) for path, status in self._files() if status.st_mtime < before]
        old = [(path, status) for path, status in old if path.stem not in spared]
        if not dry_run:
            for path, _ in old:
                path.unlink(missing_ok=True)
        count = sum(path.suffix == ".zip" for path, _ in old)
        return count, sum(status.st_size for _, status in old)

    def _path(self, id: str) -> Path:
        return self.folder / f"{id}.zip"

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        """Yields the uploads, and whatever a power cut left unfinished."""
        for path in self.folder.glob("*.zip*"):
            if path.suffix in (".zip", UNFINISHED):
                with suppress(FileNotFoundError):
                    yield path, path.stat()


class _Columns(Mapping[str, Sequence[Any]]):
    """Reads a column when it is first asked for: a run uses four of perhaps hundreds."""

    def __init__(self, store: UploadStore, id: str, members: Mapping[str, str]) -> None:
        self._uploads, self._id, self._members = store, id, members
        self._read: dict[str, Sequence[Any]] = {}

    def __getitem__(self, name: str) -> Sequence[Any]:
        if name not in self._read:
            self._read[name] = json.loads(self._uploads.member(self._id, self._members[name]))
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)
