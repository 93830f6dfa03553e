"""The data that a server holds: public downloads and uploaded tables."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from ..errors import Refusal
from .content import Content
from .imagenet import imagenet
from .public import PublicFiles
from .reading.file import REVISION
from .reading.options import checked_options, too_large
from .reading.process import Turns, read_apart
from .reviews import real_reviews
from .shelf import UNKNOWN, Shelf
from .tables import MAX_BYTES, UPLOAD_ID, Accuracies, Kind, Upload


class Datasets:
    """`folder` is the server's data folder; `mirror` is a folder or a base URL that replaces the
    public files' sources. Making one touches nothing. Methods block, and are thread-safe.
    """

    def __init__(self, folder: Path, mirror: str | None = None) -> None:
        self.folder = folder
        self.mirror = mirror
        self._public = PublicFiles(folder / "public", mirror)
        self._shelf = Shelf(folder / "uploads", folder / "uploads.key")
        self._turns = Turns()

    def has(self, name: str) -> bool:
        """Whether the public set "imagenet" or "real_reviews" is here and sound."""
        return self._public.has(name)

    def fetch(self, name: str) -> None:
        """Download what is missing or damaged of a public set, or raise `Refusal` (503)."""
        self._public.read(name)

    def content(self, name: str) -> Content:
        """The texts of "real_reviews" (fetched if need be) or of an upload, for `Texts.decode`.

        Raises `Refusal` (404) for an id that is not an upload of texts.
        """
        if name == "real_reviews":
            return self._real_reviews
        return Content(name, self._shelf.member(name, "texts.json"))

    def accuracies(self, name: str) -> Accuracies:
        """The table of "imagenet" (fetched if need be) or of an upload.

        Raises `Refusal` (404) for an id that is not an upload of accuracies.
        """
        return self._imagenet if name == "imagenet" else self._shelf.accuracies(name)

    def describe(self, id: str) -> Upload | None:
        """What is known about an upload, in microseconds. None for anything but a stored id."""
        return self._shelf.describe(id)

    def stamp(self, text: str) -> Hashable:
        """Changes when a public file, or an upload whose id is in `text`, arrives or goes."""
        uploads = {id for id in re.findall(UPLOAD_ID, text) if self.describe(id)}
        return self._public.modification_times(), frozenset(uploads)

    def upload(
        self,
        data: bytes,
        kind: Kind,
        filename: str = "",
        encoding: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        check_room: Callable[[int], None] = lambda size: None,
    ) -> tuple[Upload, bool]:
        """Read a file and store it. Returns what is known about it, and whether it is new.

        columns: choices by role. None chooses nothing, and an empty group_column means no groups.
        check_room: is given the bytes that are about to be stored, and may refuse them.
        Raises `SettingsError` for a file that cannot be used, and `Refusal` at a limit.
        """
        if len(data) > MAX_BYTES:
            raise too_large()
        options = checked_options(kind, filename, encoding, columns or {})
        id = self._shelf.identify(data, REVISION, asdict(options))
        if known := self._shelf.renew(id):
            return known, False
        with self._turns.take():
            # A whole class may send one file at once.
            if known := self._shelf.renew(id):
                return known, False
            archive = read_apart(id, data, options)
            check_room(len(archive))
            self._shelf.store(id, archive)
        if (upload := self.describe(id)) is None:
            raise Refusal(404, UNKNOWN())
        return upload, True

    @property
    def shelf(self) -> Shelf:
        """Where uploads are kept. Uploaded lessons share it, and so the quota and `prune`."""
        return self._shelf

    def size(self) -> int:
        """The bytes that uploads take up."""
        return self._shelf.size()

    def prune(self, before: float, dry_run: bool = False) -> tuple[int, int]:
        """Remove the uploads stored before a Unix time. Returns their number and bytes."""
        return self._shelf.prune(before, dry_run)

    @cached_property
    def _imagenet(self) -> Accuracies:
        return imagenet(self._public.read("imagenet"))

    @cached_property
    def _real_reviews(self) -> Content:
        return Content("real_reviews", real_reviews(self._public.read("real_reviews")).encode())
