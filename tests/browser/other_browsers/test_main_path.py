"""The main path in Firefox and WebKit: change a setting, share it, read a formula, draw a digit."""

import pytest

from tests.browser.other_browsers import drivers
from tests.browser.visitor import DIGITS, query_of

IS_DONE = "document.querySelector('main').dataset.state === 'done'"
HEIGHTS = "document.querySelector('#lead .js-plotly-plot').data.map(trace => trace.y)"
VALUE = "document.querySelector(arguments[0]).value"
CLEAR = """[...document.querySelectorAll("#probe-input button")]
    .find(button => button.textContent === "Clear").click()"""
RECORD_DRAWINGS = """(original => window.fetch = (url, options) => {
    if (url.includes("/probe?")) window.drawing = JSON.parse(options.body).input.pixels;
    return original(url, options);
})(fetch) && null"""


def middle(cell):
    """The middle of a cell of the 8 by 8 pad, as shares of the pad's width and height."""
    row, column = divmod(cell, 8)
    return (column + 0.5) / 8, (row + 0.5) / 8


@pytest.mark.parametrize("launch", [drivers.firefox, drivers.webkit], ids=["firefox", "webkit"])
def test_the_main_path(server, tmp_path, launch):
    with launch(tmp_path) as student:
        student.open(server.url + DIGITS)
        student.until(IS_DONE)
        before = student.evaluate(HEIGHTS)
        assert student.box("#lead .point")["width"] > 0

        student.type("#setting-test_flips", "6")
        student.click("#open-share")
        assert student.box("#qr:not(.stale)")["width"] > 100
        assert query_of(student.evaluate(VALUE, "#share-lab"))["test_flips"] == "6"
        student.click("#share .dialog-head button")
        student.until(IS_DONE)
        assert student.evaluate(HEIGHTS) != before

        student.click("#explanation-tab")
        base, power = (student.box(f"#lesson msup > :{part}-child") for part in ("first", "last"))
        assert power["height"] < base["height"]
        assert power["left"] >= base["right"] - 1

        # The bar of a 7 is drawn first, and then its stem from under the end of the bar.
        student.evaluate(RECORD_DRAWINGS)
        student.click("#probe-tab")
        student.box(".answer .card")
        student.evaluate(CLEAR)
        bar, stem = [10, 11, 12, 13], [21, 29, 37, 45]
        for cells in (bar, stem):
            student.stroke(".pad", *map(middle, cells))
        student.until("arguments[0].every(cell => window.drawing?.[cell] > 0.5)", bar + stem)
        assert student.evaluate("window.drawing[56]") == 0

        student.evaluate("history.back()")
        student.until("!location.search.includes('test_flips') && " + IS_DONE)
        assert student.evaluate(HEIGHTS) == before
        assert student.evaluate("document.querySelector('#script-failure').hidden")
