"""When two texts or two names count as the same."""

import hashlib
import unicodedata


def folded(text: str) -> str:
    """Removes differences of letter case, character width or spacing."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def fingerprint(text: str) -> bytes:
    """Stands for `folded(text)` where a second copy of every text would cost too much memory."""
    return hashlib.blake2b(folded(text).encode(), digest_size=16).digest()
