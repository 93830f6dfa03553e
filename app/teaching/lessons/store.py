"""The lessons that a server has: the built-in ones, the plug-ins', and those that were uploaded.

An uploaded lesson lies among the uploaded tables, so the quota and ``prune`` treat it as they do
those. Its archive holds ``lesson.json``: the format's number, the file, and what the file was read
as. It is never read from the file again, so a stricter reader cannot lock out a stored lesson.
Its images lie beside that, under ``images/``. The editor's drafts are only held in memory.
"""

import io
import logging
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from cachetools import LRUCache
from pydantic import TypeAdapter, ValidationError

from ...data.datasets import Datasets
from ...errors import Refusal, ShiftlabError
from ...i18n import LANGUAGES, language, phrase, use_language
from ...kit.lab import Lab
from .images import MAX_ZIP_BYTES, Album, Kept, too_large, unzipped
from .lesson import Image, Lesson, StoredLesson
from .mistakes import Mistake
from .reading.file import MAX_BYTES, read_leniently, read_lesson
from .reading.outline import decoded

BUILT_IN = ("shift", "line", "digits", "debias", "adversarial", "methods")
MEMBER = "lesson.json"
DRAFT = "draft-"
# The drafts may take this much memory together, and a draft's text counts as this much.
DRAFT_BYTES, TEXT_BYTES = 64 * 2**20, 8 * MAX_BYTES

UNKNOWN = phrase(
    "lesson.unknown",
    "This server has no such lesson. It may have been removed, so ask its author for a new link.",
)
NO_IMAGE = phrase("lesson.no-image", "This lesson has no such image.")
TOO_LONG = phrase("lesson.too-long", "A lesson's text may have at most {limit:,} bytes.")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LessonFile:
    """A lesson with the Markdown that it was read from, and its images by their paths from that."""

    source: str
    lesson: StoredLesson
    format: Literal[1, 2, 3] = 3
    images: dict[str, Image] = field(default_factory=dict)


@dataclass(frozen=True)
class Draft:
    """`images` has those too that the text has stopped using, since typing may bring them back."""

    file: LessonFile
    images: dict[str, Kept]

    def size(self) -> int:
        return sum(len(kept.data) for kept in self.images.values())


_STORED = TypeAdapter(LessonFile)


def built_in_source(id: str, code: str) -> str:
    """A lesson lies in its lab's folder. One that spans several labs lies beside this module."""
    here, in_lab = files(__package__) / f"{id}.{code}.md", files("shiftlab.labs") / id
    return (here if here.is_file() else in_lab / f"lesson.{code}.md").read_text(encoding="utf-8")


@lru_cache(maxsize=32)
def _unpacked(stored: bytes) -> LessonFile:
    return _STORED.validate_json(stored)


