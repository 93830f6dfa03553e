"""From a file's bytes to the archive that is stored."""

import hashlib
from dataclasses import replace

from ...i18n import Message, phrase
from ..tables import AXES, MAX_ROWS, ROLES, SHAPE_ROLES, Upload
from ..uploads import write_archive
from . import retired as retired
from .accuracies import read_accuracies
from .accuracy_roles import (
    accuracy_columns,
    choose_group,
    choose_name,
    mostly_numbers,
    whole_numbers,
)
from .delimited import delimited_rows
from .encoding import decode
from .grid import Grid, read_grid, too_many_rows
from .headings import ColumnChoices, best_named
from .joining import with_chosen_joins, with_full_names, with_text_pair
from .json_records import is_json, json_rows
from .long_table import is_long, widened
from .markdown import is_markdown, markdown_rows
from .notes import Notes, Unreadable
from .options import Options
from .parquet import is_parquet, parquet_rows
from .shifts import offer, offered, with_shift
from .stacking import stacked
from .table import ParsedTable, Roles
from .text_roles import choose_roles
from .texts import read_texts
from .unpacking import Allowance, is_bundle, unpacked
from .workbook import is_workbook, workbook_rows

# This number is part of an upload's id, so raising it gives every file a new id. A change to how
# some files are read gives only those another one: see `reshaped_id`.
REVISION = 1

IN_FILE = phrase("upload.in_file", "In “{file}”:")
NO_SHEETS = phrase("upload.no_sheets", "Only a workbook or a Markdown file has sheets to choose.")


def reshaped_id(id: str) -> str:
    """The id of a file that the first release read differently, such as a long table.

    Such a file may be stored under `id` as it was read then, and that id must keep its meaning.
    """
    return hashlib.sha256(f"{id} reshaped".encode()).hexdigest()[:32]


def read_file(id: str, data: bytes, options: Options) -> bytes:
    """Returns the archive, or raises `Unreadable`. It holds `id`, or else the `reshaped_id`.

    It may take many seconds, so a server calls it through `process.read_in_subprocess`.
    """
    reading = _Reading(options)
    try:
        table = reading.table(data)
    except Unreadable as error:
        error.members = reading.so_far()
        raise
    upload = Upload(
        id=reshaped_id(id) if reading.notes.reshaped else id,
        kind=options.kind,
        filename=options.filename,
        encoding=reading.encoding,
        row_count=table.row_count,
        columns=reading.grid.columns,
        roles={role: reading.roles[role] for role in ROLES[options.kind]},
        preview=table.preview,
        warnings=reading.notes.warnings(),
        shape=reading.notes.shape,
        shape_roles=reading.shape_roles(),
        **table.fields,
    )
    return write_archive(upload, table.members)


