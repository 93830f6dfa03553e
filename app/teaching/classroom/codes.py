"""A class's code, the secrets of its members, and what stops codes from being tried."""

import hashlib
import re
import secrets
import unicodedata

from cachetools import LRUCache, TTLCache

from ...errors import Refusal
from ...i18n import phrase
from .limits import WRONG_CODES, Allowance

# From the back row, 0 looks like O, and 1 like I or L.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
LENGTH = 8
REMEMBERED_SECONDS = 24 * 3600

TOO_MANY = phrase(
    "class.too-many-codes",
    "Too many wrong codes have come from your network. Check the code, and try again in "
    "{seconds} seconds.",
)


def new_code() -> str:
    return "".join(secrets.choice(ALPHABET) for _place in range(LENGTH))


def as_code(typed: str) -> str:
    """Case, spaces, any dash and the full-width letters of a Chinese keyboard change nothing."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", typed)).upper()


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def hashed(secret: str) -> str:
    """Only this is stored, so a copy of the database lets nobody in."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Gate:
    """Limits the wrong codes from each address, without shutting out a hall that shares one.

    An address that has had too many is refused every code, right or wrong, so trying teaches it
    nothing. The exception is a class that has been reached from that address already, which is
    what keeps one student's script from locking out the rest. None of this is written to disk.
    """

    def __init__(self) -> None:
        self._allowances = LRUCache[str, Allowance](10_000)
        self._reached: TTLCache[tuple[str, str], bool] = TTLCache(100_000, REMEMBERED_SECONDS)

    def admit(self, address: str, code: str, *, exists: bool) -> None:
        """Count an attempt by someone who has nothing but a code, or raise `Refusal` (429)."""
        if (address, code) not in self._reached:
            allowance = self._allowances.setdefault(address, Allowance(*WRONG_CODES))
            if seconds := allowance.wait():
                raise Refusal(429, TOO_MANY(seconds=seconds), retry_after=seconds)
            if not exists:
                allowance.spend()
        if exists:
            self.remember(address, code)

    def remember(self, address: str, code: str) -> None:
        self._reached[address, code] = True
