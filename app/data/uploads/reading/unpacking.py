"""The files in a zip. They are read into memory, and their paths serve only to name them."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile

from ....i18n import phrase
from ...bundles import MAX_FILES, is_clutter, is_table
from ...tables import MAX_UNPACKED_BYTES
from .cells import clean, column_list, shortened
from .encoding import decode
from .header import distinct
from .notes import Notes, Unreadable

ZIP = b"PK\x03\x04"
EMPTY_ZIP = b"PK\x05\x06"
UTF_8_NAME = 0x800
# Hubs and Spark cut a split into files such as train-00000-of-00002, train_001, part-00000 or 0000.
_SHARD = re.compile(
    r"[-_.]?\d+-of-\d+(-\w+)?$|(?<=train)[-_.]?\d+$|(?<=test)[-_.]0\d+$|^part-\d{5}.*|^0\d\d+$"
)

UNPACKS_TOO_LARGE = phrase(
    "upload.unpacks_too_large", "This upload unpacks to more than the limit of {limit} MB."
)
TOO_MANY_FILES = phrase(
    "upload.too_many_files", "There are {count:,} files, and the limit is {limit}."
)
NO_TABLES = phrase(
    "upload.no_tables", "The zip holds no CSV, TSV, JSON, Markdown, Parquet or xlsx file."
)
BAD_ZIP = phrase(
    "upload.bad_zip",
    "“{file}” cannot be unpacked: it is damaged, has a password, or is compressed in an unusual "
    "way. Make the zip again.",
)
CUT_OFF = phrase(
    "upload.cut_off",
    "This zip or xlsx file is cut off: its end is missing, as when a download stops early. "
    "Get the whole file, and send it again.",
)
NOT_TABLES = phrase("upload.not_tables", "These files are not tables, and were not read: {files}.")


class Allowance:
    """The bytes that one upload may unpack to, counting what is packed inside its files too."""

    def __init__(self) -> None:
        self._left = MAX_UNPACKED_BYTES

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise Unreadable(UNPACKS_TOO_LARGE(limit=MAX_UNPACKED_BYTES // 2**20), status=413)


def is_bundle(data: bytes) -> bool:
    """A workbook is a zip too, and so are the other office formats."""
    if data.startswith((ZIP, EMPTY_ZIP)):
        if not is_zipfile(io.BytesIO(data)):
            raise Unreadable(CUT_OFF())
        with (
            suppress(BadZipFile, ValueError, NotImplementedError),
            ZipFile(io.BytesIO(data)) as zip,
        ):
            return not {"[Content_Types].xml", "xl/workbook.xml", "mimetype"} & set(zip.namelist())
    return False


def unpacked(data: bytes, allowance: Allowance, notes: Notes) -> Iterator[tuple[str, str, bytes]]:
    """Yields each file's name, the source or test set that it is a part of, and its bytes."""
    with ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if len(members) > 100 * MAX_FILES:
            raise Unreadable(TOO_MANY_FILES(count=len(members), limit=MAX_FILES), status=413)
        files = [
            (path, member) for member in members if not is_clutter(path := member_path(member))
        ]
        files = [(path, member) for path, member in files if member.file_size or _is_meant(path)]
        # A file that is alone is tried whatever it is called, unless it is another zip.
        alone = len(files) == 1 and files[0][0].suffix.lower() != ".zip"
        tables = [(path, member) for path, member in files if alone or is_table(path)]
        if not tables:
            raise Unreadable(NO_TABLES())
        if len(tables) > MAX_FILES:
            raise Unreadable(TOO_MANY_FILES(count=len(tables), limit=MAX_FILES), status=413)
        if len(tables) < len(files):
            others = [path.name for path, _member in files if not is_table(path)]
            notes.add(NOT_TABLES(files=column_list(others)))
        allowance.take(sum(member.file_size for _where, member in tables))
        places = [(path.parent.name, path.stem) for path, _member in tables]
        notes.shape["files"] = names = distinct(_names(places))
        parts = _names([(folder, _SHARD.sub("", stem)) for folder, stem in places])
        if not any(_SHARD.search(stem) for _folder, stem in places):
            parts = names
        for name, part, (_where, member) in zip(names, parts, tables, strict=True):
            yield name, part, member_bytes(archive, member, name)


def _is_meant(path: PurePosixPath) -> bool:
    """Whether an empty file is the user's, and not a program's marker or a shard with no rows."""
    return bool(path.suffix) and is_table(path) and not _SHARD.search(path.stem)


def member_bytes(archive: ZipFile, member: ZipInfo, name: str) -> bytes:
    """zipfile stops at the stated size, but for its other methods only after unpacking it all."""
    try:
        if member.compress_type in (ZIP_STORED, ZIP_DEFLATED):
            with archive.open(member) as file:
                return file.read(member.file_size + 1)
    except MemoryError:
        raise
    # A password, a bad checksum and a broken stream each raise an error of another kind.
    except Exception as error:
        raise Unreadable(BAD_ZIP(file=name)) from error
    raise Unreadable(BAD_ZIP(file=name))


def member_path(member: ZipInfo) -> PurePosixPath:
    """Windows and macOS write names in their own encodings, and do not say so."""
    name = member.filename
    if not name.isascii() and not member.flag_bits & UTF_8_NAME:
        with suppress(Unreadable, UnicodeError):
            name = decode(name.encode("cp437"))[0]
    return PurePosixPath(clean(name.replace("\\", "/")))


def _names(places: list[tuple[str, str]]) -> list[str]:
    """The files' names tell them apart, or else their folders' do, as in cafe/test.csv."""
    folders, stems = ([place[k] for place in places] for k in (0, 1))
    both = [" ".join(place).strip() or "data" for place in places]
    apart = (names for names in (stems, folders) if all(names) and len({*names}) == len({*places}))
    return list(map(shortened, next(apart, both)))
