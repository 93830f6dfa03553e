"""Everything in the data folder, and the quota on runs and uploads, which are never evicted."""

from collections.abc import Mapping
from typing import Any

from ...data.datasets import Datasets
from ...data.folder import tighten
from ...errors import Refusal
from ...i18n import phrase
from ...kit.lab import Lab
from ...settings import MEGABYTE, ServerSettings
from .run_store import RunStore
from .trial_cache import TrialCache

FULL = phrase(
    "store.full",
    "The server's {megabytes:g} MB for stored runs and uploads are used up, so it takes no new "
    "ones. Whoever runs it can make room with “shiftlab prune --older-than DAYS”, or raise "
    "--quota-mb.",
)


class Storage:
    def __init__(self, settings: ServerSettings, experiments: Mapping[str, Lab[Any]]):
        tighten(settings.data_dir)
        self._quota_mb = settings.quota_mb
        self.datasets = Datasets(settings.data_dir, settings.data_mirror, settings.model_dir)
        self.runs = RunStore(settings.data_dir, experiments)
        try:
            self.trials = TrialCache(settings.data_dir, int(settings.cache_mb * MEGABYTE))
        except BaseException:
            self.runs.close()
            raise

    def used(self) -> int:
        return self.runs.size() + self.datasets.size()

    def check_quota(self, size: int = 0) -> None:
        if self.used() + size >= self._quota_mb * MEGABYTE:
            raise Refusal(507, FULL(megabytes=self._quota_mb))

    def close(self) -> None:
        self.trials.close()
        self.runs.close()
