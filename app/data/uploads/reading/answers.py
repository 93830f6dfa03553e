"""A reading as the user is told of it, in the language of the request."""

from typing import Any

from ....errors import SettingsError
from ....i18n import say
from .file import Reading


class UploadError(SettingsError):
    """A file has a fault or an open question. `members` go into the problem document."""

    def __init__(self, reading: Reading) -> None:
        errors = {one.setting: say(one.with_candidates()) for one in reading.questions}
        for setting in reading.fault.settings if reading.fault else ():
            errors[setting] = " ".join(filter(None, [errors.get(setting), _fault(reading)]))
        super().__init__(errors)
        self.members = described(reading)


def described(reading: Reading) -> dict[str, Any]:
    about = reading.upload.described() if reading.upload else {}
    return {
        **reading.found,
        **{name: about[name] for name in ("row_count", "preview", "units", "warnings") if about},
        "questions": [question.described() for question in reading.questions],
        "comparison": reading.comparison and say(reading.comparison),
        "unusable": _fault(reading) or about.get("unusable"),
    }


def _fault(reading: Reading) -> str | None:
    return " ".join(map(say, reading.fault.messages)) if reading.fault else None
