"""What a user says about a file, checked and in one form."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from ....errors import Refusal, SettingsError
from ....i18n import _, listed, phrase
from ...tables import JOINER, MAX_BYTES, ROLES, SHAPE_ROLES, Kind, Shift, Unit
from .cells import clean, shortened

TOO_LARGE = phrase("upload.too_large", "The file is larger than the limit of {limit} MB.")
# An empty choice for one of these says that the table has no such column.
OPTIONAL = ("group_column", "test_set_column", "prediction_column")

Repeats = Literal["models", "test_sets", "average"]


class Layout(TypedDict, total=False):
    """None chooses nothing."""

    sheet: str | None
    header: bool | None
    shift: Shift | None
    repeats: Repeats | None


@dataclass(frozen=True)
class Options:
    """columns: the user's choices by role.

    units: the user's choices for id_unit and ood_unit.
    """

    kind: Kind
    filename: str
    encoding: str | None
    columns: dict[str, str]
    units: dict[str, Unit]
    layout: Layout = field(default_factory=lambda: Layout())


def too_large() -> Refusal:
    return Refusal(413, TOO_LARGE(limit=MAX_BYTES // 2**20))


def checked_options(
    kind: Kind,
    filename: str,
    encoding: str | None,
    columns: Mapping[str, str | Sequence[str] | None],
    units: Mapping[str, Unit | None],
    layout: Layout | None = None,
) -> Options:
    given = {
        role: clean(name if isinstance(name, str) else JOINER.join(filter(None, name)))
        for role, name in columns.items()
        if name is not None
    }
    roles, layout = ROLES[kind] + SHAPE_ROLES[kind], _checked_layout(layout or {}, given)
    given_units = {option: unit for option, unit in units.items() if unit}
    misplaced = [role for role in given if given[role] and role not in roles]
    foreign = [*given_units, "repeats"] * (kind != "accuracies") + ["shift"] * (kind != "texts")
    optional = (*OPTIONAL, "source_column") if kind == "features" else OPTIONAL
    if misplaced := misplaced + [name for name in foreign if name in given_units or name in layout]:
        text = _("{name} does not apply to {kind}, whose columns are chosen with {names}.")
        names = listed(list(ROLES[kind]))
        raise SettingsError({r: text.format(name=r, kind=kind, names=names) for r in misplaced})
    return Options(
        kind,
        # Anyone with the link sees the name, so the folders in front of it are dropped.
        shortened(clean(re.split(r"[/\\]", filename)[-1])) or kind,
        clean(encoding or "").lower() or None,
        {r: given[r] for r in roles if given.get(r) or (r in optional and r in given)},
        given_units,
        layout,
    )


def _checked_layout(given: Layout, columns: Mapping[str, str]) -> Layout:
    layout = Layout()
    if sheet := clean(given.get("sheet") or ""):
        layout["sheet"] = sheet
    if (header := given.get("header")) is not None:
        layout["header"] = header
    if repeats := given.get("repeats"):
        layout["repeats"] = repeats
    if shift := given.get("shift") or ("column" if columns.get("shift_column") else None):
        layout["shift"] = shift
        if columns.get("source_column"):
            both = _("Choose either a column of sources or a shift to make, and not both.")
            raise SettingsError(dict.fromkeys(["shift", "source_column"], both))
        if columns.get("shift_column") and shift in ("length", "random", "none"):
            raise SettingsError({"shift_column": _("This kind of shift uses no column.")})
    return layout
