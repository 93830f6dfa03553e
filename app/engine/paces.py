"""How fast this machine is.

A lab's `seconds` only says how much work one trial is beside another. The server times each batch
on its workers, and so learns the pace of each kind of work: the real seconds that one of those
units takes here and now. Waiting times follow that pace, so they lengthen under load.

Limits must not, or a link that worked would be refused because the machine was busy. They go by the
lowest pace that the server has ever started with, so they hold while it runs and never tighten.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import PositiveFloat, TypeAdapter, ValidationError

from ..data.atomic import write_atomically
from ..data.content import WITH_MODEL
from ..errors import Refusal

FILE = "paces.json"
# A pace is measured over about this many seconds of the latest work of its kind.
MEMORY_SECONDS = 10.0
# The latest work may have been unusually easy, so no limit widens further than this pace allows.
LOWEST_PACE = 0.25

# Units of work, by their kind.
Work = Mapping[str, float]


def trial_kind(lab: str, content: str | None, *, is_trained: bool = False) -> str:
    """A trial whose model `is_trained` already only scores it."""
    embeds = (content or "").endswith(WITH_MODEL)
    return lab + " pretrained" * embeds + " scoring" * is_trained


def replay_kind(lab: str) -> str:
    return f"{lab} replay"


@dataclass
class Paces:
    """recent: for each kind, the seconds that its latest work took, and the units that it was.
    for_limits: the paces below 1 that limits go by.
    """

    recent: dict[str, tuple[PositiveFloat, PositiveFloat]] = field(default_factory=dict)
    for_limits: dict[str, PositiveFloat] = field(default_factory=dict)

    @classmethod
    def stored(cls, folder: Path) -> Self:
        """A file that is missing or damaged means that nothing has been measured."""
        try:
            return cls(**vars(_JSON.validate_json((folder / FILE).read_bytes())))
        except (OSError, ValidationError):
            return cls()

    @classmethod
    def at_start(cls, folder: Path) -> Self:
        """Widen the limits by what has been measured since the last start."""
        paces = cls.stored(folder)
        for kind in paces.recent:
            if (pace := max(paces.of(kind), LOWEST_PACE)) < paces.for_limits.get(kind, 1):
                paces.for_limits[kind] = pace
        paces.store(folder)
        return paces

    def copy(self) -> "Paces":
        """The paces of this moment, for work in another thread or process."""
        return Paces(dict(self.recent), dict(self.for_limits))

    def store(self, folder: Path) -> None:
        """A command beside a server stores its own paces, and neither undoes the other's limits."""
        stored, merged = self.stored(folder), self.copy()
        for kind, pace in stored.for_limits.items():
            merged.for_limits[kind] = min(pace, self.for_limits.get(kind, 1))
        if merged != stored:
            with suppress(Refusal):  # The disk is full.
                write_atomically(folder / FILE, _JSON.dump_json(merged))

    def learn(self, kind: str, units: float, seconds: float) -> None:
        # A kind starts from one unit in one second, so that a cold first call cannot decide alone.
        spent, done = self.recent.get(kind, (1.0, 1.0))
        kept = min(MEMORY_SECONDS / (spent + seconds), 1)
        self.recent[kind] = kept * (spent + seconds), kept * (done + units)

    def of(self, kind: str) -> float:
        spent, done = self.recent.get(kind, (1.0, 1.0))
        return spent / done

    def roughly(self, kind: str) -> int:
        """This changes when the pace has changed by a quarter, for the keys of cached costs."""
        return round(math.log(self.of(kind), 1.25))

    def seconds(self, work: Work) -> float:
        """How long this would take one worker now."""
        return sum(units * self.of(kind) for kind, units in work.items())

    def counted(self, work: Work) -> float:
        """The seconds that this counts as against a limit."""
        return sum(units * self.for_limits.get(kind, 1) for kind, units in work.items())


_JSON = TypeAdapter(Paces)
