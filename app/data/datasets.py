"""The data that a server holds: public downloads and uploaded tables."""

import re
import threading
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ..errors import Refusal
from .content import PRETRAINED, WITH_MODEL, Content, PretrainedModel
from .public.embeddings import EmbeddingStore
from .public.files import PublicFiles
from .public.hospitals import hospitals
from .public.imagenet import imagenet
from .public.pretrained import PretrainedFiles
from .public.reviews import real_reviews
from .tables import MAX_BYTES, UPLOAD_ID, Accuracies, Kind, Unit, Upload
from .uploads.reading.answers import UploadError
from .uploads.reading.file import Reading
from .uploads.reading.options import Layout, Options, checked_options, too_large
from .uploads.reading.process import ReadingQueue, read_in_worker
from .uploads.store import UNKNOWN, UploadStore


class Datasets:
    """`folder` is the server's data folder; `mirror` is a folder or a base URL that replaces the
    public files' sources; `model_dir` is a copy of the pretrained model's repository. Making one
    touches nothing. Methods block, and are thread-safe.

    uploads: the store of uploaded tables. Uploaded lessons share it, and so the quota and `prune`.
    """

    def __init__(
        self, folder: Path, mirror: str | None = None, model_dir: Path | None = None
    ) -> None:
        self.folder = folder
        self.mirror = mirror
        self.model_dir = model_dir
        self._public = PublicFiles(folder / "public", mirror)
        self._pretrained = PretrainedFiles(folder / "public" / PRETRAINED, mirror, model_dir)
        self._embeddings = EmbeddingStore(folder)
        self.uploads = UploadStore(folder / "uploads", folder / "uploads.key")
        self._queue = ReadingQueue()
        self._storing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """In another process, this unpickles as that process's own view of the same folder."""
        return _of_folder, (self.folder, self.mirror, self.model_dir)

    def has(self, name: str) -> bool:
        """Whether one of `PUBLIC_SETS` or `LIBRARIES`, or "pretrained", is ready to use."""
        return self._pretrained.has() if name == PRETRAINED else self._public.has(name)

    def fetch(self, name: str) -> None:
        """Download what is missing or damaged of a public set, or raise `Refusal` (503)."""
        if name == PRETRAINED:
            self._pretrained.read()
        else:
            self._public.read(name)

    def library(self, name: str) -> dict[str, bytes]:
        """Returns the files of one of `LIBRARIES` by name. It fetches them as `fetch` does."""
        return {path.partition("/")[2]: data for path, data in self._public.read(name).items()}

    def content(self, name: str) -> Content:
        """Returns the encoded `Texts` or `Features` of an upload, or of a set that it may fetch.

        A name that ends in `WITH_MODEL` brings the pretrained model, which it may fetch too.
        Raises `Refusal` (404) for an id that is not an upload of either.
        """
        if (table := name.removesuffix(WITH_MODEL)) != name:
            network, tokenizer = self._pretrained.read()
            model = PretrainedModel(network, tokenizer, self._embeddings)
            return Content(name, self.content(table).data if table else b"", model)
        if name == "real_reviews":
            return self._real_reviews
        if name == "hospitals":
            return self._hospitals
        is_features = (upload := self.describe(name)) and upload.kind == "features"
        member = "features.bin" if is_features else "texts.json"
        return Content(name, self.uploads.member(name, member))

    def accuracies(self, name: str) -> Accuracies:
        """Returns the table of an upload, or of "imagenet", which it may fetch.

        Raises `Refusal` (404) for an id that is not an upload of accuracies.
        """
        return self._imagenet if name == "imagenet" else self.uploads.accuracies(name)

    def describe(self, id: str) -> Upload | None:
        """Returns what is known about an upload, or None if `id` is not one. This is cached."""
        return self.uploads.describe(id)

    def cache_key(self, text: str) -> Hashable:
        """Returns a value that changes when a public file comes or goes, or when an upload does
        whose id is in `text`.
        """
        uploads = {id for id in re.findall(UPLOAD_ID, text) if self.describe(id)}
        return self._public.modification_times(), self.has(PRETRAINED), frozenset(uploads)

    def upload(
        self,
        data: bytes,
        kind: Kind,
        filename: str = "",
        encoding: str | None = None,
        columns: Mapping[str, str | Sequence[str] | None] | None = None,
        check_quota: Callable[[int], None] = lambda size: None,
        units: Mapping[str, Unit | None] | None = None,
        layout: Layout | None = None,
    ) -> tuple[Upload, bool]:
        """Read a file and store it. Returns what is known about it, and whether it is new.

        columns: choices by role. None chooses nothing, and an empty group_column means no groups.
            Several columns in one role are joined.
        check_quota: is given the bytes that are about to be stored, and may refuse them.
        units: choices for id_unit and ood_unit.
        layout: choices for sheet, header, shift and repeats.
        Raises `SettingsError` for a fault or an open question, and `Refusal` at a limit.
        """
        options = checked_options(kind, filename, encoding, columns or {}, units or {}, layout)
        reading = self.read(data, options)
        if not reading.archive:
            raise UploadError(reading)
        id = self.uploads.identify(reading.archive)
        # A whole class may send one file at once.
        with self._storing:
            if known := self.uploads.renew(id):
                return known, False
            check_quota(len(reading.archive))
            self.uploads.save(id, reading.archive)
        if (upload := self.describe(id)) is None:
            raise Refusal(404, UNKNOWN())
        return upload, True

    def read(self, data: bytes, options: Options) -> Reading:
        """Read a file without storing it. Raises `Refusal` at a limit."""
        if len(data) > MAX_BYTES:
            raise too_large()
        with self._queue.turn():
            return read_in_worker(data, options)

    def size(self) -> int:
        """Returns the bytes that uploads take up."""
        return self.uploads.size()

    def prune(
        self, before: float, dry_run: bool = False, spared: Collection[str] = ()
    ) -> tuple[int, int]:
        """Remove uploads from before a Unix time, unless `spared`. Returns how many, and bytes.

        Embeddings do not say which upload they came from, so all of them go.
        """
        if not dry_run:
            self._embeddings.clear()
        return self.uploads.prune(before, dry_run, spared)

    @cached_property
    def _imagenet(self) -> Accuracies:
        return imagenet(self._public.read("imagenet"))

    @cached_property
    def _hospitals(self) -> Content:
        return Content("hospitals", hospitals(self._public.read("hospitals")).encode())

    @cached_property
    def _real_reviews(self) -> Content:
        return Content("real_reviews", real_reviews(self._public.read("real_reviews")).encode())


@cache
def _of_folder(folder: Path, mirror: str | None, model_dir: Path | None) -> Datasets:
    return Datasets(folder, mirror, model_dir)
