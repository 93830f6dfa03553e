"""What is typed into a control is the page's value, and a mistake in it is named and marked."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, PHONE, query_of

TRANSFORMS = '/lab/augmentation?repeats=1&steps=30&copies=2&transforms=[{"shift":1,"flips":0}]'


def box(visitor, name):
    return visitor.field(name).locator("input[type=text]").last


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_share_takes_a_value_that_was_typed_without_enter(visit, origin, http, screen):
    lecturer = visit(origin + LINE, **screen).until()
    box(lecturer, "unseen_share").fill("80")

    # Safari leaves the focus in the box when a button is tapped, and so does a scripted click.
    with lecturer.page.expect_request("**/qr?*") as drawn:
        lecturer("#open-share").dispatch_event("click")

    link = lecturer("#share-lab").input_value()
    assert query_of(link)["unseen_share"] == "0.8"
    assert drawn.value.post_data_json == {"url": link}
    run = lecturer("#share-run").input_value().partition("/r/")[2]
    lecturer.until()
    assert http.get(f"/api/v1/runs/{run}").json()["params"]["unseen_share"] == 0.8


def test_pin_and_download_take_a_value_that_was_typed_without_enter(visit, origin):
    lecturer = visit(origin + DIGITS).until()

    box(lecturer, "test_flips").fill("5")
    lecturer.tool("Pin")
    expect(lecturer.button("Unpin")).to_be_visible()
    assert lecturer.query["test_flips"] == "5"
    assert "test_flips=5" in lecturer.query["view.pin"]

    box(lecturer, "test_flips").fill("7")
    lecturer("#downloads summary").click()
    run = json.loads(lecturer.download(lecturer.button("Run as JSON")))
    assert run["params"]["test_flips"] == 7


def test_a_slider_moves_to_the_typed_value_and_steps_on_from_there(visit, origin):
    student = visit(origin + LINE).until()
    slider = student.field("unseen_share").get_by_role("slider")

    box(student, "unseen_share").fill("80")
    slider.focus()
    expect(slider).to_have_value("0.8")
    slider.press("ArrowRight")

    assert student.until().query["unseen_share"] == "0.85"


def test_a_comma_may_mark_thousands_or_decimals_or_separate_values(visit, origin):
    student = visit(origin + LINE).until()

    student.type("sizes", "2,048").type("test_size", "1,000").type("unseen_share", "12,5")
    student.type("mixture_sizes", "8,16,128").until()

    wanted = {"sizes": "16,64,256,2048", "test_size": "1000", "unseen_share": "0.125"}
    assert student.query.items() >= {**wanted, "mixture_sizes": "8,16,128,256"}.items()


def test_typing_survives_an_answer_that_changes_what_the_control_allows(visit, origin):
    student = visit(origin + LINE).until()
    student.type("test_size", "300")
    box(student, "sizes").fill("32")
    expect(student.page).to_have_url(re.compile("test_size=300"))

    box(student, "sizes").press("Enter")

    assert student.until().query["sizes"] == "16,32,64,256"


def test_removing_the_only_item_to_enter_another_is_no_error(visit, origin):
    student = visit(origin + DIGITS.replace("20,80", "20")).until()

    student.button("Remove 20").click()

    expect(student.field("sizes")).to_contain_text("Add at least one")
    expect(student(".error:visible, #settings .wrong")).to_have_count(0)
    student.page.keyboard.type("40\n")
    assert student.until().query["sizes"] == "40"
    expect(student.field("sizes")).not_to_contain_text("Add at least one")


def test_a_repeated_row_is_named_and_marked_and_stops_the_tools_until_it_is_mended(visit, origin):
    student = visit(origin + TRANSFORMS).until()
    student.button("+ Add a row").click()
    cell = student.until().page.get_by_label("Shift, row 2")

    cell.fill("1")
    student.tool("Share")

    editor = student.field("transforms")
    expect(editor.get_by_role("alert")).to_contain_text("Row 2 is the same as row 1.")
    expect(cell).to_be_focused()
    expect(editor.locator("[data-item='0'] .wrong")).to_have_count(0)
    expect(cell).to_have_attribute("aria-invalid", "true")
    expect(student("#share")).to_be_hidden()
    cell.fill("3")
    expect(student.tool("Share")("#share")).to_be_visible()


@pytest.mark.usefixtures("mirror")
def test_the_servers_refusal_is_in_the_pages_words_and_marks_the_item(visit, origin):
    address = origin + LINE + "&dataset=real_reviews&test_size=100&lang=zh"
    student = visit(address).until().expect_error("422")
    before = student.page.url

    student.type("sizes", "5000").until("refused")

    error = student.field("sizes").get_by_role("alert")
    expect(error).to_contain_text(student.field("sizes").locator("legend").inner_text())
    expect(error).not_to_contain_text("size")
    expect(student("#settings .wrong")).to_have_text(["5000"])
    assert student.page.url == before
    student("#settings .wrong").click()
    expect(student.until()("#settings .wrong")).to_have_count(0)
