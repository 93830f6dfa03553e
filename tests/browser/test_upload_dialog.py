"""Correcting how a file was read, and what the dialog says when it cannot be used."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import LINE


def texts(header="text,label,source", word="Review", **sizes):
    rows = (
        f"{word} {source}{n} {('bad', 'good')[n % 2]},{n % 2},{source}"
        for source, size in sizes.items()
        for n in range(size)
    )
    return "\n".join([header, *rows])


def open_dialog(visitor, name="Use your own data…"):
    visitor.button(name).click()
    expect(visitor("#upload")).to_be_visible()
    return visitor


def choose_file(visitor, text, encoding="utf-8"):
    visitor.choose_files({"mine.csv": text.encode(encoding)})


def choose(visitor, name, value):
    visitor(f"#upload [name={name}]").select_option(value)
    expect(visitor("#upload-status")).not_to_contain_text("Reading")


@pytest.fixture
def lecturer(visit, origin):
    return open_dialog(visit(origin + LINE).until().expect_error("422"))


def test_any_encoding_can_be_named_and_corrected_columns_outlive_it(lecturer):
    choose_file(lecturer, texts("отзыв,оценка,место", "Вкусно", A=30, B=30), "cp1251")
    expect(lecturer("#upload-error")).to_contain_text("Which columns hold the labels and")
    for name, place in [("label_column", 1), ("source_column", 2)]:
        column = lecturer(f"#upload [name={name}] option:not([value=''])").nth(place)
        choose(lecturer, name, column.get_attribute("value"))

    choose(lecturer, "encoding", "utf-8")
    expect(lecturer("#upload-error")).to_contain_text("not written in utf-8")
    choose(lecturer, "encoding", "cp1251")
    expect(lecturer("#upload-preview")).to_contain_text("Вкусно A0")
    expect(lecturer("#upload [name=label_column]")).to_have_value("оценка")
    expect(lecturer("#upload [name=source_column]")).to_have_value("место")

    choose_file(lecturer, texts(word="Žluťoučký", A=30, B=30), "iso8859-2")
    expect(lecturer("#upload [name=label_column]")).to_have_value("label")
    choose(lecturer, "encoding", "another")
    lecturer.page.get_by_label("Name of the encoding").fill("ISO-8859-2")
    lecturer.page.keyboard.press("Enter")
    expect(lecturer("#upload-preview")).to_contain_text("Žluťoučký A0")
    expect(lecturer.button("Use this data")).to_be_enabled()


def test_a_dialog_that_is_closed_while_it_reads_finishes_when_it_is_opened_again(lecturer):
    lecturer.page.route("**/datasets?*", lambda route: None, times=1)
    with lecturer.page.expect_request("**/datasets?*"):
        choose_file(lecturer, texts(A=30, B=30))
    expect(lecturer("#upload-status")).to_have_text("Reading mine.csv…")
    with lecturer.page.expect_event("requestfailed"):
        lecturer.page.keyboard.press("Escape")

    open_dialog(lecturer)

    expect(lecturer("#upload-status")).to_have_text("Rows read from mine.csv: 60.")
    expect(lecturer.button("Use this data")).to_be_enabled()


def test_too_few_texts_are_refused_and_one_small_source_does_not_shrink_the_tests(visit, origin):
    # A test size that the link chose would be kept, and this is about the default.
    lecturer = open_dialog(visit(origin + LINE.replace("&test_size=400", "")).until())
    choose_file(lecturer, texts(A=12, B=12))
    expect(lecturer("#upload-error")).to_contain_text("“A” with 12 and “B” with 12")
    expect(lecturer("#upload-warnings")).to_be_hidden()
    expect(lecturer.button("Use this data")).to_be_disabled()

    choose_file(lecturer, texts(shop=1000, blog=25, forum=1000))
    lecturer.button("Use this data").click()
    expect(lecturer.until()("#lead .ytitle")).to_contain_text("forum")
    expect(lecturer.field("test_size").locator("input[type=text]")).to_have_value("286")


@pytest.mark.parametrize(
    ("language", "button", "question"),
    [("en", "Use your own data…", "Which column"), ("zh", "使用自己的数据…", "哪一列是来源")],
)
def test_a_question_uses_the_pages_words(visit, origin, language, button, question):
    lecturer = visit(f"{origin}{LINE}&lang={language}").until().expect_error("422")
    choose_file(open_dialog(lecturer, button), "text,label\nFine,good\nDull,bad\n")
    expect(lecturer("#upload-error")).to_contain_text(question)
    expect(lecturer("#upload-error")).not_to_contain_text("_")


def test_each_columns_unit_is_shown_and_can_be_changed(visit, origin, http):
    table = "model,id,ood,night\nA,76.1,0.8,0.3\nB,81.2,0.9,0.4\nC,55.5,0.4,0.2\n"
    id = http.post("/api/v1/datasets?kind=accuracies", content=table).json()["id"]
    lecturer = open_dialog(visit(f"{origin}/lab/model-table?dataset={id}").until())
    choose_file(lecturer, table)
    first_row = lecturer("#upload-preview tbody tr").first
    expect(first_row).to_have_text("A76.1%80.0%")
    expect(lecturer("#upload [name=id_unit]")).to_have_value("percent")
    expect(lecturer("#upload [name=ood_unit]")).to_have_value("fraction")

    choose(lecturer, "ood_unit", "percent")
    expect(first_row).to_have_text("A76.1%0.8%")

    choose(lecturer, "ood_column", "night")
    expect(first_row).to_have_text("A76.1%30.0%")
