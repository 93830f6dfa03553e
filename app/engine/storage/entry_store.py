"""Entries on disk.

An entry lies among the uploaded tables, so the quota and ``prune`` treat it as they do those. Its
archive holds ``entry.json``: the format's number and the fields of `Entry`. Format 2 added
`leaked`, and format 3 `kind` and `row`.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import TypeAdapter, ValidationError

from ...data.uploads.store import UploadStore
from ...errors import Refusal
from ...kit.entries import Entry

MEMBER = "entry.json"


@dataclass(frozen=True)
class _Stored:
    entry: Entry
    format: Literal[1, 2, 3] = 3


_STORED = TypeAdapter(_Stored)


def stored_entry(uploads: UploadStore, id: str) -> Entry | None:
    try:
        return _STORED.validate_json(uploads.member(id, MEMBER)).entry
    except (Refusal, ValidationError):
        return None


def store_entry(uploads: UploadStore, entry: Entry, check_quota: Callable[[int], None]) -> bool:
    """Say whether it is new. One that is sent again counts as stored today, for ``prune``."""
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as members:
        members.writestr(MEMBER, _STORED.dump_json(_Stored(entry)))
    if new := stored_entry(uploads, entry.id) is None:
        check_quota(len(archive.getvalue()))
    uploads.save(entry.id, archive.getvalue())
    return new
