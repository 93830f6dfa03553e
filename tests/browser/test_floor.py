"""The pages work on iOS 15 and Chrome 100, and say so when a script fails."""

import re

import pytest
from playwright.sync_api import expect

from tests.api_types import declarations
from tests.browser.floor import ROOT, too_new_in_script, too_new_in_style
from tests.browser.visitor import DIGITS

STATIC = ROOT / "static"
POLYFILLED = {"at", "hasOwn", "structuredClone", "throwIfAborted", "showModal"}
# A browser that lacks one of these shows a page that is a little plainer and works the same.
COSMETIC = {
    *("accent-color", "appearance", "box-decoration-break", "cursor", "font-family", "resize"),
    *("overflow-wrap", "overscroll-behavior", "scroll-behavior", "scrollbar-width", "text-wrap"),
    *("text-decoration", "user-select", ":backdrop", ":focus-visible", ":-moz-progress-bar"),
}
AS_IOS_15 = """
    for (const [owner, ...names] of [
        [Array.prototype, "at", "with", "toSorted", "toReversed", "findLast", "findLastIndex"],
        [String.prototype, "at", "toWellFormed", "isWellFormed"],
        [Object, "hasOwn", "groupBy"],
        [window, "structuredClone", "requestIdleCallback"],
        [AbortSignal, "any", "timeout"],
        [AbortSignal.prototype, "throwIfAborted", "reason"],
        [HTMLDialogElement.prototype, "showModal", "close", "open"],
        [HTMLElement.prototype, "inert"],
    ]) for (const name of names) delete owner[name];
"""


def by_file(pattern, find, allowed):
    found = {
        path.name: {name for name in find(path.read_text()) if not allowed(name)}
        for path in STATIC.rglob(pattern)
    }
    assert found
    return {name: features for name, features in found.items() if features}


def test_no_script_needs_more_than_the_floor_and_its_polyfills():
    sources = " ".join(path.read_text() for path in [*STATIC.rglob("*.js"), *ROOT.glob("types/*")])
    sources += declarations()
    # The check goes by names, so it would mistake our own objects' keys for the browser's.
    own_keys = set(re.findall(r"[{,;]\s*(\w+)\??: ", sources))
    # Without `inert`, the probe merely takes input while new models are being trained.
    allowed = POLYFILLED | own_keys | {"inert"}

    def too_new(source):
        # A file's ending, as in `/site.zip` or `${name}.zip`, is no member of an object.
        return too_new_in_script(re.sub(r"(/\w+|\})\.\w+`", "`", source))

    assert by_file("*.js", too_new, lambda name: name.split(".")[-1] in allowed) == {}


def test_no_style_sheet_needs_more_than_the_floor():
    assert by_file("*.css", too_new_in_style, lambda name: name.split(": ")[0] in COSMETIC) == {}


def test_the_check_notices_what_is_too_new():
    script = "text.toWellFormed(); AbortSignal.any(all); reportError(e); /(?<=a)b/; list.map(f);"
    expected = {"toWellFormed", "AbortSignal.any", "reportError", "lookbehind"}
    assert too_new_in_script(script) - {"any"} == expected
    style = "a:has(b) { translate: 1px; color: color-mix(in srgb, red, blue); height: 9dvh }"
    expected = {":has", "translate", "color-mix()", "viewport or container unit"}
    assert too_new_in_style(style) == expected
    assert too_new_in_style(f"@supports selector(:has(a)) {{ {style} }}") == set()


def test_a_lab_works_without_the_functions_that_ios_15_lacks(visit, origin):
    student = visit()
    student.page.add_init_script(AS_IOS_15)

    student.open(origin + DIGITS + "&lang=en&view.title=Week+3&view.tab=probe").until()

    before = student.traces()
    assert student.type("test_flips", "6").until().traces() != before
    student("#probe").scroll_into_view_if_needed()
    expect(student(".answer .card").first).to_be_visible()
    expect(student.tool("Share")("#qr")).to_be_in_viewport()
    student("#share").get_by_role("button", name="Close").click()
    expect(student("#share")).to_be_hidden()
    expect(student("#script-failure")).to_be_hidden()


@pytest.mark.parametrize(
    "answer",
    [
        {"status": 404},
        {"content_type": "text/javascript", "body": "export const = ;"},
        {"content_type": "text/javascript", "body": "Promise.reject(new TypeError('too old'));"},
    ],
    ids=["missing", "unparsed", "throws"],
)
def test_a_script_that_fails_leaves_a_message(visit, origin, answer):
    student = visit().expect_error("404|Unexpected|too old")
    student.page.route("**/js/lab/tools.js", lambda route: route.fulfill(**answer))
    student.open(origin + DIGITS)
    expect(student("#script-failure")).to_contain_text("iOS 15, Chrome 100")
    expect(student("#script-failure")).to_be_in_viewport()
