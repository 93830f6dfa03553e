"""From a file's bytes to the archive that is stored."""

from ..tables import ROLES, Upload
from ..uploads import write_archive
from .accuracies import read_accuracies
from .delimited import delimited_rows
from .encoding import decode
from .grid import Grid, read_grid
from .headings import ColumnChoices
from .json_records import is_json, json_rows
from .notes import Notes, Unreadable
from .options import Options
from .table import Roles
from .texts import read_texts
from .workbook import is_workbook, workbook_rows

# This number is part of an upload's id. Raise it when a file would be read differently, so that
# uploading the file again gives the new reading while old links keep the old one.
REVISION = 3


def read_file(id: str, data: bytes, options: Options) -> bytes:
    """Returns the archive, or raises `Unreadable`.

    It may take many seconds, so a server calls it through `process.read_in_subprocess`.
    """
    notes, choices = Notes(), ColumnChoices(options.kind, options.columns)
    grid, encoding = _read_grid(data, options.encoding, choices, notes)
    roles: Roles = {}
    try:
        roles |= choices.roles(grid.columns)
        if options.kind == "texts":
            table = read_texts(grid, roles, notes)
        else:
            table = read_accuracies(grid, roles, options.units, notes)
    except Unreadable as error:
        found = {role: roles.get(role) for role in ROLES[options.kind]}
        error.members = {"columns": grid.columns, "roles": found, "encoding": encoding}
        raise
    upload = Upload(
        id=id,
        kind=options.kind,
        filename=options.filename,
        encoding=encoding,
        row_count=table.row_count,
        columns=grid.columns,
        roles={role: roles[role] for role in ROLES[options.kind]},
        preview=table.preview,
        warnings=notes.warnings(),
        **table.fields,
    )
    return write_archive(upload, table.members)


def _read_grid(
    data: bytes, chosen_encoding: str | None, choices: ColumnChoices, notes: Notes
) -> tuple[Grid, str | None]:
    """Returns the file's columns and its encoding. A workbook has no encoding."""
    if is_workbook(data):
        return read_grid(workbook_rows(data, choices, notes), "xlsx", choices, notes), None
    text, encoding = decode(data, chosen_encoding, notes)
    if is_json(text):
        return read_grid(json_rows(text), "json", choices, notes), encoding
    return read_grid(delimited_rows(text), "csv", choices, notes), encoding
