"""The pages work on iOS 15 and Chrome 100, and say so when a script fails."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS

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
