"""A course as the server holds it in memory, with the rules of who is taken for whom.

As in a `Room`, every change goes to the disk first.
"""

import asyncio
import hmac
import time
from base64 import urlsafe_b64encode
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ..classroom.codes import hashed, new_secret
from ..classroom.limits import AWAITED_SECONDS, MAX_ASSISTANTS, WRONG_NUMBERS, Allowance
from ..classroom.names import as_name, folded
from .matching import Changes, matched
from .records import About, Assistant, Seat
from .roster import Roster
from .store import CourseStore, Stored

if TYPE_CHECKING:
    from .room import CourseRoom

TAKEN = phrase(
    "course.number-taken",
    "Someone has joined with this number already, and your lecturer can see that you tried. If "
    "that was you, go on in the same browser, or with the link under Tools there. If you have "
    "neither, ask your lecturer to let you back in.",
)
LINKS_ONLY = phrase(
    "course.links-only", "To join this course, open the personal link that your lecturer sent you."
)
TOO_MANY = phrase(
    "course.too-many-numbers",
    "Too many wrong numbers have come from your network. Try again in {seconds} seconds.",
)
NO_STUDENT = phrase("course.no-student", "This course has no student with that id.")
NO_ASSISTANT = phrase("course.no-assistant", "This course has no assistant with that id.")
ENOUGH_ASSISTANTS = phrase("course.enough-assistants", "A course can have {limit} assistants.")
IN_USE = phrase(
    "course.number-in-use",
    "Someone has joined as {number} too, or has marks there. Correct or clear that number first.",
)


