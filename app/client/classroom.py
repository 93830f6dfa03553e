"""The lecturer's side of a class, for `Client`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

import httpx

from ..errors import ShiftlabError


def as_deadline(deadline: datetime | str | None) -> str | None:
    """Write a time with its zone, which by default is this computer's."""
    time = datetime.fromisoformat(deadline) if isinstance(deadline, str) else deadline
    return time.astimezone().isoformat() if time else None


@dataclass(frozen=True)
class Class:
    """A class on a server. Steps count from 1.

    join_url: the link for students.
    host_url: the lecturer's secret link, which holds `host_key`. Printing a class shows neither.
    """

    code: str
    join_url: str
    host_url: str = field(repr=False)
    host_key: str = field(repr=False)
    _request: Callable[..., httpx.Response] = field(repr=False, compare=False)

    @classmethod
    def at(cls, host_url: str, request: Callable[..., httpx.Response]) -> Self:
        if not (found := re.fullmatch(r"(.*)/host/(\w+)(?:\?[^#]*)?#([\w-]+)", host_url.strip())):
            raise ShiftlabError("A class's secret link has the form …/host/CODE#KEY.")
        base, code, key = found.groups()
        opened = cls(code, f"{base}/join/{code}", host_url, key, request)
        opened.state()
        return opened

    def state(self) -> dict[str, Any]:
        """Return where the class stands, and how many are present and have answered."""
        return dict(self._ask("GET", "").json())

    def students(self) -> list[dict[str, Any]]:
        """List ``{id, student, named, present, seed, score}`` for each student."""
        return list(self._ask("GET", "/students").json())

    def answers(self) -> list[dict[str, Any]]:
        """List ``{student, student_id, step, round, value, correct, credit, sent}`` for each."""
        return list(self._ask("GET", "/answers").json())

    def grades(self) -> str:
        """Return the gradebook as CSV, with a row for each student."""
        return self._ask("GET", "/grades.csv").content.decode("utf-8-sig")

    def go_to(self, step: int) -> None:
        """Bring every screen to this step."""
        self._ask("PATCH", "", {"step": step, "roam": False})

    def roam(self) -> None:
        """Let students turn the steps themselves, until the next `go_to`."""
        self._ask("PATCH", "", {"roam": True})

    def reveal(self, step: int) -> None:
        """Show the step's result and answers, and take no more answers."""
        self._ask("POST", f"/steps/{step}/reveal")

    def ask_again(self, step: int) -> None:
        """Begin a new round of the step. The earlier answers are kept."""
        self._ask("POST", f"/steps/{step}/again")

    def show(self, **controls: Any) -> None:
        """Open these values of the present step's controls on every screen."""
        self._ask("PATCH", "", {"show": controls})

    def lock(self, locked: bool = True) -> None:
        """Turn new students away, or let them in again."""
        self._ask("PATCH", "", {"locked": locked})

    def set_deadline(self, deadline: datetime | str | None) -> None:
        """Move the deadline, or with None take it away."""
        self._ask("PATCH", "", {"deadline": as_deadline(deadline)})

    def set_points(self, points: Mapping[int, float]) -> None:
        """Say what some steps are worth, by their numbers."""
        self._ask("PATCH", "", {"points": dict(points)})

    def marks(self, step: int) -> list[dict[str, Any]]:
        """List everyone's answer to a step, with its ``computed`` and ``given`` points."""
        return list(self._ask("GET", f"/marks/{step}").json()["answers"])

    def mark(self, id: int, step: int, points: float | None, comment: str = "") -> None:
        """Give a student points in place of the computed ones, or with None take that back."""
        self._ask("PUT", f"/marks/{step}/{id}", {"points": points, "comment": comment})

    def extend(self, id: int, deadline: datetime | str | None) -> None:
        """Give one student a later deadline, or with None the class's own."""
        self._ask("PUT", f"/students/{id}/deadline", {"deadline": as_deadline(deadline)})

    def remove_student(self, id: int) -> None:
        """Remove a student with their answers."""
        self._ask("DELETE", f"/students/{id}")

    def readmit(self, id: int) -> str:
        """Let a student who has lost their link back in, with their answers. Return a new link."""
        return str(self._ask("POST", f"/students/{id}/readmit").json()["url"])

    def remove_name(self, id: int) -> None:
        """Give a student a generated name in place of the one that they typed."""
        self._ask("DELETE", f"/students/{id}/name")

    def run_again(self) -> Self:
        """Start a new class like this one, with no students. This one stays."""
        return type(self)(**self._ask("POST", "/again").json(), _request=self._request)

    def delete(self) -> None:
        """Remove the class with all that its students sent."""
        self._ask("DELETE", "")

    def _ask(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> httpx.Response:
        headers = {"Shiftlab-Host": self.host_key}
        return self._request(method, f"/classes/{self.code}{path}", body, headers=headers)
