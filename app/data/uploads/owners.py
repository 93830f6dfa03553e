"""Who uploaded each table or lesson with exercises, and whether a table's rows are shared.

``owners/<id>/`` holds an empty file for each owner, named by the SHA-256 of their key, and one
called ``shared`` while everyone may read the rows. Each fact is a file of its own, so a server and
the commands beside it need no lock. An upload without such a folder is the lecturer's alone.
"""

import hashlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from ..atomic import storage_refusal, write_atomically
from ..tables import UPLOAD_ID

SHARED = "shared"


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class Owners:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "owners"

    def add(self, id: str, key: str) -> None:
        """Everyone who sends the same table is an owner of it, since they have its rows already."""
        if not self.owns(id, key):
            write_atomically(self._path(id, _hashed(key)), b"")

    def owns(self, id: str, key: str) -> bool:
        return self._path(id, _hashed(key)).exists()

    def is_shared(self, id: str) -> bool:
        return self._path(id, SHARED).exists()

    def share(self, id: str, shared: bool) -> None:
        if shared:
            write_atomically(self._path(id, SHARED), b"")
            return
        try:
            self._path(id, SHARED).unlink(missing_ok=True)
        except OSError as error:
            raise storage_refusal(error) from error

    def prune(self, is_stored: Callable[[str], object]) -> None:
        """Forget the uploads that have been removed."""
        for folder in self._folder.glob("*"):
            if not is_stored(folder.name):
                shutil.rmtree(folder, ignore_errors=True)

    def _path(self, id: str, name: str) -> Path:
        assert re.fullmatch(UPLOAD_ID, id)
        return self._folder / id / name
