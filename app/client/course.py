"""The lecturer's side of a course, for `Client`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import httpx


@dataclass(frozen=True)
class Course:
    """A class list and its classes, on a server. `join_url` is the students' one link."""

    id: str
    join_url: str
    _request: Callable[..., httpx.Response] = field(repr=False, compare=False)

    def upload_roster(
        self,
        path: str | os.PathLike[str],
        id_column: str | None = None,
        **options: str | Sequence[str],
    ) -> dict[str, Any]:
        """Upload the class list, and return who was added and dropped.

        id_column: the column that students type. A later list needs none.
        options: the route's other query parameters, which are `keep`, `sheet` and `encoding`.
        """
        query = {"id_column": id_column or "", **options}
        return dict(self._ask("PUT", "/roster", Path(path).read_bytes(), query).json())

    def overview(self) -> dict[str, Any]:
        """Return its ``classes`` with their questions, and its ``students`` with their scores."""
        return dict(self._ask("GET", "").json())

    def grades(self) -> str:
        """Return the class list as CSV, with a column for each class."""
        return self._ask("GET", "/grades.csv").content.decode("utf-8-sig")

    def personal_links(self) -> str:
        """Return the class list as CSV, with each student's link. Numbers then let nobody in."""
        return self._ask("POST", "/links.csv").content.decode("utf-8-sig")

    def readmit(self, id: int) -> str:
        """Let a student back in, with their answers. Return their new link."""
        return str(self._ask("POST", f"/students/{id}/readmit").json()["url"])

    def renumber(self, id: int, number: str) -> None:
        """Move a student who joined under a wrong number, with their work, to their own."""
        self._ask("PATCH", f"/students/{id}", {"number": number})

    def add_assistant(self, name: str) -> dict[str, Any]:
        """Return ``{id, name, key, url}``. The link reads and marks, and is given only once."""
        return dict(self._ask("POST", "/assistants", {"name": name}).json())

    def withdraw_assistant(self, id: int) -> None:
        """End an assistant's link."""
        self._ask("DELETE", f"/assistants/{id}")

    def teach_again(
        self, days: int = 364, *, title: str | None = None, timezone: str | None = None
    ) -> Self:
        """Copy the course with no students, and its dates moved by `days`. This one stays.

        timezone: where the hours are to stay the same, as in "Europe/Berlin". By default, UTC.
        """
        asked = {"days": days, "title": title, "timezone": timezone}
        return type(self)(**self._ask("POST", "/again", asked).json(), _request=self._request)

    def delete(self) -> None:
        """Remove the course with its list, its classes and all that its students sent."""
        self._ask("DELETE", "")

    def _ask(self, method: str, path: str, *content: Any) -> httpx.Response:
        return self._request(method, f"/courses/{self.id}{path}", *content)