class Course:
    """rooms: its classes by their codes, in the order in which they were started."""

    def __init__(self, store: CourseStore, stored: Stored) -> None:
        self._store, self.about = store, stored.about
        self.seats = {seat.id: seat for seat in stored.seats}
        self.assistants = {one.id: one for one in stored.assistants}
        self.rooms: dict[str, CourseRoom] = {}
        self._turn = asyncio.Lock()
        self._allowances = LRUCache[str, Allowance](10_000)
        self._index()

    @property
    def id(self) -> str:
        return self.about.id

    def _index(self) -> None:
        listed = [seat for seat in self.seats.values() if seat.listed]
        self._by_number = {folded(seat.number): seat for seat in listed}
        self._by_token = {seat.token_hash: seat for seat in listed if seat.token_hash}
        self._by_link = {seat.link_hash: seat for seat in listed if seat.link_hash}

    def seat(self, id: int) -> Seat:
        if id not in self.seats:
            raise Refusal(404, NO_STUDENT())
        return self.seats[id]

    def numbered(self, typed: str) -> Seat | None:
        return self._by_number.get(folded(as_name(typed, "number")))

    def holder(self, token: str) -> Seat | None:
        return self._by_token.get(hashed(token))

    def in_order(self) -> list[Seat]:
        """As the list has them, and then those whom it has dropped."""
        rows = filter(None, self.about.roster.listed()) if self.about.roster else ()
        listed = dict.fromkeys(self._by_number[folded(row.number)] for row in rows)
        return [*listed, *(seat for seat in self.seats.values() if not seat.listed)]

    def has_joined(self, seat: Seat) -> bool:
        return seat.token_hash is not None or bool(self._class_tokens(seat))

    def _class_tokens(self, seat: Seat) -> set[str]:
        students = (room.students.get(seat.id) for room in self.rooms.values())
        return {one.token_hash for one in students if one and one.token_hash}

    def _has_work(self, seat: Seat) -> bool:
        return any(seat.id in room.students for room in self.rooms.values())

    async def admit(self, token: str) -> Seat | None:
        """The token's student. A personal link puts out whoever had only typed its number."""
        token_hash = hashed(token)
        if (seat := self._by_token.get(token_hash)) and not seat.awaited_until:
            return seat
        if seat or token_hash in self._by_link:
            async with self._turn:
                if seat := self._by_token.get(token_hash) or self._by_link.get(token_hash):
                    await self._put([replace(seat, token_hash=token_hash, awaited_until=None)])
        return self.holder(token)

    async def claim(
        self, token: str, typed: str, address: str, only: "CourseRoom | None" = None
    ) -> Seat:
        """Give a number to this token for the whole course, or for `only` one of its classes."""
        async with self._turn:
            if seat := self.holder(token):  # The reply to the first attempt was lost.
                return seat
            seat, token_hash = self._asked_for(typed, address), hashed(token)
            if only:
                there = only.students.get(seat.id)
                is_free = not (seat.token_hash or (there and there.token_hash))
            else:
                is_free = not seat.token_hash and self._class_tokens(seat) <= {token_hash}
            if not is_free and time.time() >= (seat.awaited_until or 0):
                self._allowances[address].spend()
                await self._put([replace(seat, contested=time.time())])
                raise Refusal(409, TAKEN())
            if only and is_free:
                await only.seated(seat.id, token_hash)
            else:
                await self._put([replace(seat, token_hash=token_hash, awaited_until=None)])
            return self.seats[seat.id]

    def _asked_for(self, typed: str, address: str) -> Seat:
        """After too many wrong numbers, a right one is refused too, so trying teaches nothing."""
        if self.about.links_only:
            raise Refusal(403, LINKS_ONLY())
        allowance = self._allowances.setdefault(address, Allowance(*WRONG_NUMBERS))
        if seconds := allowance.wait():
            raise Refusal(429, TOO_MANY(seconds=seconds), retry_after=seconds)
        if seat := self.numbered(typed):
            return seat
        allowance.spend()
        problem = _(
            "That is not on the class list. Check it, with any zeros at its start. If you have "
            "just enrolled, ask your lecturer to add you."
        )
        raise SettingsError({"name": problem})

    async def personal_links(self, secret: str) -> dict[int, str]:
        """Each listed student's token, which is the same each time. Numbers then let nobody in.

        secret: one that the database does not hold, so that a copy of it cannot make the links.
        """
        async with self._turn:
            links = [_with_link(seat, secret) for seat in self.seats.values() if seat.listed]
            about = replace(self.about, links_only=True)
            await self._put([seat for seat, _token in links], about)
        return {seat.id: token for seat, token in links}

    async def readmit(self, id: int, secret: str) -> str:
        """End a student's token and link, and await them. Returns the token of their new link."""
        async with self._turn:
            seat, token = _with_link(replace(self.seat(id), link_salt=None), secret)
            until = time.time() + AWAITED_SECONDS
            await self._put(
                [replace(seat, token_hash=seat.link_hash, awaited_until=until, contested=None)]
            )
        return token

    async def dismiss_claim(self, id: int) -> None:
        async with self._turn:
            await self._put([replace(self.seat(id), contested=None)])

    async def renumber(self, id: int, typed: str) -> None:
        """Move whoever joined under a wrong number, with all their work, to their own."""
        async with self._turn:
            wrong, right = self.seat(id), self.numbered(typed)
            if right is None:
                raise SettingsError({"number": _("That number is not on the class list.")})
            if right is wrong:
                return
            there = [room for room in self.rooms.values() if right.id in room.students]
            records = [room.students[right.id] for room in there]
            if self.has_joined(right) or any(r.answers or r.drafts or r.marks for r in records):
                raise Refusal(409, IN_USE(number=right.number))
            for room, unused in zip(there, records, strict=True):
                if deadline := room.state.extensions.get(right.id):
                    await room.extend((await room.seated(id)).id, deadline)
                await room.remove(unused)
            # A personal link was sent to the owner of its number, so it cannot move.
            token_hash = None if wrong.token_hash == wrong.link_hash else wrong.token_hash
            moved = replace(right, id=wrong.id, token_hash=token_hash, contested=None)
            vacated = _vacated(replace(wrong, id=right.id))
            await self._put([moved, vacated], removed=[] if wrong.listed else [right.id])

    async def clear(self, id: int) -> None:
        """Remove a student's work, and free their number. One who was dropped goes altogether."""
        async with self._turn:
            seat = self.seat(id)
            await self._put([_vacated(seat)])
            for room in list(self.rooms.values()):
                if student := room.students.get(id):
                    await room.remove(student)
            if not seat.listed:
                await self._put([], removed=[id])

    def compared(self, roster: Roster) -> Changes:
        return matched(self.seats.values(), self.about.roster, roster)

    async def put_roster(self, roster: Roster) -> Changes:
        """Of those who are dropped, only one who has left no trace is forgotten."""
        async with self._turn:
            changes = self.compared(roster)
            kept = {
                seat.id: replace(seat, listed=False, contested=None)
                for seat in changes.dropped
                if seat.token_hash or seat.link_hash or self._has_work(seat)
            }
            removed = [seat.id for seat in changes.dropped if seat.id not in kept]
            await self._put(
                [*changes.seats, *kept.values()], replace(self.about, roster=roster), removed
            )
        return changes

    async def change(self, **given: Any) -> None:
        async with self._turn:
            await self._put([], replace(self.about, **given))

    async def _put(
        self, seats: Collection[Seat], about: About | None = None, removed: Collection[int] = ()
    ) -> None:
        await self._store.put(self.id, about, seats, removed)
        self.about = about or self.about
        self.seats |= {seat.id: seat for seat in seats}
        for id in removed:
            del self.seats[id]
        self._index()
        for room in self.rooms.values():
            room.follow(seats)

    def assistant(self, key: str) -> Assistant | None:
        key_hash = hashed(key)
        return next((one for one in self.assistants.values() if one.key_hash == key_hash), None)

    async def add_assistant(self, name: str) -> tuple[Assistant, str]:
        """Returns them with their key."""
        async with self._turn:
            if len(self.assistants) >= MAX_ASSISTANTS:
                raise Refusal(409, ENOUGH_ASSISTANTS(limit=MAX_ASSISTANTS))
            key = new_secret()
            one = Assistant(max(self.assistants, default=0) + 1, name, hashed(key))
            await self._store.add_assistant(self.id, one)
            self.assistants[one.id] = one
        return one, key

    async def withdraw(self, assistant: int) -> None:
        async with self._turn:
            if assistant not in self.assistants:
                raise Refusal(404, NO_ASSISTANT())
            await self._store.remove_assistant(self.id, assistant)
            del self.assistants[assistant]
        for room in self.rooms.values():
            room.audience.tell_everyone()


def _vacated(seat: Seat) -> Seat:
    """If whoever must leave came by the personal link, that ends too, or it would let them back."""
    if seat.token_hash == seat.link_hash:
        seat = replace(seat, link_salt=None, link_hash=None)
    return replace(seat, token_hash=None, awaited_until=None, contested=None)


def _with_link(seat: Seat, secret: str) -> tuple[Seat, str]:
    salt = seat.link_salt or new_secret()
    token = urlsafe_b64encode(hmac.digest(secret.encode(), salt.encode(), "sha256")[:24]).decode()
    return replace(seat, link_salt=salt, link_hash=hashed(token)), token