class _Reading:
    """Keeps what has been understood so far, which a refusal reports too."""

    def __init__(self, options: Options) -> None:
        self.options, self.choices = options, ColumnChoices(options.kind, options.columns)
        self.notes, self.allowance, self.grid = Notes(), Allowance(), Grid([], {})
        self.roles: Roles = {}
        self.encoding: str | None = None

    def shape_roles(self) -> dict[str, str]:
        return {r: column for r in SHAPE_ROLES[self.options.kind] if (column := self.roles.get(r))}

    def so_far(self) -> dict[str, object]:
        if not self.grid.columns:
            return {"shape": self.notes.shape}
        roles = {role: self.roles.get(role) for role in ROLES[self.options.kind]}
        found = {"columns": self.grid.columns, "roles": roles | self.shape_roles()}
        return {**found, "encoding": self.encoding, "shape": self.notes.shape}

    def table(self, data: bytes) -> ParsedTable:
        grid = self._files(data) if is_bundle(data) else self._file(data, self.notes)
        self.notes.shape["columns"] = grid.columns
        files = grid.columns[-1] if len(self.notes.shape["files"]) > 1 else None
        self.grid, self.choices = with_chosen_joins(grid, self.choices, self.notes)
        return self._texts(files) if self.options.kind == "texts" else self._accuracies(files)

    def _file(self, data: bytes, notes: Notes) -> Grid:
        sheet, shape = self.options.layout.get("sheet"), notes.shape
        if is_workbook(data):
            shape["format"] = "xlsx"
            rows = workbook_rows(data, sheet, self.choices, self.allowance, notes)
        elif is_parquet(data):
            shape["format"], rows = "parquet", parquet_rows(data, self.allowance)
        else:
            text, encoding = decode(data, self.options.encoding)
            self.encoding = self.encoding or encoding
            if is_markdown(text):
                shape["format"], rows = "markdown", markdown_rows(text, sheet, self.choices, notes)
                notes.reshaped = True
            elif is_json(text):
                shape["format"], rows = "json", json_rows(text)
            else:
                shape["format"], rows = "csv", delimited_rows(text)
        if sheet and notes is self.notes and shape["format"] not in ("xlsx", "markdown"):
            raise Unreadable(NO_SHEETS(), settings=["sheet"])
        return read_grid(rows, self.options.layout.get("header"), self.choices, notes)

    def _files(self, data: bytes) -> Grid:
        grids: dict[str, Grid] = {}
        for file, contents in unpacked(data, self.allowance, self.notes):
            notes = Notes()
            try:
                grids[file] = self._file(contents, notes)
            except Unreadable as error:
                error.messages = [_in_file(file, *error.messages)]
                raise
            finally:
                # The first file stands for them all in the choices that the page offers.
                if not self.notes.shape["format"]:
                    self.notes.shape = notes.shape | {"files": self.notes.shape["files"]}
            for warning in notes.warnings():
                self.notes.add(_in_file(file, warning))
            if sum(len(grid.numbers) for grid in grids.values()) > MAX_ROWS:
                raise too_many_rows()
        return stacked(grids, self.options.kind, self.notes) if len(grids) > 1 else grids[file]

    def _texts(self, files: str | None) -> ParsedTable:
        roles, notes, shift = self.roles, self.notes, self.options.layout.get("shift")
        roles |= self.choices.roles(self.grid.columns)
        if shift:
            roles["source_column"] = None
        if files and files not in roles.values():
            # Where the source is another, the files' names are still kept from every guess.
            roles["files" if "source_column" in roles else "source_column"] = files
        self.grid = with_text_pair(self.grid, roles, notes)
        try:
            choose_roles(self.grid, roles, notes)
        except Unreadable as error:
            if error.settings == ["source_column"]:
                error.messages.append(offer(offered(self.grid, roles, notes)))
            raise
        finally:
            notes.shape["shifts"] = offered(self.grid, roles, notes)
        first = None
        if roles["source_column"] is None:
            self.grid, first = with_shift(self.grid, roles, shift, notes)
        return read_texts(self.grid, roles, notes, first)

    def _accuracies(self, files: str | None) -> ParsedTable:
        roles, notes, chosen = self.roles, self.notes, self.choices.chosen
        # A long table's test sets become columns only once it is widened.
        axes = replace(self.choices, chosen={r: c for r, c in chosen.items() if r in AXES})
        rest = replace(self.choices, chosen={r: c for r, c in chosen.items() if r not in AXES})
        roles |= rest.roles(self.grid.columns)
        told = files or roles.get("test_set_column") or roles.get("accuracy_column")
        may_be_long = told or not axes.names_any(self.grid.columns)
        if may_be_long and is_long(self.grid, roles, files, notes):
            self.grid = widened(self.grid, roles, "name_column" in chosen, notes)
            own = {role: roles.pop(role) for role in SHAPE_ROLES["accuracies"]}
            try:
                return self._models(axes)
            finally:
                roles |= own
        return self._models(axes, join="name_column" not in chosen)

    def _models(self, axes: ColumnChoices, *, join: bool = False) -> ParsedTable:
        roles, notes, grid = self.roles, self.notes, self.grid
        roles |= axes.roles(grid.columns, taken=roles.values())
        choose_name(grid, roles, notes)
        names = list(filter(None, grid.cells(str(roles["name_column"]))))
        if join and len(set(names)) < len(names):
            # One network may well stand in two groups, under one name.
            used = dict(roles)
            if best_named("name_column", [str(roles["name_column"])]):
                choose_group(grid, used, Notes())
            measured = accuracy_columns(grid, used)
            free = [c for c in grid.columns if c not in used.values()]
            free = [c for c in free if c not in measured or whole_numbers(grid, c)]
            self.grid = with_full_names(grid, roles, free, notes)
        # A part of a name, such as a checkpoint's number, is no accuracy.
        parts = notes.shape["joined"].get("name_column", [])
        roles |= {
            f"part {c}": c for c in parts if c in grid.columns and mostly_numbers(grid.sample(c))
        }
        return read_accuracies(self.grid, roles, self.options.units, notes)


def _in_file(file: str, *messages: Message) -> Message:
    return IN_FILE(file=file, also=list(messages))
