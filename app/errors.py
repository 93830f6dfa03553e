"""Failures that have a cause a user can act on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .i18n import Message, say


def quoted(name: object) -> str:
    """Make a name that someone sent short enough, and valid Unicode, to repeat in a message."""
    return str(name)[:80].encode(errors="replace").decode()


class ShiftlabError(Exception):
    """The root of every error that Shiftlab raises on purpose."""


class MethodError(ShiftlabError):
    """Somebody's own function returned what it must not. The traceback ends at that function."""


@dataclass(frozen=True)
class Reason:
    """Why one setting was refused. Both sentences are already translated.

    message: for a script, so it uses the API's names and units.
    explanation: for someone at a form, so it uses the form's labels and units.
    index: the item that is at fault, if the setting is a list.
    key: the member of that item that is at fault, if the item is an object.
    """

    message: str
    explanation: str
    index: int | None = None
    key: str | None = None


class SettingsError(ShiftlabError):
    """Settings were refused. `reasons` says why for each, and `errors` holds their messages."""

    def __init__(self, reasons: Mapping[str, Reason | str]) -> None:
        """A plain sentence serves both as the message and as the explanation."""
        self.reasons = {
            name: Reason(reason, reason) if isinstance(reason, str) else reason
            for name, reason in reasons.items()
        }
        self.errors = {name: reason.message for name, reason in self.reasons.items()}
        super().__init__(" ".join(dict.fromkeys(self.errors.values())))


class Refusal(ShiftlabError):
    """A request cannot be met. `status` is the HTTP status that says so."""

    def __init__(self, status: int, message: Message, *, retry_after: int | None = None) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return say(self.message)


class ApiError(ShiftlabError):
    """The server refused a request. The message is the server's own.

    status: the HTTP status.
    errors: for a 422, what each refused setting allows.
    problem: the whole RFC 9457 document.
    """

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int | None = problem.get("status")
        self.errors: dict[str, str] = {
            e["setting"]: e["message"] for e in problem.get("errors", [])
        }

    def __str__(self) -> str:
        return str(self.problem["detail"])


class RunFailed(ApiError):
    """A run was accepted, and then failed or was cancelled. Running it again retries it."""


class Unreachable(ShiftlabError):
    """No server answered, or a proxy setting or a certificate stood in the way."""
