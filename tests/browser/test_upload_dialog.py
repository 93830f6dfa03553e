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


def above(visitor, column):
    return visitor.page.get_by_label(f"Role of {column}", exact=True)


def give_role(visitor, column, role):
    above(visitor, column).select_option(role)
    expect(visitor("#upload-status")).not_to_contain_text("Reading")


def with_models(visit, origin, http):
    table = "model,id,ood\nA,76.1,63.2\nB,81.2,70\nC,55,41\n"
    id = http.post("/api/v1/datasets?kind=accuracies", content=table).json()["id"]
    return open_dialog(visit(f"{origin}/lab/model-table?dataset={id}").until())


@pytest.fixture
def lecturer(visit, origin):
    return open_dialog(visit(origin + LINE).until())


def test_any_encoding_can_be_named_and_corrected_columns_outlive_it(lecturer):
    choose_file(lecturer, texts("отзыв,оценка,место", "Вкусно", A=30, B=30), "cp1251")
    choose(lecturer, "label_column", "место")
    choose(lecturer, "encoding", "koi8-r")
    expect(lecturer("#upload [name=role_3]")).to_have_value("label_column")
    choose(lecturer, "encoding", "utf-8")
    expect(lecturer("#upload-error")).to_contain_text("not written in utf-8")
    choose(lecturer, "encoding", "cp1251")
    expect(lecturer("#upload-preview")).to_contain_text("Вкусно A0")
    expect(above(lecturer, "место")).to_have_value("label_column")
    expect(above(lecturer, "оценка")).to_have_value("source_column")

    choose_file(lecturer, texts(word="Žluťoučký", A=30, B=30), "iso8859-2")
    expect(above(lecturer, "label")).to_have_value("label_column")
    choose(lecturer, "encoding", "another")
    lecturer.page.get_by_label("Name of the encoding").fill("ISO-8859-2")
    lecturer.page.keyboard.press("Enter")
    expect(lecturer("#upload-preview")).to_contain_text("Žluťoučký A0")
    expect(lecturer.button("Use this data")).to_be_enabled()


def test_a_dialog_that_is_closed_while_it_reads_finishes_when_it_is_opened_again(lecturer):
    lecturer.page.route("**/datasets/preview?*", lambda route: None, times=1)
    with lecturer.page.expect_request("**/datasets/preview?*"):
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
    lecturer.use_data()
    expect(lecturer.until()("#lead .ytitle")).to_contain_text("forum")
    expect(lecturer.field("test_size").locator("input[type=text]")).to_have_value("286")


def test_a_question_is_asked_in_the_pages_language(visit, origin):
    lecturer = visit(f"{origin}{LINE}&lang=zh").until()
    choose_file(open_dialog(lecturer, "使用自己的数据…"), texts("text,label,shop", A=30, B=30))
    expect(lecturer("#upload-questions")).to_contain_text("哪一列是来源")
    expect(lecturer("#upload-comparison")).to_contain_text("60 条文本")


def test_one_click_accepts_and_a_correction_keeps_the_other_choices(visit, origin, http):
    table = "model,day,dusk,night\nA,76.1,60.5,0.3\nB,81.2,70.5,0.4\nC,55.5,40.5,0.2\n"
    lecturer = with_models(visit, origin, http)
    comparison = lecturer("#upload-comparison")
    choose_file(lecturer, table)
    expect(comparison).to_contain_text("3 models, day against dusk.")
    lecturer.use_data()
    expect(lecturer("#lead .ytitle")).to_contain_text("dusk")

    give_role(open_dialog(lecturer), "night", "id_column")
    expect(comparison).to_have_text(
        "3 models, night against dusk. For example, A scores 30.0% and 60.5%."
    )
    choose(lecturer, "id_unit", "percent")
    give_role(lecturer, "night", "ood_column")
    expect(comparison).to_have_text(
        "3 models, dusk against night. For example, A scores 60.5% and 0.3%."
    )
    lecturer.use_data()
    expect(lecturer("#lead .ytitle")).to_contain_text("night")
    for name in ("mine.csv", "mine.csv (2)"):
        expect(lecturer.field("dataset").get_by_text(name, exact=True)).to_have_count(1)
