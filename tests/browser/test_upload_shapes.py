"""Several files, a pasted table, and correcting the shape that was understood."""

from playwright.sync_api import expect

from tests.browser.test_upload_dialog import choose, open_dialog
from tests.browser.visitor import LINE
from tests.data.reading.files import MODELS, REVIEWS, as_csv, workbook

FIRST_ROW = "#upload-preview tbody tr >> nth=0"


def test_texts_come_from_several_files_or_from_a_shift_that_is_made(visit, origin):
    lecturer = open_dialog(visit(origin + LINE).until())
    parts = {"咖啡馆.csv": REVIEWS[:30], "hotel.csv": REVIEWS[30:]}
    tables = {
        name: as_csv("text,label,votes", ((*row[:2], n) for n, row in enumerate(rows))).encode()
        for name, rows in parts.items()
    }
    lecturer.choose_files(tables)
    expect(lecturer(FIRST_ROW)).to_have_text("The cafe was poor 00咖啡馆")

    choose(lecturer, "text_column_2", "votes")
    expect(lecturer(FIRST_ROW)).to_have_text("The cafe was poor 0 00咖啡馆")
    choose(lecturer, "text_column_2", "")
    expect(lecturer(FIRST_ROW)).to_have_text("The cafe was poor 00咖啡馆")
    lecturer.expect_error("422")
    choose(lecturer, "shift", "column")
    expect(lecturer("#upload-error")).to_contain_text("values to split the texts by")
    choose(lecturer, "shift_column", "votes")
    expect(lecturer(FIRST_ROW)).to_contain_text("votes ≤ 14")

    lecturer.button("Use this data").click()
    expect(lecturer("#lead .ytitle")).to_contain_text("votes > 14")


def test_a_pasted_long_table_and_a_workbooks_sheets_can_be_corrected(visit, origin, http):
    id = http.post(
        "/api/v1/datasets?kind=accuracies", content=as_csv("model,id,ood", MODELS)
    ).json()["id"]
    lecturer = open_dialog(visit(f"{origin}/lab/model-table?dataset={id}").until())
    rows = (
        f"| {m} | {t} | **{a:.1f}** | {a + 20:.1f} |"
        for m, i, o in MODELS
        for t, a in (("A", i), ("B", o))
    )
    lecturer("#upload-paste summary").click()
    lecturer("#upload-text").fill("\n".join(["| model | task | acc1 | acc5 |", "|-|-|-|-|", *rows]))
    lecturer.button("Read it").click()
    expect(lecturer(FIRST_ROW)).to_have_text("net-055.5%28.2%")
    choose(lecturer, "accuracy_column", "acc5")
    expect(lecturer(FIRST_ROW)).to_have_text("net-075.5%48.2%")
    choose(lecturer, "id_column", "B")
    expect(lecturer(FIRST_ROW)).to_have_text("net-048.2%75.5%")
    choose(lecturer, "test_set_column", "")
    expect(lecturer(FIRST_ROW)).to_have_text("net-0 / A55.5%75.5%")

    header = ["model", "id", "ood"]
    book = workbook(Old=[header, *MODELS], New=[header, *MODELS[2:]])
    lecturer.choose_files({"book.xlsx": book})
    expect(lecturer("#upload [name=sheet]")).to_have_value("Old")
    choose(lecturer, "sheet", "New")
    expect(lecturer(FIRST_ROW)).to_contain_text("net-2")
