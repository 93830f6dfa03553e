"""Charts fit their screen."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import LINE, PHONE
from tests.serving import eventually

MIXTURES = [{"imdb": 0.5 - n / 50, "yelp": 0.25 + n / 50, "amazon": 0.25} for n in range(10)]


@pytest.mark.usefixtures("mirror")
def test_a_long_legend_on_a_phone_takes_no_room_from_the_plot(visit, origin):
    mixtures = [{source: round(share, 2) for source, share in one.items()} for one in MIXTURES]
    query = "dataset=real_reviews&repeats=1&sizes=32,128&mixture_sizes=64&mixture_models=bow_logreg"
    address = f"{origin}/lab/line?{query}&mixtures={quote(json.dumps(mixtures))}"
    student = visit(address, **PHONE).until().tab("charts")

    student("#lead").get_by_label("Every series").check()
    expect(student("#lead .legendtext").nth(15)).to_be_attached()
    expect(student("#further .plot").last.locator(".nsewdrag")).to_be_visible()
    for chart in student(".js-plotly-plot").all():
        plot = chart.locator(".nsewdrag").bounding_box()
        assert plot["height"] > 200
        assert plot["width"] > 170
    whole, plot, legend = (
        student(f"#lead {part}").bounding_box() for part in (".plot", ".nsewdrag", ".legend")
    )
    assert plot["y"] + plot["height"] < legend["y"]
    assert legend["y"] + legend["height"] <= whole["y"] + whole["height"] + 1
    assert not student.scrolls_sideways()


def test_presenting_enlarges_the_chart_and_its_type_and_fits_any_projector(visit, origin):
    lecturer = visit(origin + LINE, viewport={"width": 1920, "height": 1080}).until()
    before = lecturer("#lead .plot").bounding_box()
    size = "parseFloat(document.querySelector('#lead .xtitle').style.fontSize)"
    small = lecturer.page.evaluate(size)

    lecturer.button("Present").click()

    # The chart is first drawn too tall, and settles once the page has measured what is above it.
    expect(lecturer(".sheet")).to_have_attribute("style", re.compile("--taken"))
    wanted = "parseFloat(getComputedStyle(document.querySelector('#lead .plot')).fontSize)"
    assert lecturer.page.evaluate(wanted) > 1.5 * small
    eventually(lambda: lecturer.page.evaluate(size) > 1.5 * small)
    after = lecturer("#lead .plot").bounding_box()
    assert after["width"] > before["width"]
    assert after["height"] > before["height"]
    assert lecturer.query["view.present"] == "1"
    expect(lecturer(".sheet")).to_be_in_viewport(ratio=1)
    lecturer.page.set_viewport_size({"width": 1280, "height": 720})
    expect(lecturer(".sheet")).to_be_in_viewport(ratio=1)

    lecturer.page.keyboard.press("Escape")
    expect(lecturer(".masthead")).to_be_visible()
    assert "view.present" not in lecturer.query
