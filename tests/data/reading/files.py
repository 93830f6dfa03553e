"""Build a file, and read it in this process as the server's reader would."""

import io
import json
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from shiftlab.data.content import Content
from shiftlab.data.reading.file import read_file
from shiftlab.data.reading.notes import Unreadable
from shiftlab.data.reading.options import checked_options
from shiftlab.data.tables import Texts
from shiftlab.i18n import say


@dataclass
class Reading:
    """`about` holds the fields of `Upload`, and `members` the archive's other files."""

    about: dict
    members: dict

    @property
    def warnings(self):
        return [say(warning) for warning in self.about["warnings"]]

    @property
    def rows(self):
        """Each stored row's values in the order of its kind's roles."""
        if self.about["kind"] == "texts":
            table = Texts.decode(Content("", self.members["texts.json"]))
            labels = [table.class_names[label] for label in table.labels]
            sources = [table.source_names[source] for source in table.sources]
            return list(zip(table.texts, labels, sources, strict=True))
        columns = [
            self.column(name, "accuracy" if role in ("id_column", "ood_column") else "text")
            for role, name in self.about["roles"].items()
            if name
        ]
        return list(zip(*columns, strict=True))

    def column(self, name, folder="accuracy"):
        return json.loads(self.members[f"{folder}/{self.about['columns'].index(name)}.json"])


def read(kind, data, encoding=None, **columns):
    data = data.encode() if isinstance(data, str) else data
    units = {name: columns.pop(name, None) for name in ("id_unit", "ood_unit")}
    layout = {name: columns.pop(name, None) for name in ("sheet", "header", "shift")}
    options = checked_options(kind, "file", encoding, columns, units, layout)
    packed = read_file("0" * 32, data, options)
    with ZipFile(io.BytesIO(packed)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return Reading(json.loads(members.pop("about.json")), members)


def refused(kind, data, encoding=None, **columns):
    """The fault, with its sentences as `text`."""
    with pytest.raises(Unreadable) as caught:
        read(kind, data, encoding, **columns)
    caught.value.text = " ".join(map(say, caught.value.messages))
    return caught.value


def workbook(hidden=(), merged=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.active = len(sheets) - 1
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(files):
    """A zip of a mapping from paths to their text or bytes."""
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, contents in files.items():
            archive.writestr(path, contents)
    return file.getvalue()


def as_csv(header, rows):
    return "\n".join([*filter(None, [header]), *(",".join(map(str, row)) for row in rows)]) + "\n"


# These are the clean tables that every other shape must equal.
MODELS = [(f"net-{n}", 55.5 + 3 * n, 28.25 + 4 * n) for n in range(6)]
REVIEWS = [
    (f"The {place} was {'very ' * (n % 5)}{('poor', 'fine')[n % 2]} {n}", str(n % 2), place)
    for place in ("cafe", "hotel")
    for n in range(30)
]


def clean_models():
    return read("accuracies", as_csv("model,id,ood", MODELS)).rows
