"""The Share dialog, and what a student gets from the links that it makes."""

import re

from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, PHONE, query_of


def sharing(visit, url):
    lecturer = visit(url).until()
    lecturer.button("Share").click()
    expect(lecturer("#share")).to_be_visible()
    return lecturer


def test_both_links_can_be_copied_on_plain_http_and_give_the_same_numbers(visit, origin):
    lecturer = sharing(visit, origin + DIGITS)
    assert lecturer.page.evaluate("navigator.clipboard") is None
    for field, path in [("share-lab", "/lab/sample-size?"), ("share-run", "/r/")]:
        link = lecturer(f"#{field}").input_value()
        assert path in link
        lecturer(f"[data-copy={field}]").click()
        paper = lecturer.page.get_by_label("Your question to the class")
        paper.press("ControlOrMeta+v")
        expect(paper).to_have_value(link)
        paper.clear()
        assert visit(link).until().numbers() == lecturer.numbers()


def test_a_server_on_loopback_says_that_students_cannot_reach_it_and_what_to_do(visit, server):
    lecturer = sharing(visit, server.url + DIGITS)
    expect(lecturer("#loopback")).to_contain_text("--host 0.0.0.0")


def test_the_qr_code_holds_the_link_and_can_fill_the_screen(visit, origin):
    lecturer = sharing(visit, origin + DIGITS)
    expect(lecturer("#qr")).to_be_visible()
    with lecturer.page.expect_request("**/qr?*") as asked:
        lecturer.page.get_by_label("The code opens").select_option("run")
    assert asked.value.post_data_json == {"url": lecturer("#share-run").input_value()}

    lecturer.button("Fill the screen").click()
    box = lecturer("#qr").bounding_box()
    assert (box["width"], box["height"], box["y"]) == (800, 800, 0)
    assert lecturer("#qr").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_the_link_carries_a_title_a_question_and_a_choice_of_controls_as_text(visit, origin):
    title, question = "<img src=x> 第三周 & more", "Is 100% good?\nSay why = how."
    lecturer = sharing(visit, origin + DIGITS)
    lecturer.page.get_by_label("Your title").fill(title)
    lecturer.page.get_by_label("Your question to the class").fill(question)
    lecturer.page.get_by_label("Show only some of the controls").check()
    for box in lecturer("#share-controls input").all():
        box.set_checked(box.input_value() in ("hidden", "test_flips"))

    student = visit(lecturer("#share-lab").input_value()).until()

    assert student("h1").inner_text() == title
    assert student("#question").inner_text() == question
    controls = student("#settings .field:visible").evaluate_all(
        "all => all.map(f => f.dataset.setting)"
    )
    assert sorted(controls) == ["hidden", "test_flips"]
    expect(student("#presets")).to_have_count(0)
    student.type("hidden", "8").until().button("Reset").click()
    assert student.until().query == query_of(lecturer("#share-lab").input_value())


def test_a_link_may_show_no_controls_at_all(visit, origin):
    student = visit(origin + DIGITS + "&view.controls=").until()
    expect(student("#settings")).to_be_hidden()
    expect(student.button("Compare")).to_be_hidden()
    assert student.query["view.controls"] == ""


def test_guess_first_hides_the_result_until_the_guess_and_then_shows_both(visit, origin):
    lecturer = sharing(visit, origin + DIGITS)
    lecturer.page.get_by_label("Guess first: hide").check()
    student = visit(lecturer("#share-lab").input_value(), **PHONE).until("asking")

    expect(student("#finding")).to_be_empty()
    expect(student(".js-plotly-plot, #table td, .card")).to_have_count(0)
    for part in ("#tabs", "#presets", "#downloads"):
        expect(student(part)).to_be_hidden()

    student.page.get_by_label("Your guess, in percent").fill("97")
    student.button("Show the result").tap()

    # A phone lays the table out differently, so only the scores in it are compared.
    (*shown, table), (*expected, wide) = student.until().numbers(), lecturer.numbers()
    assert shown == expected
    assert re.findall(r"\d\.\d%", table) == re.findall(r"\d\.\d%", wide) != []
    result = re.search(r"You said 97%, but it is (\d+)%", student("#verdict").inner_text())
    scores = re.findall(r"(\d\d\.\d)%", student("#table tbody tr").last.text_content())
    assert any(abs(float(score) - int(result[1])) <= 0.5 for score in scores)
    expect(student("#tabs")).to_be_visible()

    student.type("test_flips", "5").until()
    expect(student("#guess")).to_be_hidden()
