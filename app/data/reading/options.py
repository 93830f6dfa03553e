"""What a user says about a file, in one canonical form, since it is part of the upload's id."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...errors import Refusal, SettingsError
from ...i18n import _, listed, phrase
from ..tables import MAX_BYTES, ROLES, Kind, Unit
from .cells import clean, shortened

TOO_LARGE = phrase("upload.too_large", "The file is larger than the limit of {limit} MB.")


@dataclass(frozen=True)
class Options:
    """columns: the user's choices by role. An empty group_column means that there is none.

    units: the user's choices for id_unit and ood_unit.
    """

    kind: Kind
    filename: str
    encoding: str | None
    columns: dict[str, str]
    units: dict[str, Unit]


def too_large() -> Refusal:
    return Refusal(413, TOO_LARGE(limit=MAX_BYTES // 2**20))


def checked_options(
    kind: Kind,
    filename: str,
    encoding: str | None,
    columns: Mapping[str, str | None],
    units: Mapping[str, Unit | None],
) -> Options:
    given = {role: clean(name) for role, name in columns.items() if name is not None}
    given_units = {option: unit for option, unit in units.items() if unit}
    misplaced = [role for role in given if given[role] and role not in ROLES[kind]]
    if misplaced := misplaced + list(given_units if kind == "texts" else ()):
        text = _("{name} does not apply to {kind}, whose columns are chosen with {names}.")
        names = listed(list(ROLES[kind]))
        raise SettingsError({r: text.format(name=r, kind=kind, names=names) for r in misplaced})
    return Options(
        kind,
        # Anyone with the link sees the name, so the folders in front of it are dropped.
        shortened(clean(re.split(r"[/\\]", filename)[-1])) or kind,
        clean(encoding or "").lower() or None,
        {r: given[r] for r in ROLES[kind] if given.get(r) or (r == "group_column" and r in given)},
        given_units,
    )
