"""How much a class may hold, and how often its members may ask."""

import math
import time

MAX_STUDENTS = 2000
MAX_NAME, MAX_WRITTEN = 60, 1000  # characters
MAX_TITLE, MAX_COMMENT = 120, 2000  # characters
MAX_ROUNDS = 3
MAX_POINTS = 1000
MAX_ASSISTANTS = 50
# This many of one student's tries at a goal may wait for their runs.
MAX_WAITING = 50
# A student who was let back in can join by their student number for this long.
AWAITED_SECONDS = 24 * 3600
# One student may hold this many streams, which is more tabs than anyone has in view.
MAX_STREAMS = 8
# Each is a number that can be spent at once, and how many come back every second.
STUDENT_REQUESTS = 100, 5
DRAFTS, HAND_INS = (30, 1), (20, 0.2)
WRONG_CODES = 50, 0.5
WRONG_NUMBERS = 100, 0.1


class Allowance:
    """A token bucket."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._left, self._counted = float(burst), time.monotonic()

    def wait(self) -> int:
        """The seconds until one can be spent, rounded up. It is 0 if one can be spent now."""
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._counted) * self._per_second)
        self._counted = now
        return max(math.ceil((1 - self._left) / self._per_second), 0)

    def spend(self) -> None:
        self._left -= 1
