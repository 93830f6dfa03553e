"""Several files, a pasted table, and correcting the shape that was understood."""

from playwright.sync_api import expect

from tests.browser.test_upload_dialog import above, choose, give_role, open_dialog, with_models
from tests.browser.visitor import LINE
from tests.data.uploads.files import MODELS, REVIEWS, as_csv, workbook

COMPARISON = "#upload-comparison"


def test_texts_come_from_several_files_or_from_a_shift_that_is_made(visit, origin):
    lecturer = open_dialog(visit(origin + LINE).until())
    parts = {"咖啡馆.csv": REVIEWS[:30], "hotel.csv": REVIEWS[30:]}
    tables = {
        name: as_csv("text,label,votes", ((*row[:2], n) for n, row in enumerate(rows))).encode()
        for name, rows in parts.items()
    }
    lecturer.choose_files(tables)
    expect(lecturer(COMPARISON)).to_contain_text("trained on “咖啡馆”, tested on “hotel”")

    give_role(lecturer, "votes", "+text_column")
    expect(above(lecturer, "votes")).to_have_value("+text_column")
    give_role(lecturer, "votes", "")
    choose(lecturer, "shift", "column")
    expect(lecturer("#upload-questions")).to_contain_text("values to split the texts by")
    choose(lecturer, "shift_column", "votes")
    expect(lecturer(COMPARISON)).to_contain_text("votes ≤ 14")

    # The link's sizes are too large for so few texts, so the lab drops them after a refusal.
    lecturer.expect_error("422").use_data()
    expect(lecturer("#lead .ytitle")).to_contain_text("votes > 14")


def test_a_pasted_long_table_and_a_workbooks_sheets_can_be_corrected(visit, origin, http):
    lecturer = with_models(visit, origin, http)
    rows = (
        f"| {m} | {t} | **{a:.1f}** | {a + 20:.1f} |"
        for m, i, o in MODELS
        for t, a in (("A", i), ("B", o))
    )
    lecturer("#upload-paste summary").click()
    lecturer("#upload-text").fill("\n".join(["| model | task | acc1 | acc5 |", "|-|-|-|-|", *rows]))
    lecturer.button("Read it").click()
    expect(lecturer(COMPARISON)).to_contain_text("6 models, A against B.")
    choose(lecturer, "id_column", "B")
    give_role(lecturer, "acc5", "accuracy_column")
    expect(lecturer(COMPARISON)).to_contain_text("net-0 scores 48.2% and 75.5%")
    give_role(lecturer, "task", "")
    expect(lecturer(COMPARISON)).to_contain_text("12 models, acc1 against acc5.")
    expect(lecturer("#upload-questions")).to_contain_text("differ in “task”")

    header = ["model", "day", "night"]
    book = workbook(Old=[header, *MODELS], New=[header, *MODELS[2:]], Other=[list("xyz"), *MODELS])
    lecturer.choose_files({"book.xlsx": book})
    expect(lecturer("#upload-questions [name=sheet]")).to_have_value("Old")
    give_role(lecturer, "night", "id_column")
    choose(lecturer, "sheet", "New")
    expect(lecturer(COMPARISON)).to_contain_text("4 models, night against day.")
    choose(lecturer, "sheet", "Other")
    expect(lecturer(COMPARISON)).to_contain_text("6 models, y against z.")
