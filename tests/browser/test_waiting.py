"""Queues, failures, hidden tabs, and a server that dies."""

import json
import re
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, in_class
from tests.serving import eventually, serve
from tests.teaching.lessons.sample import SAMPLE

# Long enough to be interrupted. Each test takes its own seed, so that nothing is cached.
SLOW = "/lab/sample-size?repeats=20&steps=2000&hidden=64&sizes=160,320&seed="
RUNS = re.compile(r"/runs\?")
TURN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def amended(**changes):
    """Answers as the server did, but for `changes` to the run."""

    def answer(route):
        url = route.request.url.replace("class.test", "127.0.0.1")
        real = httpx.post(url, json=route.request.post_data_json, timeout=120).raise_for_status()
        route.fulfill(status=202, json=real.json() | changes)

    return answer


def test_charts_fill_in_while_models_train_and_a_run_left_behind_is_dropped(visit, origin, server):
    student = visit(origin + SLOW + "101").until("partial")
    expect(student("#status")).to_contain_text(re.compile(r"^\s*Provisional. Training: \d+ of 40"))
    expect(student("#lead .point").first).to_be_visible()
    for width in 390, 1280:
        student.page.set_viewport_size({"width": width, "height": 800})
        parts = ("#finding", "#status p", "#lead .plot")
        above, badge, below = (student(part).bounding_box() for part in parts)
        assert above["y"] + above["height"] <= badge["y"] <= below["y"] - badge["height"]

    with student.page.expect_response(lambda answer: answer.request.method == "DELETE") as dropped:
        student.type("repeats", "1")

    expect(student.until()("#status")).not_to_contain_text("Provisional")
    assert httpx.get(server.url + urlsplit(dropped.value.url).path).json()["status"] == "cancelled"


def test_a_lesson_shows_a_provisional_picture_and_drops_its_run_when_it_is_left(
    visit, origin, http
):
    slow = SAMPLE.replace("sizes=20&repeats=1&steps=60", "sizes=20&repeats=20&steps=2000&hidden=64")
    lesson = http.post("/api/v1/lessons", content=slow).raise_for_status().json()
    student = visit(f"{origin}/lesson/{lesson['id']}").until("partial")
    expect(student("#status")).to_contain_text("Provisional.")
    expect(student(".as-bars b")).to_have_text([re.compile(r"\d+%"), "?"])

    stream = next(request.url for request in student.requests if "/events?" in request.url)
    student.page.goto("about:blank")
    place = urlsplit(stream).path.removesuffix("/events")
    # Asking after a run subscribes to it, so this client gives it up again each time.
    eventually(lambda: http.delete(place) and http.get(place).json()["status"] == "cancelled", 20)


def test_a_hidden_tab_closes_its_stream_and_catches_up_when_shown(visit, origin):
    student = visit(origin + SLOW + "102").until("partial")
    with student.page.expect_event("requestfailed", lambda request: "/events" in request.url):
        student.page.evaluate(TURN, True)
    with student.page.expect_request("**/events?*"):
        student.page.evaluate(TURN, False)
    student.type("repeats", "1").until()


def test_a_page_that_is_left_drops_its_run_and_asks_again_when_it_comes_back(visit, origin, http):
    student = visit(origin + SLOW + "103").until("partial")
    # These are the events of a page that goes into the back/forward cache and out of it.
    with student.page.expect_response(lambda answer: answer.request.method == "DELETE") as dropped:
        student.page.evaluate(TURN, True)
        student.page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide'))")
    place = urlsplit(dropped.value.url).path
    assert http.get(place).json()["status"] == "cancelled"

    with student.page.expect_response(RUNS) as resumed:
        student.page.evaluate(TURN, False)
    assert resumed.value.json()["status"] != "cancelled"
    student.type("repeats", "1").until()


