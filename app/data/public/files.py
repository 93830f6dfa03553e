"""The public files, which are pinned by address and hash and downloaded on first use."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...errors import Refusal
from ...i18n import Message, phrase, term
from ..atomic import write_atomically
from .download import NOT_THERE, WRONG_FILE, DownloadError, download

TOTAL_SECONDS = 60.0

_GITHUB = "https://raw.githubusercontent.com"
ORIGINS = {
    "timm": f"{_GITHUB}/huggingface/pytorch-image-models"
    "/aa4b5850c1543fa488abf260f18390eda46cf85d/results",
    "openclip": f"{_GITHUB}/mlfoundations/open_clip/89fb801f1e6087880e951fc8354b8a2077b79c6d/docs",
    "sentiment": f"{_GITHUB}/microsoft/ML-Server-Python-Samples"
    "/602efb8f561998d438fed0c51f63a6ecd3077248/microsoftml/202/data/sentiment_analysis",
    "heart": "https://archive.ics.uci.edu/ml/machine-learning-databases/heart-disease",
}

UNAVAILABLE = phrase(
    "data.unavailable",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched: "
    "{reason}. Connect the server to the internet and try again, or run "
    "`shiftlab data fetch {name}` on it. Without internet, set SHIFTLAB_DATA_MIRROR to a copy "
    "of the files.",
)
UNAVAILABLE_AT_MIRROR = phrase(
    "data.unavailable_at_mirror",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched "
    "from the mirror: {reason}. Check what SHIFTLAB_DATA_MIRROR points to, then try again or run "
    "`shiftlab data fetch {name}` on the server.",
)
PROXY_FAILED = phrase(
    "data.proxy_failed",
    "The data set {name} is not on this server yet, and the proxy set in {setting} cannot be used "
    "to fetch it: {reason}. Correct or remove that setting, then start the server again or run "
    "`shiftlab data fetch {name}` on it.",
)
UNTRUSTED = phrase(
    "data.untrusted_certificate",
    "The data set {name} is not on this server yet, and its file {file} could not be fetched, "
    "because the site's certificate could not be verified ({reason}). If your network inspects "
    "encrypted traffic, add its certificate to the server's system trust store or name it in "
    "SSL_CERT_FILE. Then try again, or run `shiftlab data fetch {name}` on the server.",
)


@dataclass(frozen=True)
class PublicFile:
    """One file of a public set. `path` is relative to a mirror, or to the folder ``public``."""

    path: str
    size: int
    sha256: str

    @property
    def address(self) -> str:
        folder, name = self.path.split("/")
        return f"{ORIGINS[folder]}/{name}"

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def checked(self, data: bytes | None) -> bytes:
        """Returns what was fetched if it is this file, or raises `DownloadError`."""
        if data is None:
            raise DownloadError(NOT_THERE)
        if not self.matches(data):
            raise DownloadError(WRONG_FILE)
        return data

    def read(self, folder: Path) -> bytes | None:
        """Returns None if the file is missing. A file that is too long is not read to its end."""
        try:
            with (folder / self.path).open("rb") as file:
                return file.read(self.size + 1)
        except OSError:
            return None


PUBLIC_SETS = {
    "imagenet": (
        PublicFile(
            "timm/results-imagenet.csv",
            123_104,
            "30972bf7c7ab451bbd4480ec6116b13d0a84441c57bbc946896fd312264acfcd",
        ),
        PublicFile(
            "timm/results-imagenetv2-matched-frequency.csv",
            152_771,
            "1d066d8897c40224b14f3cf1d02029c49ebdc56b761ba9a3841bd3bdd3bd0a8e",
        ),
        PublicFile(
            "timm/results-sketch.csv",
            156_199,
            "f3176de38d4a26aa808b3d0cc1fee4261268d70b2be7c9d43e65cb03b3864f46",
        ),
        PublicFile(
            "timm/results-imagenet-r.csv",
            156_142,
            "2dcc1f3dea098ffc1080ad04309b11477646f6f25837b041ce6075610f863209",
        ),
        PublicFile(
            "openclip/openclip_results.csv",
            38_830,
            "6b3f9313e2e24691b31ab69b534b2553165be1a975dd149ee9b4a7facb384d21",
        ),
    ),
    "real_reviews": (
        PublicFile(
            "sentiment/imdb_labelled.txt",
            85_285,
            "aef2e49e3da25714d61175e3a6e68eeef74a20a2f914318dc3be9947ea86512d",
        ),
        PublicFile(
            "sentiment/yelp_labelled.txt",
            61_320,
            "c76468b7b5c6e56a0804d728345c5f84aa2142ddb214420f61cc9cfd4c00d2ea",
        ),
        PublicFile(
            "sentiment/amazon_cells_labelled.txt",
            58_226,
            "47003fc0a0d4840b00e96e715b6189bad09e7443a3da41c4cbe12ffc79f86ae3",
        ),
    ),
    "hospitals": (
        PublicFile(
            "heart/processed.cleveland.data",
            18_461,
            "a74b7efa387bc9d108d7d0115d831fe9b414b29ae7124f331b622b4efa0427c8",
        ),
        PublicFile(
            "heart/processed.hungarian.data",
            10_263,
            "d1ad108f785768cd3d7e82dc522e6f5a61eea93cccfb3a46ee8076f73fc3d796",
        ),
        PublicFile(
            "heart/processed.switzerland.data",
            4_109,
            "834a405ccf5b66ab4056bb77794adc8df0b7125186454c0a1d002d33c6c3b314",
        ),
        PublicFile(
            "heart/processed.va.data",
            6_737,
            "e7c93d8d0d2acdadfa4c5e8de768e2191e7f618b952e29623f1f0d5949ff6b8f",
        ),
    ),
}


def from_mirror(mirror: str, file: PublicFile, deadline: float) -> bytes:
    if mirror.lower().startswith(("http://", "https://")):
        return file.checked(download(f"{mirror.rstrip('/')}/{file.path}", file.size, deadline))
    return file.checked(file.read(Path(mirror).expanduser()))


class PublicFiles:
    """The server's copies of the public files. A mirror is a folder or a base URL."""

    def __init__(self, folder: Path, mirror: str | None) -> None:
        self.folder = folder
        self.mirror = mirror or None

    def has(self, name: str) -> bool:
        return len(self._intact_files(name)) == len(PUBLIC_SETS[name])

    def modification_times(self) -> tuple[float, ...]:
        """Returns when each stored file was written, which is cheaper to find out than `has`."""
        times = []
        for file in chain(*PUBLIC_SETS.values()):
            with suppress(OSError):
                times.append((self.folder / file.path).stat().st_mtime)
        return tuple(times)

    def read(self, name: str) -> dict[str, bytes]:
        """Returns each file's bytes by path, after fetching those that are missing or damaged."""
        found = self._intact_files(name)
        deadline = time.monotonic() + TOTAL_SECONDS
        for file in PUBLIC_SETS[name]:
            if file.path not in found:
                try:
                    found[file.path] = self._fetch(file, deadline)
                except DownloadError as error:
                    raise Refusal(503, self._explain(error, name, file)) from error
                write_atomically(self.folder / file.path, found[file.path])
        return found

    def _intact_files(self, name: str) -> dict[str, bytes]:
        copies = ((file, file.read(self.folder)) for file in PUBLIC_SETS[name])
        return {file.path: data for file, data in copies if data and file.matches(data)}

    def _fetch(self, file: PublicFile, deadline: float) -> bytes:
        if self.mirror:
            return from_mirror(self.mirror, file, deadline)
        return file.checked(download(file.address, file.size, deadline))

    def _explain(self, error: DownloadError, name: str, file: PublicFile) -> Message:
        # Visitors read this, so it does not repeat the mirror's address, which may be private.
        if error.proxy_setting:
            setting = term(error.proxy_setting)
            return PROXY_FAILED(name=name, setting=setting, reason=term(error.reason))
        if error.untrusted:
            return UNTRUSTED(name=name, file=file.path, reason=error.reason)
        message = UNAVAILABLE_AT_MIRROR if self.mirror else UNAVAILABLE
        return message(name=name, file=file.path, reason=term(error.reason))
