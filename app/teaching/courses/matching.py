"""Finding the students of a new class list among those whom the course has."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count, product
from typing import TypeVar

from ...data.uploads.reading.headings import words
from ..classroom.names import folded
from .records import Seat
from .roster import Listed, Roster

T = TypeVar("T")


@dataclass(frozen=True)
class Changes:
    """seats: everyone on the new list.
    added: those of them who were not on the last one.
    renumbered: those of them who were on it under another number.
    """

    seats: list[Seat]
    added: list[Seat]
    renumbered: list[Seat]
    dropped: list[Seat]


def matched(seats: Collection[Seat], old: Roster | None, new: Roster) -> Changes:
    """A student keeps their seat when another column identifies them from now on, and when a
    spreadsheet has taken the zeros from the front of their number, if their name is the same.
    """
    listed = {folded(one.number): one for one in new.listed() if one}
    known_as = _earlier_numbers(old, new) if old else {}
    left, found = {seat.id: seat for seat in seats}, dict[str, Seat]()
    # Each pass is less sure than the one before, and matches only those who are left.
    passes = product((_exactly, _without_zeros), (known_as, {}), (True, False))
    for known_by, earlier, was_listed in passes:
        among = (seat for seat in left.values() if seat.listed == was_listed)
        free = _unique((known_by(seat.number, seat.name), seat) for seat in among)
        unseated = (key for key in listed if key not in found)
        wanted = _unique(
            (known_by(earlier.get(key, key), listed[key].name), key) for key in unseated
        )
        for number in free.keys() & wanted.keys():
            found[wanted[number]] = left.pop(free[number].id)
    ids = count(max((seat.id for seat in seats), default=0) + 1)

    def seated(key: str, one: Listed) -> Seat:
        seat = found.get(key) or Seat(next(ids), *one)
        return replace(seat, number=one.number, name=one.name, listed=True)

    now = {key: seated(key, one) for key, one in listed.items()}
    stayed = {key: folded(seat.number) for key, seat in found.items() if seat.listed}
    return Changes(
        list(now.values()),
        [seat for key, seat in now.items() if key not in stayed],
        [seat for key, seat in now.items() if stayed.get(key, key) != key],
        [seat for seat in left.values() if seat.listed],
    )


def _exactly(number: str, name: str) -> str:
    return folded(number)


def _without_zeros(number: str, name: str) -> str:
    return " ".join([folded(number).lstrip("0"), *sorted(words(name).split())])


def _earlier_numbers(old: Roster, new: Roster) -> dict[str, str]:
    """For each number in the new identifying column, the same student's in the old one."""
    names = new.id_column, old.id_column
    for roster in (new, old) if new.id_column != old.id_column else ():
        if set(names) <= set(roster.columns):
            now, then = map(roster.columns.index, names)
            return {folded(row[now]): row[then] for row in roster.rows if row[then]}
    return {}


def _unique(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Leaves out each key that comes more than once."""
    values: dict[str, list[T]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(value)
    return {key: some[0] for key, some in values.items() if len(some) == 1}
