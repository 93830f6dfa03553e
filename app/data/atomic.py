"""Writing a file so that a reader sees all of it or nothing."""

import errno
import os
import secrets
from pathlib import Path

from ..errors import Refusal
from ..i18n import phrase
from .folder import make_private_folder

UNFINISHED = ".part"

DISK_FULL = phrase(
    "data.disk_full",
    "The server's disk is full, so nothing was stored. Free some space, "
    "for example with `shiftlab prune`, and try again.",
)
NOT_WRITABLE = phrase(
    "data.not_writable",
    "The server cannot write to its data folder ({reason}), so nothing was stored.",
)


def write_atomically(path: Path, data: bytes) -> None:
    """Stores `data` so that only this user can read it, or raises `Refusal` and leaves nothing."""
    part = path.with_name(f"{path.name}.{secrets.token_hex(8)}{UNFINISHED}")
    try:
        make_private_folder(path.parent)
        try:
            part.touch(mode=0o600)
            with part.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        raise storage_refusal(error) from error


def storage_refusal(error: OSError) -> Refusal:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return Refusal(507, DISK_FULL() if full else NOT_WRITABLE(reason=error.strerror))
