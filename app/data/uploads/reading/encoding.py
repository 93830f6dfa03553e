"""Turning a file's bytes into text. Every file that a user sends comes through here."""

import codecs

from ....i18n import phrase
from .notes import Unreadable

USUAL_NAMES = {"ascii": "utf-8", "utf-8-sig": "utf-8", "cp1252": "windows-1252"}

NOT_TEXT = phrase(
    "upload.not_text",
    "This file is not an xlsx workbook, or text. Save it as CSV or xlsx, or choose its encoding.",
)
UNKNOWN_ENCODING = phrase(
    "upload.unknown_encoding",
    "There is no encoding called “{encoding}”. Try utf-8, utf-16, gb18030 or windows-1252.",
)
WRONG_ENCODING = phrase(
    "upload.wrong_encoding", "This file is not written in {encoding}. Choose another encoding."
)


def decode(data: bytes, chosen: str | None = None) -> tuple[str, str]:
    """Returns the text and the name of its encoding, which is detected if none was chosen."""
    from chardet import detect

    encoding = chosen or detect(data, max_bytes=len(data) + 1, compat_names=False)["encoding"]
    if encoding is None:
        raise Unreadable(NOT_TEXT(), settings=["encoding"])
    try:
        name = codecs.lookup(encoding).name
        return data.decode(name).removeprefix("\ufeff"), USUAL_NAMES.get(name, name)
    except UnicodeError:
        raise Unreadable(WRONG_ENCODING(encoding=encoding), settings=["encoding"]) from None
    except (LookupError, ValueError):
        raise Unreadable(UNKNOWN_ENCODING(encoding=encoding), settings=["encoding"]) from None
