"""Every page, for everyone: axe-core, a phone's width, and the keyboard."""

import pytest
from playwright.sync_api import expect

from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests.browser.visitor import DIGITS, LINE, PHONE
from tests.labs.cases import brief


def check(visitor):
    """As the page is now: wide and light, then narrow and dark."""
    for scheme, viewport in [
        ("light", {"width": 1280, "height": 800}),
        ("dark", PHONE["viewport"]),
    ]:
        visitor.page.emulate_media(color_scheme=scheme)
        visitor.page.set_viewport_size(viewport)
        assert visitor.violations(grave=True) == [], scheme
        assert not visitor.scrolls_sideways()


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize("lab", LABS)
def test_a_lab_with_everything_unfolded(visit, origin, lab):
    student = visit(f"{origin}/lab/{lab}?{links.write(brief(LABS[lab]))}").until()
    student("details:not(.menu)").evaluate_all("all => all.forEach(part => part.open = true)")
    if student("#probe-tab").is_visible():
        expect(student.tab("probe")(".answer .card").first).to_be_visible()
    # Every tab's panel is shown at once, so that one pass of axe covers them all.
    student(".tab-panel").evaluate_all("all => all.forEach(panel => panel.hidden = false)")
    check(student)


@pytest.mark.parametrize("path", ["/", "/docs", "/lab/nothing"])
def test_the_other_pages(visit, origin, path):
    student = visit().expect_error("404").open(origin + path)
    expect(student("h1")).to_be_visible()
    if path == "/":
        student(".preview").first.scroll_into_view_if_needed()
        expect(student(".preview .point").first).to_be_visible()
    check(student)


def test_the_dialogs(visit, origin):
    lecturer = visit(origin + LINE + "&view.controls=dataset,seed").until()
    for opener, ready in [
        ("Share", "#qr"),
        ("Compare", "#grid-form"),
        ("Use your own data…", "#drop"),
    ]:
        lecturer.page.set_viewport_size({"width": 1280, "height": 800})
        lecturer.button(opener).click()
        expect(lecturer(ready)).to_be_visible()
        if ready == "#drop":
            lecturer.button("Try the sample file").click()
            expect(lecturer("#upload-preview")).to_be_visible()
        check(lecturer)
        assert lecturer("dialog[open]").evaluate("box => box.scrollWidth <= box.clientWidth")
        lecturer.page.keyboard.press("Escape")


def test_the_undo_notice_an_error_and_the_tools_menu(visit, origin):
    student = visit(origin + DIGITS + "&hidden=8&view.controls=hidden", **PHONE).until()
    student.type("hidden", "16").until().button("Reset").tap()
    expect(student.button("Undo")).to_be_in_viewport()
    student.until().type("hidden", "0")
    student.button("Tools").tap()
    check(student)


def test_a_guess_and_its_verdict_in_chinese(visit, origin):
    view = "&lang=zh&view.guess=1&view.question=Why&view.pin=repeats=1&hidden=x"
    student = visit(origin + DIGITS + view).until("asking")
    check(student)
    student("#guess button").click()
    check(student.until())


def test_a_lab_can_be_worked_by_keyboard_alone(visit, origin):
    student = visit(origin + DIGITS).until()
    press = student.page.keyboard.press

    def tab_to(selector):
        for _ in range(80):
            press("Tab")
            if student(":focus").evaluate_all("(all, s) => all[0]?.matches(s)", selector):
                return expect(student(":focus")).to_have_css("outline-style", "solid")
        raise AssertionError(f"Tab never reached {selector}")

    tab_to("#open-share")
    press("Enter")
    expect(student("#share")).to_be_visible()
    press("Escape")
    expect(student.button("Share")).to_be_focused()

    tab_to("[data-setting=test_flips] [type=range]")
    press("ArrowRight")
    assert student.until().query["test_flips"] == "2"
    expect(student("[data-setting=test_flips] [type=range]")).to_be_focused()

    tab_to("[data-setting=sizes] button")
    press("Enter")
    assert student.until().query["sizes"] == "80"
    expect(student.button("Remove 80")).to_be_focused()

    tab_to("#tabs button")
    for key in ["End", "ArrowLeft", "ArrowLeft", "Enter"]:
        press(key)
    expect(student("#table")).to_be_visible()
    tab_to("#table th button")
    press("Enter")
    expect(student("#table [aria-sort]")).to_have_count(1)


def test_the_check_notices_one_faint_text_among_its_like(visit):
    reader, faint = visit(), '<p style="color: #ccc">Faint words</p>'
    reader.page.set_content(f"<main><p>Plain words</p>{faint}<p>Plain words</p></main>")
    assert [rule for rule, *_where in reader.violations("main")] == ["color-contrast"]
