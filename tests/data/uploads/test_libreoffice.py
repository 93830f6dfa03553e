"""Files that LibreOffice Calc 7.4 saved from the samples in ``static/samples``.

The accuracies are on a second sheet, below a merged title and a header of two rows. They are
formatted as percentages, have merged groups, and end with four rows of formulas. The texts are the
first 60, sorted by source; in the workbook each source is one merged cell.
"""

from importlib.resources import files
from pathlib import Path

import pytest

from tests.data.uploads.files import accepted, read

SAVED = Path(__file__).parent / "libreoffice"


def sample(kind):
    return read(kind, (files("shiftlab.static") / "samples" / f"{kind}.csv").read_bytes())


@pytest.mark.parametrize("name", ["texts.xlsx", "texts-quoted.csv", "texts-utf16.tsv"])
def test_texts_read_as_the_sample_does(name):
    reading = read("texts", (SAVED / name).read_bytes())
    assert (sorted(reading.rows), reading.warnings) == (sorted(sample("texts").rows[:60]), [])


def test_a_workbook_of_accuracies_reads_as_the_sample_does():
    reading = accepted("accuracies", (SAVED / "accuracies.xlsx").read_bytes())
    assert reading.rows == sample("accuracies").rows
    assert reading.about["columns"] == ["Group", "Model", "ID Photos", "OOD Drawings", "OOD Night"]
    assert reading.warnings[-1].endswith("not a model. Rows 40, 41, 42, 43.")


def test_the_same_sheet_as_csv_keeps_its_numbers_and_says_that_the_groups_are_lost():
    reading = accepted("accuracies", (SAVED / "accuracies-semicolons.csv").read_bytes())
    assert [row[:3] for row in reading.rows] == [row[:3] for row in sample("accuracies").rows]
    assert reading.about["columns"][2:] == ["ID Photos", "OOD Drawings", "OOD Night"]
    assert any("33 models are in no group" in warning for warning in reading.warnings)
