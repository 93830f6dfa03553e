"""From a file's bytes to the archive that is stored, or to what must be asked first."""

from dataclasses import dataclass, field
from typing import Any

from ....i18n import Message, phrase
from ...tables import MAX_ROWS, ROLES, SHAPE_ROLES, Upload
from ..store import write_archive
from .accuracies import read_accuracies
from .delimited import delimited_rows
from .encoding import decode
from .features import read_features
from .headings import ColumnChoices
from .joining import join_chosen
from .json_records import is_json, json_rows
from .markdown import is_markdown, markdown_rows
from .notes import Notes, Unreadable
from .options import Options
from .parquet import is_parquet, parquet_rows
from .questions import Question
from .raw_table import RawTable, read_raw_table, too_many_rows
from .stacking import stacked
from .table import PREVIEW_ROWS, Draft, first_rows
from .texts import read_texts
from .unpacking import Allowance, is_bundle, unpacked
from .workbook import is_workbook, workbook_rows

READERS = {"texts": read_texts, "accuracies": read_accuracies, "features": read_features}

IN_FILE = phrase("upload.in_file", "In “{file}”:")
NO_SHEETS = phrase("upload.no_sheets", "Only a workbook or a Markdown file has sheets to choose.")


@dataclass
class Reading:
    """What a file gives if each of its `questions` has the likeliest answer.

    found: what was understood of it, by the API's names. A `fault` leaves this incomplete.
    upload, comparison: None if there is a fault. The upload has no id until it is stored.
    archive: what to store. It is empty if there is a fault or a question.
    """

    found: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    fault: Unreadable | None = None
    upload: Upload | None = None
    comparison: Message | None = None
    archive: bytes = b""


def read_file(data: bytes, options: Options) -> Reading:
    """It may take many seconds, so a server calls it through `process.read_in_worker`."""
    kind, reading = options.kind, Reading()
    draft, source = Draft(options, ColumnChoices(kind, options.columns)), _Source(options)
    notes = draft.notes
    try:
        draft.raw = raw = (source.files if is_bundle(data) else source.file)(data, notes)
        draft.files = raw.columns[-1] if len(notes.shape["files"]) > 1 else None
        notes.shape["columns"] = raw.columns
        reading.found["first_rows"] = first_rows(raw, range(len(raw.numbers))[:PREVIEW_ROWS])
        join_chosen(draft)
        table = READERS[kind](draft)
    except Unreadable as fault:
        reading.fault = fault
    roles = {role: draft.roles.get(role) for role in ROLES[kind]}
    shape_roles = {role: column for role in SHAPE_ROLES[kind] if (column := draft.roles.get(role))}
    reading.questions = list(notes.questions.values())
    reading.found |= {"shape": notes.shape, "encoding": source.encoding}
    if draft.raw.columns:
        reading.found |= {"columns": draft.raw.columns, "roles": roles | shape_roles}
        reading.found["test_sets"] = draft.test_sets
    if reading.fault:
        return reading
    reading.comparison = table.comparison
    reading.upload = Upload(
        id="",
        kind=kind,
        filename=options.filename,
        encoding=source.encoding,
        row_count=table.row_count,
        columns=draft.raw.columns,
        roles=roles,
        preview=table.preview,
        warnings=notes.warnings(),
        shape=notes.shape,
        shape_roles=shape_roles,
        **table.fields,
    )
    if not reading.questions:
        reading.archive = write_archive(reading.upload, table.members)
    return reading


class _Source:
    """Turns one file, or a zip of several, into named columns."""

    def __init__(self, options: Options) -> None:
        self.options, self.choices = options, ColumnChoices(options.kind, options.columns)
        self.allowance = Allowance()
        self.encoding: str | None = None

    def file(self, data: bytes, notes: Notes, *, is_alone: bool = True) -> RawTable:
        sheet, shape = self.options.layout.get("sheet"), notes.shape
        if is_workbook(data):
            shape["format"] = "xlsx"
            rows = workbook_rows(data, sheet, self.choices, self.allowance, notes)
        elif is_parquet(data):
            shape["format"], rows = "parquet", parquet_rows(data, self.allowance)
        else:
            text, encoding = decode(data, self.options.encoding)
            # Among several files, the one that is not plain UTF-8 is the one worth naming.
            self.encoding = encoding if self.encoding in (None, "utf-8") else self.encoding
            if is_markdown(text):
                shape["format"], rows = "markdown", markdown_rows(text, sheet, self.choices, notes)
            elif is_json(text):
                shape["format"], rows = "json", json_rows(text)
            else:
                shape["format"], rows = "csv", delimited_rows(text)
        if sheet and is_alone and shape["format"] not in ("xlsx", "markdown"):
            raise Unreadable(NO_SHEETS(), settings=["sheet"])
        return read_raw_table(rows, self.options.layout.get("header"), self.choices, notes)

    def files(self, data: bytes, notes: Notes) -> RawTable:
        raws: dict[str, RawTable] = {}
        parts: dict[str, str] = {}
        for file, part, contents in unpacked(data, self.allowance, notes):
            own = Notes()
            try:
                raws[file], parts[file] = self.file(contents, own, is_alone=False), part
            except Unreadable as error:
                error.messages = [IN_FILE(file=file, also=error.messages)]
                raise
            finally:
                # The first file stands for them all in the choices that the page offers.
                if not notes.shape["format"]:
                    notes.shape = own.shape | {"files": notes.shape["files"]}
                notes.questions = own.questions | notes.questions
            for warning in own.warnings():
                notes.add(IN_FILE(file=file, also=[warning]))
            if sum(len(raw.numbers) for raw in raws.values()) > MAX_ROWS:
                raise too_many_rows()
        return stacked(raws, parts, self.options.kind, notes) if len(raws) > 1 else raws[file]
