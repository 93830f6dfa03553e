"""Build a file, and read it in this process as the server's reader would."""

import io
import json
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from shiftlab.data.content import Content
from shiftlab.data.tables import Texts
from shiftlab.data.uploads.reading.file import read_file
from shiftlab.data.uploads.reading.options import checked_options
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


def attempt(kind, data, encoding=None, **columns):
    data = data.encode() if isinstance(data, str) else data
    units = {name: columns.pop(name, None) for name in ("id_unit", "ood_unit")}
    layout = {name: columns.pop(name, None) for name in ("sheet", "header", "shift", "repeats")}
    return read_file(data, checked_options(kind, "file", encoding, columns, units, layout))


def asked(kind, data, **options):
    """The candidates of each open question, by its option."""
    return {one.setting: one.candidates for one in attempt(kind, data, **options).questions}


def read(kind, data, encoding=None, **options):
    """The stored table of a file that must be read without a question."""
    reading = attempt(kind, data, encoding, **options)
    if reading.fault:
        raise reading.fault
    assert reading.questions == []
    with ZipFile(io.BytesIO(reading.archive)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return Reading(json.loads(members.pop("about.json")), members)


def accepted(kind, data, **options):
    """The stored table after the likeliest answers, which must give what was shown with them."""
    shown = attempt(kind, data, **options)
    if shown.fault:
        raise shown.fault
    answers = {one.setting: one.candidates[0] for one in shown.questions}
    if "header" in answers:
        answers["header"] = answers["header"] == "true"
    reading = read(kind, data, **options | answers)
    assert reading.about["preview"] == shown.upload.preview
    assert reading.about["roles"] == shown.upload.roles
    return reading


def refused(kind, data, encoding=None, **options):
    """The fault, with its sentences as `text` and what was understood as `members`."""
    reading = attempt(kind, data, encoding, **options)
    reading.fault.text = " ".join(map(say, reading.fault.messages))
    reading.fault.members = reading.found
    return reading.fault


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
