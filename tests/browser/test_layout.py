"""A lab is short, works under a thumb, and keeps the rest in tabs that the address names."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, PHONE, query_of
from tests.serving import eventually

SMALL_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}
DEBIAS = "/lab/debias?repeats=1&steps=400"


def span(locator):
    box = locator.bounding_box()
    return box["y"], box["y"] + box["height"]


@pytest.mark.parametrize("phone", [PHONE, SMALL_PHONE], ids=["390x844", "360x640"])
def test_on_a_phone_every_control_is_under_the_thumb_and_on_screen_with_the_chart(
    visit, origin, phone
):
    student = visit(origin + LINE, **phone).until()
    height = phone["viewport"]["height"]
    axes, dock = student("#lead .nsewdrag").first, student("#settings")

    expect(student("#finding")).to_be_in_viewport(ratio=1)
    assert span(axes)[0] + 40 < span(dock)[0]
    assert student.page.evaluate("document.documentElement.scrollHeight") < 2.5 * height
    expect(student("#tools button:visible")).to_have_count(0)

    for name in ("dataset", "unseen_share", "models", "sizes", "mixtures", "seed"):
        field = student.field(name)
        expect(student("#settings .field:visible")).to_have_count(1)
        assert height / 2 < span(field)[0] < height - 80
        assert span(axes)[0] >= 0
        assert span(axes)[1] <= span(dock)[0]
        assert not student.scrolls_sideways()

    before, slider = student.traces(), student.field("unseen_share").get_by_role("slider")
    student.page.evaluate("scrollTo(0, 0)")
    slider.tap(position={"x": 20, "y": 20})
    assert student.until().traces() != before
    assert 0 <= span(axes)[0] < span(axes)[1] <= span(dock)[0]

    expect(student.tool("Share")("#share")).to_be_visible()
    student.page.keyboard.press("Escape")
    expect(student("#tools-toggle")).to_be_focused()


def test_a_lab_opens_in_two_screens_with_its_controls_whole_and_the_rest_one_click_away(
    visit, origin
):
    student = visit(origin + DEBIAS, viewport={"width": 1440, "height": 900}).until()
    assert student.page.evaluate("document.documentElement.scrollHeight") < 2 * 900
    assert student("#settings").evaluate("panel => panel.scrollHeight <= panel.clientHeight")
    expect(student(".tab-panel:visible")).to_have_count(0)

    contents = {
        "findings": "li",
        "charts": ".js-plotly-plot",
        "probe": ".answer .card",
        "data": ".card",
        "table": "td",
        "explanation": "p",
        "script": "pre",
    }
    for name, part in contents.items():
        expect(student.tab(name)(f"#{name}-panel {part}").first).to_be_visible()
        expect(student(".tab-panel:visible")).to_have_count(1)
        assert student.query["view.tab"] == name


def test_the_open_tab_lasts_through_a_change_a_reload_and_a_shared_link(visit, origin):
    student = visit(origin + DIGITS + "&view.tab=table").until()
    student.type("test_flips", "3").until().page.reload()
    expect(student.until()("#table td").first).to_be_visible()

    expect(student.tool("Share")("#share")).to_be_visible()
    assert query_of(student("#share-lab").input_value())["view.tab"] == "table"
    assert "view.tab" not in student("#share-embed").input_value()


def test_a_link_to_a_section_opens_its_tab(visit, origin):
    student = visit(origin + DIGITS + "#lesson").until()
    expect(student("#lesson h2")).to_be_in_viewport()
    assert student.query["view.tab"] == "explanation"


def test_without_scripts_the_explanation_can_still_be_read(visit, origin):
    expect(visit(origin + DIGITS, java_script_enabled=False)("#lesson p").first).to_be_visible()


def test_present_fits_1024_by_768_with_a_legend_a_question_and_a_pin(visit, origin):
    pin = LINE.partition("?")[2].replace("&", "%26")
    view = f"&unseen_share=0.8&view.present=1&view.question=Which+leave+the+line%3F&view.pin={pin}"
    lecturer = visit(origin + LINE + view, viewport={"width": 1024, "height": 768}).until()

    eventually(lambda: span(lecturer(".sheet"))[1] <= 768, seconds=30)
    for part in ("#question", "#finding", "#comparison", "#lead .legend"):
        assert 0 <= span(lecturer(part))[0] < span(lecturer(part))[1] <= 768
    assert lecturer("#lead .nsewdrag").first.bounding_box()["height"] > 200
