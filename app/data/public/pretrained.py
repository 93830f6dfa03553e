"""The files of all-MiniLM-L6-v2, which are pinned by commit and hash and fetched on first use."""

import tempfile
import time
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ...errors import Refusal
from ...i18n import N_, phrase, term
from ..atomic import write_atomically
from .download import NO_CONNECTION, NOT_THERE, REJECTED, DownloadError, by_deadline
from .files import PublicFile, from_mirror

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
# The paths are those of the repository.
FILES = (
    PublicFile(
        "onnx/model_quantized.onnx",
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    PublicFile(
        "tokenizer.json",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
)
LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
TOTAL_SECONDS = 600.0

OFFLINE = N_("HF_HUB_OFFLINE is set, which forbids downloads")
NOT_INSTALLED = phrase(
    "pretrained.not_installed",
    "The pretrained model needs libraries that this server lacks. Run "
    "`pip install '.[pretrained]'` in Shiftlab's folder there, then try again. On a Mac they "
    "need macOS 13 or later, and with macOS 13 or an Intel processor, Python 3.13 or older. "
    "The other models work without them.",
)
UNAVAILABLE = phrase(
    "pretrained.unavailable",
    "The pretrained model (24 MB) is not on this server yet, and could not be fetched from Hugging "
    "Face: {reason}. Connect the server to the internet and try again, or run "
    "`shiftlab data fetch pretrained` on it. Without internet, set SHIFTLAB_MODEL_DIR to a copy of "
    "{repository}. The other models work without it.",
)
NOT_IN_FOLDER = phrase(
    "pretrained.not_in_folder",
    "The pretrained model's file {file} could not be taken from the folder in SHIFTLAB_MODEL_DIR: "
    "{reason}. Put a copy of {repository} there, or remove that setting to download it.",
)


class PretrainedFiles:
    """The server's copy is in `folder`, whose name is also its place in a mirror.

    What is missing comes from the user's folder `named` if there is one. Otherwise it comes from
    the mirror if that has it, and else from the hub.
    """

    def __init__(self, folder: Path, mirror: str | None, named: Path | None) -> None:
        self._folder, self._mirror, self._named = folder, mirror, named
        # Hashing takes too long to do for every request, so a file that passed stays in memory.
        self._intact: dict[PublicFile, bytes] = {}

    def has(self) -> bool:
        return _is_installed() and all(map(self._stored, FILES))

    def read(self) -> list[bytes]:
        """Returns the bytes of `FILES`, after fetching what is missing, or raises `Refusal`."""
        if not _is_installed():
            raise Refusal(503, NOT_INSTALLED())
        deadline = time.monotonic() + TOTAL_SECONDS
        for file in FILES:
            if not self._stored(file):
                try:
                    data = self._fetch(file, deadline)
                except DownloadError as error:
                    say = partial(NOT_IN_FOLDER, file=file.path) if self._named else UNAVAILABLE
                    why = say(reason=term(error.reason), repository=REPOSITORY)
                    raise Refusal(503, why) from error
                write_atomically(self._folder / file.path, data)
                self._intact[file] = data
        return [self._intact[file] for file in FILES]

    def _stored(self, file: PublicFile) -> bool:
        if file not in self._intact and (data := file.read(self._folder)) and file.matches(data):
            self._intact[file] = data
        return file in self._intact

    def _fetch(self, file: PublicFile, deadline: float) -> bytes:
        if self._named:
            return from_mirror(str(self._named), file, deadline)
        if self._mirror:
            with suppress(DownloadError):
                return from_mirror(
                    f"{self._mirror.rstrip('/')}/{self._folder.name}", file, deadline
                )
        return file.checked(by_deadline(partial(_from_hub, file), deadline))


def _is_installed() -> bool:
    return all(map(find_spec, LIBRARIES))


def _from_hub(file: PublicFile) -> bytes | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled

    # The client's own cache is in the home folder, to which a service may not be able to write.
    with tempfile.TemporaryDirectory() as folder:
        try:
            hf_hub_download(REPOSITORY, file.path, revision=REVISION, local_dir=folder, token=False)
        # The client lets through the errors of each library that it transfers files with.
        except Exception as error:
            # It reports most failures of its first request as a miss in its cache.
            match error.__cause__ if isinstance(error, LocalEntryNotFoundError) else error:
                case HfHubHTTPError(response=response):
                    reason = NOT_THERE if response.status_code == 404 else REJECTED
                case OfflineModeIsEnabled():
                    reason = OFFLINE
                case _:
                    reason = NO_CONNECTION
            raise DownloadError(reason) from error
        return file.read(Path(folder))