def test_figures_are_fetched_only_for_new_rows_and_only_while_they_can_be_seen(visit, origin, http):
    settings = {"repeats": 1, "steps": 60, "sizes": [20, 80]}
    done = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=settings).json()
    draft = done["result"] | {"rows": done["result"]["rows"][:1], "partial": True}
    going = done | {"status": "running", "result": draft}
    student, streams = visit(), []
    student.page.route(RUNS, lambda route: route.fulfill(status=202, json=going))
    student.page.route("**/events?*", lambda route: streams.append(route))

    def fetched():
        student.page.wait_for_timeout(1200)  # This is longer than the gap between two drafts.
        return sum("/figures?" in request.url for request in student.requests)

    expect(student.open(origin + DIGITS)("#lead .point").first).to_be_visible()
    # The stream ends without news, so the page asks again and gets the same rows.
    with student.page.expect_request("**/events?*"):
        streams[0].fulfill(body="")
    assert fetched() == 1

    student.page.evaluate("Object.defineProperty(document, 'hidden', {value: 1, configurable: 1})")
    streams[1].fulfill(body=f"event: end\ndata: {json.dumps(done)}\n\n")
    assert fetched() == 1
    student.page.evaluate(TURN, False)
    student.until()
    assert fetched() == 2


def test_the_finding_and_the_controls_do_not_wait_for_plotly(visit, origin):
    student, held = visit(), []
    student.page.route("**/plotly.min.js", lambda route: held.append(route))
    student.allow_origin(origin)
    student.page.goto(origin + DIGITS, wait_until="commit")
    expect(student("#lead [data-awaiting]")).to_be_visible()
    first = student.until("charting")("#finding").inner_text()
    assert "%" in first

    expect(student.type("test_flips", "6").until("charting")("#finding")).not_to_have_text(first)
    (plotly,) = held
    plotly.continue_()
    expect(student.until()("#lead .point").first).to_be_visible()
    expect(student("[data-awaiting]")).to_have_count(0)
    # A module that the page does not name would cost a slow network another round trip.
    named = student("link, script").evaluate_all("all => all.map(one => one.href ?? one.src)")
    assert {asked.url for asked in student.requests if asked.url.endswith(".js")} <= set(named)


def test_a_queued_run_shows_its_place_and_counts_its_wait_down(visit, origin):
    student, held = visit(), []
    queued = amended(status="queued", queue_position=17, expected_seconds=900, result=None)
    student.page.route(RUNS, queued, times=1)
    student.page.route("**/events?*", lambda route: held.append(route), times=1)
    with student.page.expect_request("**/events?*"):
        student.open(origin + DIGITS)

    expect(student("#status")).to_contain_text("number 17 in the queue")
    expect(student("#status")).to_contain_text(re.compile(r"Done in about 8\d\d s"))
    held[0].continue_()
    student.until()


def test_a_failed_run_gives_its_reason_and_can_be_tried_again(visit, origin):
    student = visit()
    error = {"title": "Failed", "status": 500, "detail": "A model took too long."}
    student.page.route(RUNS, amended(status="failed", error=error), times=1)

    student.open(origin + DIGITS).until("failed")
    expect(student("#failure")).to_contain_text("A model took too long.")
    student("#downloads summary").click()
    student.button("Rows as CSV").first.click()
    expect(student("#dropped")).to_contain_text("Nothing was downloaded")
    student.button("Try again").click()

    expect(student.until()("#failure")).to_be_hidden()
    assert student.traces()


def test_an_open_page_recovers_by_itself_after_the_server_is_killed_mid_run(visit, tmp_path):
    with serve(tmp_path) as first:
        address = in_class(first.url) + SLOW.replace("20&steps=2000", "6&steps=1000") + "0"
        student = visit().expect_error("net::ERR_")
        with student.page.expect_response("**/events?*"):
            student.open(address)
        first.process.kill()
        expect(student("#status")).to_contain_text("The server cannot be reached.")

    with serve(tmp_path, "--port", str(urlsplit(first.url).port)):
        expect(student.until()("#table")).to_contain_text("12 of 12")
        assert student.numbers() == visit(address).until().numbers()
        assert sum(request.is_navigation_request() for request in student.requests) == 1
