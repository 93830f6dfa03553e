"""The lessons that a server has: the built-in ones, the plug-ins', and those that were uploaded.

An uploaded lesson lies among the uploaded tables, so the quota and ``prune`` treat it as they do
those. Its archive holds ``lesson.json``: the format's number, the file, and what the file was read
as. It is never read from the file again, so a stricter reader cannot lock out a stored lesson.
"""

import io
import logging
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import TypeAdapter, ValidationError

from ...data.datasets import Datasets
from ...errors import Refusal, ShiftlabError
from ...i18n import LANGUAGES, language, phrase, use_language
from ...kit.lab import Lab
from .lesson import StoredLesson
from .reading.file import read_lesson
from .reading.outline import decoded

BUILT_IN = ("line", "digits", "debias", "adversarial")
MEMBER = "lesson.json"

UNKNOWN = phrase(
    "lesson.unknown",
    "This server has no such lesson. It may have been removed: upload the file again.",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LessonFile:
    """A lesson with the Markdown that it was read from."""

    source: str
    lesson: StoredLesson
    format: Literal[1] = 1


_STORED = TypeAdapter(LessonFile)


def built_in_source(id: str, code: str) -> str:
    return (files("shiftlab.labs") / id / f"lesson.{code}.md").read_text(encoding="utf-8")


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
        try:
            return _unpacked(self._datasets.uploads.member(id, MEMBER))
        except (Refusal, ValidationError):
            raise Refusal(404, UNKNOWN()) from None

    def add(self, data: bytes, check_quota: Callable[[int], None]) -> tuple[str, bool]:
        """Read a file and store it. Returns its id, and whether it is new.

        check_quota: is given the bytes that are about to be stored, and may refuse them.
        Raises `SettingsError` for the file's mistakes, each with its line.
        """
        source, uploads = decoded(data), self._datasets.uploads
        archive = io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED) as members:
            members.writestr(MEMBER, _STORED.dump_json(self._read(source)))
        id = uploads.identify(source.encode(), "lesson")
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

    def _read(self, source: str) -> LessonFile:
        return LessonFile(source, read_lesson(source, self._experiments, self._datasets))
