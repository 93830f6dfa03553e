"""The fullest steps on a phone of 375 by 553, in Chromium and WebKit."""

from tests.browser.other_browsers import drivers

STEPS = ["line?step=8", "digits?step=9", "adversarial?step=5"]
IS_READY = """document.querySelector("main")?.dataset.state === "done"
    && !document.querySelector(".replay:is(.empty, .waiting)")"""
# What is cut off or covered. A replay's pictures must end above its play bar.
FAULTS = """(() => {
    const one = (selector) => document.querySelector(selector);
    const isCut = (node) => node && node.scrollHeight > node.clientHeight + 1;
    const [stage, bar] = [".with-panels .replay-stage", ".replay-transport"]
        .map((selector) => one(selector)?.getBoundingClientRect());
    return [
        (innerWidth !== 375 || innerHeight !== 553) && `the size, ${innerWidth} by ${innerHeight}`,
        document.documentElement.scrollWidth > 375 && "the width",
        isCut(one("#words")) && "the words",
        isCut(one(".as-replay")) && "the replay",
        stage && stage.bottom > bar.top + 1 && "the play bar",
    ].filter(Boolean);
})()"""
# WebKit's window cannot be made this small, so it frames the lesson, which only a draft allows.
OPEN_SMALL = """void document.body.append(Object.assign(document.createElement("iframe"), {
    src: arguments[0], style: "position: fixed; top: 0; width: 375px; height: 553px; border: 0",
    onload() { window.isFramed = true; },
}))"""


def in_frame(script):
    """The page's policy forbids `eval`, so the script is given the frame's own names."""
    names = "document, innerWidth, innerHeight"
    return f"(({{{names}}}) => {script})(frames[0])"


def test_in_chromium(visit, origin):
    student = visit(viewport={"width": 375, "height": 553}, has_touch=True, is_mobile=True)
    for step in STEPS:
        student.open(f"{origin}/lesson/{step}").page.wait_for_function(f"() => {IS_READY}")
        assert student.page.evaluate(FAULTS) == [], step


def test_in_webkit(server, http, tmp_path):
    with drivers.webkit(tmp_path) as student:
        for step in STEPS:
            id, _mark, query = step.partition("?")
            source = http.get(f"/api/v1/lessons/{id}/source").text
            draft = http.post("/api/v1/lesson-drafts", json={"source": source}).json()["id"]
            student.open(f"{server.url}/join")
            student.evaluate(OPEN_SMALL, f"/lesson/{draft}?{query}&ready={query[5:]}")
            # Until it has loaded, the frame holds a blank document and not the lesson.
            student.until("window.isFramed")
            student.until(in_frame(IS_READY))
            assert student.evaluate(in_frame(FAULTS)) == [], step
