import io
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from shiftlab.data.tables import MAX_ROWS, MAX_UNPACKED_BYTES
from tests.data.uploads.files import accepted, asked, read, refused, workbook

MODELS = [["model", "id", "ood"], ["A", 0.761, 0.1 + 0.2], ["B", "0,812", 0.7], [50, 0.55, 0.41]]
ROWS = [("A", 0.761, 0.3), ("B", 0.812, 0.7), ("50", 0.55, 0.41)]
SHEET = "xl/worksheets/sheet1.xml"


def edited(data, change):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == SHEET else old.read(name))
    return file.getvalue()


def test_a_table_is_found_below_a_title_and_beside_a_note():
    rows = [["Results"], [], *([None, *row] for row in MODELS)]
    rows[4] += [None, "check this"]
    reading = read("accuracies", workbook(Sheet=rows))
    assert reading.rows == ROWS
    assert reading.about["encoding"] is None
    assert reading.warnings == []


def test_numbers_as_labels_and_line_breaks_read_as_in_csv():
    rows = [["text", "label", "source"], ["Two_x000D_\nlines", 1, "A"], ["好吃", 0.0, "B"]]
    assert read("texts", workbook(Sheet=rows)).rows == [("Two lines", "1", "A"), ("好吃", "0", "B")]


def test_the_only_visible_sheet_with_a_table_is_read_unasked():
    data = workbook(hidden=["Old"], Old=MODELS[:2], Notes=[["Read me"]], Results=MODELS)
    reading = read("accuracies", data)
    assert reading.rows == ROWS
    assert reading.warnings == []


def test_a_merged_cell_fills_its_range_but_a_merged_title_stays_a_title():
    rows = [["Results"], ["group", "Net", "Photos", "Drawings"], ["CNN", "A", 76.1, 63.2]]
    rows += [[None, "B", 81.2, 70], ["ViT", "C", 55, 41], [None, "D", 60, 50]]
    reading = accepted("accuracies", workbook(merged=["A1:D1", "A3:A4", "A5:A1000"], Sheet=rows))
    assert reading.about["columns"] == rows[1]
    assert [row[3] for row in reading.rows] == ["CNN", "CNN", "ViT", "ViT"]


def test_a_workbook_beyond_the_row_limit_is_refused_without_being_opened(monkeypatch):
    row = b"<row>" + b"<c><v>1</v></c>" * 3 + b"</row>"
    end = b"</sheetData>"
    data = edited(workbook(Sheet=MODELS), lambda xml: xml.replace(end, row * (MAX_ROWS - 2) + end))
    monkeypatch.delattr("openpyxl.load_workbook")
    assert "limit of 100,000 rows" in refused("accuracies", data).text


def test_rows_that_hold_only_a_style_do_not_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr("shiftlab.data.uploads.reading.workbook.MAX_ROWS", 3)
    row, end = b"<row>" + b'<c s="0"/>' * 3 + b"</row>", b"</sheetData>"
    data = edited(workbook(Sheet=MODELS), lambda xml: xml.replace(end, row * 9 + end))
    assert read("accuracies", data).rows == ROWS


def test_wrongly_stated_dimensions_lose_no_rows():
    data = edited(workbook(Sheet=MODELS), lambda xml: xml.replace(b"A1:C4", b"A1:A1"))
    assert read("accuracies", data).rows == ROWS


def test_a_workbook_is_limited_by_its_unpacked_size():
    data = edited(workbook(Sheet=MODELS), lambda xml: xml + b" " * MAX_UNPACKED_BYTES)
    assert len(data) < 2**20
    fault = refused("accuracies", data)
    assert (fault.status, "the limit is 64 MB" in fault.text) == (413, True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: edited(data, lambda xml: xml[: xml.index(b'<row r="4"') + 5]),
        lambda data: edited(data, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml),
        lambda data: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504),
    ],
)
def test_a_damaged_or_old_workbook_is_refused_whole(damage):
    assert "Save it again as xlsx" in refused("accuracies", damage(workbook(Sheet=MODELS))).text


def test_a_sheet_is_chosen_by_its_name_or_its_number():
    data = workbook(hidden=["Old"], Old=MODELS, First=MODELS[:3], Second=MODELS)
    assert asked("accuracies", data) == {"sheet": ["First", "Second"]}
    for sheet in ("second", "2"):
        reading = read("accuracies", data, sheet=sheet)
        assert (reading.rows, reading.warnings) == (ROWS, [])
    fault = refused("accuracies", data, sheet="Old")
    assert (fault.settings, "“First”, “Second”" in fault.text) == (["sheet"], True)
    assert refused("accuracies", "model,id,ood\nA,5,4", sheet="1").settings == ["sheet"]


def test_a_long_sheet_beside_a_short_one_is_refused_from_its_first_rows(monkeypatch):
    monkeypatch.setattr("shiftlab.data.uploads.reading.workbook.MAX_ROWS", 300)
    long = [["text", "label"], *([f"Review {n}", f"class {n % 2}"] for n in range(400))]
    short = [["text", "label", "source"], ["Fine", "good", "A"], ["Dull", "bad", "B"]]
    data, opened = workbook(Long=long, Short=short), []
    load = openpyxl.load_workbook

    def watched(file, **options):
        opened.append(b"".join(map(ZipFile(file).read, ZipFile(file).namelist())))
        return load(file, **options)

    monkeypatch.setattr("openpyxl.load_workbook", watched)
    assert "more than the limit" in refused("texts", data, sheet="Long").text
    assert [(b"Review 99<" in seen, b"Review 399" in seen) for seen in opened] == [(True, False)]
    assert read("texts", data, sheet="Short").rows == [("Fine", "good", "A"), ("Dull", "bad", "B")]
