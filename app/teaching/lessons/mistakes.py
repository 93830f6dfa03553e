"""Mistakes in a lesson's file, each with its line."""

from collections.abc import Iterable, Sequence

from ...errors import SettingsError
from ...i18n import _


class Mistake(SettingsError):
    """One mistake. `reason` is already translated, and `step` counts from 1."""

    def __init__(self, line: int, reason: str, step: int | None = None) -> None:
        message = _("Line {line}: {reason}").format(line=line, reason=reason) if line else reason
        if step:
            message = _("{mistake} (Step {step})").format(mistake=message, step=step)
        super().__init__({f"line {line}": message})
        self.line, self.reason, self.step = line, reason, step

    def __reduce__(self) -> tuple[type["Mistake"], tuple[int, str, int | None]]:
        return Mistake, (self.line, self.reason, self.step)

    def in_step(self, step: int | None) -> "Mistake":
        return Mistake(self.line, self.reason, step)


class Mistakes(SettingsError):
    """Several mistakes, reported together so that a file can be mended in one go."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        super().__init__({at: why for mistake in mistakes for at, why in mistake.errors.items()})


def not_among(line: int, name: str, known: Iterable[object]) -> Mistake:
    reason = _("“{name}” is not known here. The choices are: {known}.")
    choices = ", ".join(map(str, known)) or _("none")
    return Mistake(line, reason.format(name=name[:80], known=choices))


def wrong_form(line: int, example: str) -> Mistake:
    reason = _("This cannot be read. Write it like this: {example}")
    return Mistake(line, reason.format(example=example))
