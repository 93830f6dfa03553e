"""A lesson's images: the zip that they come in, and what is kept of each."""

import hashlib
import io
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from unicodedata import normalize
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ...data.bundles import is_clutter
from ...data.uploads.reading.notes import Unreadable
from ...data.uploads.reading.unpacking import member_bytes, member_path
from ...errors import SettingsError, quoted
from ...i18n import _
from .lesson import Image
from .mistakes import Mistake

MAX_ZIP_BYTES, MAX_IMAGES, MAX_FILES = 8 * 2**20, 20, 200
# Decoding takes time by the pixel, however small the file, so this is for all images together.
MAX_PIXELS = 64_000_000
LONGEST_SIDE = 1600
MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg"}


def refused(reason: str) -> SettingsError:
    return SettingsError({"file": reason})


def too_large() -> SettingsError:
    reason = _("A lesson with its images may have at most {limit} MB.")
    return refused(reason.format(limit=MAX_ZIP_BYTES // 2**20))


@dataclass(frozen=True)
class Kept:
    image: Image
    data: bytes


class Album:
    """The files that came with a lesson, by their paths from its text. `kept` has those that the
    text has asked for: no other is opened.
    """

    def __init__(self, files: Mapping[str, bytes | Kept]) -> None:
        self.files = {_plain(path): file for path, file in files.items()}
        self.kept: dict[str, Kept] = {}
        self._pixels = 0

    def image(self, address: str, line: int) -> Image:
        path = _plain(unquote(address))
        # Windows and macOS ignore the case of a name, so the lesson worked where it was written.
        alike = [name for name in self.files if name.casefold() == path.casefold()]
        if not alike:
            reason = _(
                "The lesson has no image “{name}”. Upload a zip of the lesson's file and its "
                "images, or add the image in the editor."
            )
            raise Mistake(line, reason.format(name=quoted(path)))
        path = path if path in alike else alike[0]
        if path not in self.kept:
            if len(self.kept) == MAX_IMAGES:
                reason = _("A lesson may have at most {limit} images.")
                raise Mistake(line, reason.format(limit=MAX_IMAGES))
            file = self.files[path]
            kept = file if isinstance(file, Kept) else self._opened(file, path, line)
            self.files[path] = self.kept[path] = kept
        return self.kept[path].image

    def _opened(self, data: bytes, path: str, line: int) -> Kept:
        """A large image is made smaller, and a camera's record of the place is left behind."""
        from PIL import Image as Pillow
        from PIL import ImageOps, JpegImagePlugin, PngImagePlugin

        is_png = data.startswith(b"\x89PNG")
        reader = PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile
        try:
            with reader(io.BytesIO(data)) as opened:
                self._pixels += opened.width * opened.height
                if self._pixels > MAX_PIXELS:
                    reason = _("A lesson's images may have at most {limit} million pixels in all.")
                    raise Mistake(line, reason.format(limit=MAX_PIXELS // 10**6))
                opened.load()
                shown: Pillow.Image = opened
                if max(opened.size) > LONGEST_SIDE or opened.getexif() or "xmp" in opened.info:
                    shown = ImageOps.exif_transpose(opened).convert("RGBA" if is_png else "RGB")
                    shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                    shown.info = {}
                    shown.save(saved := io.BytesIO(), "PNG" if is_png else "JPEG", quality=88)
                    data = saved.getvalue()
                file = f"{hashlib.sha256(data).hexdigest()[:32]}.{'png' if is_png else 'jpg'}"
                return Kept(Image(file, *shown.size), data)
        except (Mistake, MemoryError):
            raise
        # Pillow raises errors of many kinds for a damaged file.
        except Exception:
            reason = _("“{name}” is not a PNG or JPEG image, or is damaged.")
            raise Mistake(line, reason.format(name=quoted(path))) from None


def _plain(path: str) -> str:
    return normalize("NFC", posixpath.normpath(path.replace("\\", "/")))


def unzipped(data: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The lesson's one file, and the others by their paths from it. Nothing reaches the disk."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            members = [one for one in archive.infolist() if not one.filename.endswith("/")]
            if len(members) > MAX_FILES:
                raise refused(_("The zip may hold at most {limit} files.").format(limit=MAX_FILES))
            found = {path: one for one in members if not is_clutter(path := member_path(one))}
            if sum(one.file_size for one in found.values()) > 2 * MAX_ZIP_BYTES:
                raise too_large()
            texts = [path for path in found if path.suffix.lower() in (".md", ".markdown")]
            if len(texts) != 1:
                reason = _("The zip must hold exactly one Markdown file, and it holds {count}.")
                raise refused(reason.format(count=len(texts)))
            files = {
                posixpath.relpath(f"/{path}", f"/{texts[0].parent}"): member_bytes(
                    archive, one, quoted(path)
                )
                for path, one in found.items()
            }
            return files.pop(texts[0].name), files
    except (BadZipFile, ValueError, NotImplementedError, Unreadable):
        raise refused(_("The zip is damaged, or has a password. Make it again.")) from None


def zipped(source: str, images: Mapping[str, Kept]) -> bytes:
    """The opposite of `unzipped`. An image from above the lesson's folder is above it again."""
    depth = max(path.split("/").count("..") for path in images)
    files = {"lesson.md": source.encode()} | {path: kept.data for path, kept in images.items()}
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, data in files.items():
            archive.writestr(ZipInfo(_plain("lesson/" * depth + path)), data, ZIP_DEFLATED)
    return buffer.getvalue()
