import pytest

from tests.data.uploads.files import accepted, read, workbook

BODY = [["A", 76.1, 92.5, 63.2, 80.5], ["B", 81.2, 95.5, 70.5, 85.5]]
JOINED = ["Model", "Photos top1", "Photos top5", "Drawings top1", "Drawings top5"]
TOP = ["Model", "Photos", None, "Drawings", None]
BOTTOM = [None, "top1", "top5", "top1", "top5"]


def as_csv(rows):
    return "\n".join(",".join(str(cell or "") for cell in row) for row in rows)


@pytest.mark.parametrize(
    "data",
    [
        workbook(merged=["A1:A2", "B1:C1", "D1:E1"], Sheet=[TOP, BOTTOM, *BODY]),
        workbook(merged=["B1:C1", "D1:E1"], Sheet=[TOP, BOTTOM, *BODY]),
        workbook(merged=["A1:E1", "A2:A3", "B2:C2", "D2:E2"], Sheet=[["Hi"], TOP, BOTTOM, *BODY]),
        workbook(Sheet=[[None, *TOP[1:]], ["Model", *BOTTOM[1:]], *BODY]),
        as_csv([TOP, BOTTOM, *BODY]),
        as_csv([[None, *TOP[1:]], ["Model", *BOTTOM[1:]], *BODY]),
    ],
    ids=["merged", "merged across", "under a title", "not merged", "csv", "csv, name below"],
)
def test_both_rows_of_a_header_name_a_column(data):
    assert accepted("accuracies", data).about["columns"] == JOINED
    reading = read("accuracies", data, id_column="Photos top1", ood_column="Drawings top1")
    assert reading.rows == [("A", 0.761, 0.632), ("B", 0.812, 0.705)]


def test_two_test_sets_are_offered_before_two_measures_of_one():
    roles = accepted("accuracies", as_csv([TOP, BOTTOM, *BODY])).about["roles"]
    assert (roles["id_column"], roles["ood_column"]) == ("Photos top1", "Drawings top1")


def test_the_upper_row_can_say_which_columns_are_in_distribution():
    rows = [["Model", "OOD", None, "ID"], [None, "Sketch", "Fog", "Photos"], ["A", 6.5, 5.5, 9.5]]
    reading = accepted("accuracies", workbook(merged=["A1:A2", "B1:C1"], Sheet=rows))
    assert reading.about["roles"]["id_column"] == "ID Photos"


def test_a_script_can_still_choose_columns_by_one_row_of_the_header():
    data = as_csv([[None, *TOP[1:]], ["Model", *BOTTOM[1:]], *BODY])
    assert read("accuracies", data, id_column="top1", ood_column="top1 (2)").rows[0][2] == 0.632


@pytest.mark.parametrize(
    "lines",
    [
        ["Exported,today", "Net,Photos,Drawings"],
        ["Exported,today", ",Photos,Drawings"],
        ["Net,Photos,Drawings", "Z,pending,pending"],
        [",Accuracy", "Net,Photos,Drawings"],
    ],
)
def test_a_title_or_an_empty_model_is_no_part_of_the_header(lines):
    reading = accepted("accuracies", "\n".join([*lines, "A,76.1,63.2", "B,81.2,70.5"]))
    assert reading.about["columns"][1:] == ["Photos", "Drawings"]
