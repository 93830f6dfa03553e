"""The lecturer's key in the data folder, and how a command gets its rights from that folder."""

import json
import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import Refusal, ShiftlabError
from ..settings import ServerSettings
from .atomic import write_atomically

KEY_FILE = "lecturer.key"
COMMANDS_FILE = "commands.json"

logger = logging.getLogger(__name__)


def new_key() -> str:
    return secrets.token_hex(24)


def lecturer_key(settings: ServerSettings) -> str:
    """Return the key that was given, or else the folder's own, which is made at first start."""
    if settings.lecturer_key:
        return settings.lecturer_key
    path = settings.data_dir / KEY_FILE
    try:
        if key := path.read_text(encoding="ascii").strip():
            return key
    except FileNotFoundError:
        pass
    except (OSError, ValueError) as error:
        raise ShiftlabError(f"{path} cannot be read. Delete it to get a new key: {error}") from None
    key = new_key()
    try:
        write_atomically(path, f"{key}\n".encode())
    except Refusal as refusal:
        logger.warning("The lecturer's key lasts only until the server stops. %s", refusal)
    return key


@contextmanager
def offered_to_commands(folder: Path, key: str, addresses: Sequence[str]) -> Iterator[None]:
    """Leave word in the data folder of where its server answers, with a key that dies with it."""
    path = folder / COMMANDS_FILE
    with suppress(Refusal):  # A full disk must not stop the server.
        write_atomically(path, json.dumps({"key": key, "addresses": addresses}).encode())
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def key_for_command(folder: Path, server: str) -> str | None:
    """Return a lecturer's key if `server` is the address of this folder's own server.

    Any other server must never be sent it.
    """
    key, addresses = read_offer(folder)
    return key if server.rstrip("/") in addresses else None


def read_offer(folder: Path) -> tuple[str, list[str]]:
    """Return the key and the addresses that the folder's server has left, or none of either."""
    with suppress(OSError, ValueError):
        offer = json.loads((folder / COMMANDS_FILE).read_bytes())
        return offer["key"], offer["addresses"]
    return "", []
