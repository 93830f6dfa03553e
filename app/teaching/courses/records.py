"""What a course consists of, besides its classes."""

from dataclasses import dataclass

from .roster import Roster


@dataclass(frozen=True)
class About:
    """id: a code like a class's.
    links_only: whether a number is not enough to join, so that a student needs their own link.
    """

    id: str
    title: str
    links_only: bool = False
    roster: Roster | None = None


@dataclass(frozen=True)
class Seat:
    """One student's place in a course.

    id: their id in each of its classes too, so their answers stay whatever happens to the number.
    listed: False once a newer list has dropped them.
    token_hash: None until they have joined.
    awaited_until: until this Unix time, whoever gives their number is taken for them.
    contested: the Unix time at which their number was last claimed again, until that is settled.
    link_salt, link_hash: what their personal link is made from, and what it is known by.
    """

    id: int
    number: str
    name: str
    listed: bool = True
    token_hash: str | None = None
    awaited_until: float | None = None
    contested: float | None = None
    link_salt: str | None = None
    link_hash: str | None = None


@dataclass(frozen=True)
class Assistant:
    id: int
    name: str
    key_hash: str