class LessonStore:
    """Methods block, and are thread-safe."""

    def __init__(
        self,
        experiments: Mapping[str, Lab[Any]],
        datasets: Datasets,
        plugins: Mapping[str, Mapping[str, bytes]] = {},
    ) -> None:
        """`plugins` has the file of each of their lessons, by its id and then by its language."""
        self._experiments, self._datasets = experiments, datasets
        self._built_in: dict[tuple[str, str], LessonFile] = {}
        # A whole class may ask for one lesson at once, and it should be read only once.
        self._reading = threading.Lock()
        self._drafts = LRUCache[str, Draft](
            DRAFT_BYTES, getsizeof=lambda one: one.size() + TEXT_BYTES
        )
        self._drafting = threading.Lock()
        self.offered = list(BUILT_IN)
        for id, by_language in plugins.items():
            try:
                self._install(id, by_language)
            except ShiftlabError as error:
                log.warning("The plug-in lesson %s.md is left out. %s", id, error)

    def _install(self, id: str, by_language: Mapping[str, bytes]) -> None:
        if id in self.offered or not re.fullmatch(r"[\w-]{1,30}", id, re.ASCII):
            raise ShiftlabError("Its name is taken, or holds more than letters, digits and -.")
        usual, read = by_language.get("en") or next(iter(by_language.values())), {}
        for code in LANGUAGES:
            with use_language(code):
                read[id, code] = self._read(decoded(by_language.get(code, usual)))
        self._built_in |= read
        self.offered.append(id)

    def get(self, id: str) -> LessonFile:
        """An `offered` lesson comes in the current language. Raises `Refusal` (404)."""
        if id in self.offered:
            key = id, language()
            with self._reading:
                if key not in self._built_in:
                    self._built_in[key] = self._read(built_in_source(*key))
            return self._built_in[key]
        if draft := self._draft(id):
            return draft.file
        try:
            return _unpacked(self._datasets.uploads.member(id, MEMBER))
        except (Refusal, ValidationError):
            raise Refusal(404, UNKNOWN()) from None

    def add(self, data: bytes, check_quota: Callable[[int], None]) -> tuple[str, bool]:
        """Read a file and store it. Returns its id, and whether it is new.

        check_quota: is given the bytes that are about to be stored, and may refuse them.
        Raises `SettingsError` for the file's mistakes, each with its line.
        """
        text, files = unzipped(data) if data.startswith(b"PK") else (data, {})
        album, uploads = Album(files), self._datasets.uploads
        file = self._read(decoded(_within_limit(text)), album)
        archive = io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED) as members:
            members.writestr(MEMBER, _STORED.dump_json(file))
            for name, content in {one.image.file: one.data for one in album.kept.values()}.items():
                members.writestr(f"images/{name}", content)
        if archive.tell() > MAX_ZIP_BYTES:
            raise too_large()
        id = self._identify(file)
        if new := not self._has(id):
            check_quota(len(archive.getvalue()))
        # A lesson that is sent again counts as stored today, so that pruning spares it.
        uploads.save(id, archive.getvalue())
        return id, new

    def _has(self, id: str) -> bool:
        try:
            self.get(id)
        except Refusal:
            return False
        return True

    def draft(
        self, source: str, earlier: Sequence[str], added: Mapping[str, bytes]
    ) -> tuple[str, LessonFile, list[Mistake]]:
        """Read what the editor holds, mistakes and all, and keep it for a while under an id.

        earlier: drafts or lessons whose images it may use. The first that is still there counts.
        Raises `Mistake` if the text cannot be cut into steps.
        """
        _within_limit(source.encode())
        known: Mapping[str, bytes | Kept] = next(filter(None, map(self._images, earlier)), {})
        album = Album({**known, **added})
        # A new image is kept even while its step has a mistake. A bad one is blamed on its line.
        for name in added:
            with suppress(Mistake):
                album.image(name, 1)
        reading = read_leniently(source, self._experiments, self._datasets, album)
        file = _with_images(source, reading.lesson, album)
        opened = {path: one for path, one in album.files.items() if isinstance(one, Kept)}
        fitting = (Draft(file, images) for images in (opened, album.kept))
        if not (draft := next((one for one in fitting if one.size() <= MAX_ZIP_BYTES), None)):
            raise too_large()
        # A draft shows its solutions to whoever has its id, so the saved lesson's must not give it.
        id = DRAFT + self._identify(file, "draft")
        with self._drafting:
            self._drafts[id] = draft
        return id, file, reading.mistakes

    def images(self, id: str) -> dict[str, Kept]:
        """Those that the lesson uses, by their paths from its file."""
        used = self.get(id).images.items()
        return {path: Kept(image, self.image(id, image.file)) for path, image in used}

    def image(self, id: str, file: str) -> bytes:
        """Raises `Refusal` (404)."""
        if file not in {image.file for image in self.get(id).images.values()}:
            raise Refusal(404, NO_IMAGE())
        if draft := self._draft(id):
            return next(one.data for one in draft.images.values() if one.image.file == file)
        return self._datasets.uploads.member(id, f"images/{file}")

    def _images(self, id: str) -> dict[str, Kept]:
        if draft := self._draft(id):
            return draft.images
        return self.images(id) if self._has(id) else {}

    def _draft(self, id: str) -> Draft | None:
        with self._drafting:
            return self._drafts.get(id)

    def _identify(self, file: LessonFile, kind: str = "lesson") -> str:
        """The format counts, so that sending a file again never changes how an old link looks."""
        images = {path: image.file for path, image in file.images.items()}
        return self._datasets.uploads.identify(file.source.encode(), kind, file.format, images)

    def _read(self, source: str, album: Album | None = None) -> LessonFile:
        album = album or Album({})
        lesson = read_lesson(source, self._experiments, self._datasets, album)
        return _with_images(source, lesson, album)


def _with_images(source: str, lesson: Lesson, album: Album) -> LessonFile:
    return LessonFile(source, lesson, images={path: one.image for path, one in album.kept.items()})


def _within_limit(text: bytes) -> bytes:
    if len(text) > MAX_BYTES:
        raise Refusal(413, TOO_LONG(limit=MAX_BYTES))
    return text
