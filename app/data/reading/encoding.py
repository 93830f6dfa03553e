"""Turning a file's bytes into text."""

import codecs

from ...i18n import phrase
from .notes import Notes, Unreadable

# Left to choose among every encoding, charset-normalizer misreads most short GBK files.
UTF_8 = ["ascii", "utf_8"]
UTF_16 = ["utf_16", "utf_16_le", "utf_16_be"]
CODE_PAGES = ["cp1252", "gb18030"]
USUAL_NAMES = {"cp1252": "windows-1252", "ascii": "utf-8"}
# Chinese Excel writes "€" as this one byte, which Python's GBK codecs do not know.
GBK_EURO = b"\x80"

NOT_TEXT = phrase(
    "upload.not_text",
    "This file is not an xlsx workbook, or text in UTF-8, UTF-16, GBK or Windows-1252. "
    "Save it as CSV or xlsx, or choose its encoding.",
)
UNKNOWN_ENCODING = phrase(
    "upload.unknown_encoding",
    "There is no encoding called “{encoding}”. Try utf-8, utf-16, gb18030 or windows-1252.",
)
WRONG_ENCODING = phrase(
    "upload.wrong_encoding", "This file is not written in {encoding}. Choose another encoding."
)
GUESSED_ENCODING = phrase(
    "upload.guessed_encoding",
    "The file does not state its encoding, and was read as {encoding}. "
    "If any characters look wrong, choose another encoding.",
)


def _read_euro(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError) and error.object.startswith(GBK_EURO, error.start):
        return "€", error.start + 1
    raise error


codecs.register_error("gbk_euro", _read_euro)


def decode(data: bytes, chosen: str | None, notes: Notes) -> tuple[str, str]:
    """Returns the text and the name of its encoding, which is detected if none was chosen."""
    encoding = chosen or _detect(data)
    try:
        name = codecs.lookup(encoding).name
        text = data.decode(name, "gbk_euro" if name.startswith("gb") else "strict")
    except UnicodeError:
        raise Unreadable(WRONG_ENCODING(encoding=encoding), settings=["encoding"]) from None
    except (LookupError, ValueError):
        raise Unreadable(UNKNOWN_ENCODING(encoding=encoding), settings=["encoding"]) from None
    name = USUAL_NAMES.get(name, name)
    if not chosen and name not in ("utf-8", "utf-16"):
        notes.add(GUESSED_ENCODING(encoding=name))
    return text.removeprefix("\ufeff"), name


def _detect(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Bytes are not valid UTF-8 by chance, so such a file is in no code page. In any other file,
    # "@" stands in for the euro's byte, which would rule out GBK.
    is_utf_8 = data.decode(errors="ignore").encode() == data
    match = from_bytes(
        data if is_utf_8 else data.replace(GBK_EURO, b"@"),
        cp_isolation=UTF_16 + (UTF_8 if is_utf_8 else CODE_PAGES),
        # A table is not prose, so it is neither rejected as messy nor judged by its language.
        threshold=2,
        language_threshold=1,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise Unreadable(NOT_TEXT(), settings=["encoding"])
    return match.encoding
