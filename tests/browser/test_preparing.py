"""Preparing from the pages, and whether what is prepared is what their controls ask for."""

from playwright.sync_api import expect

from shiftlab.engine.requests.request import resolved
from shiftlab.engine.requests.schema import schema
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.gestures import slider_stops
from tests.browser.visitor import DIGITS
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import SAMPLE

SLIDE_THROUGH = """async (sliders) => {
  const script = document.querySelector("script[src$='masthead.js']").src;
  const { number } = await import(new URL("controls/simple.js", script));
  return sliders.map(([field, limits]) => {
    const values = new Set();
    const { node } = number({ id: "x", field, limits, change: (value) => values.add(value) });
    const slider = node.querySelector("input[type=range]");
    if (slider) slider.value = slider.min;
    for (let last; slider && slider.value !== last; slider.stepUp()) {
      last = slider.value;
      slider.dispatchEvent(new Event("input"));
    }
    return [...values];
  });
}"""


def test_the_server_knows_every_stop_of_every_labs_sliders(visit, origin):
    sliders = [
        (field, resolved(lab, preset, NO_DATASETS).limits.get(name))
        for lab in LABS.values()
        for preset in [{}, *(preset.settings for preset in lab.presets)]
        for name, field in schema(lab.settings)["properties"].items()
        if field.get("type") in ("integer", "number")
    ]
    sliders = list({repr(slider): slider for slider in sliders}.values())
    on_page = visit(origin + "/docs").page.evaluate(SLIDE_THROUGH, sliders)
    assert sum(map(len, on_page)) > 5000
    for slider, values in zip(sliders, on_page, strict=True):
        assert slider_stops(*slider) == values, slider


def test_share_prepares_the_runs_that_the_links_controls_then_ask_for(visit, origin):
    link = f"{origin}{DIGITS}&seed=41&train_shift=0&view.controls=sizes,train_shift"
    lecturer = visit(link).until().tool("Share")
    lecturer("#prepare-fold summary").click()
    summary = lecturer("#preparation [role=status]")
    expect(summary).to_contain_text(
        "all 12 runs that the controls can reach (100%). The server has 1 "
    )
    lecturer.button("Prepare").click()
    expect(summary).to_contain_text("Ready for a class")
    lecturer.button("Close").click()

    for gesture in (
        lambda: lecturer.field("train_shift").locator("input[type=range]").press("End"),
        lambda: lecturer.button("Remove 80").click(),
    ):
        with lecturer.page.expect_response("**/runs?*") as started:
            gesture()
        assert started.value.json()["status"] == "done"
        lecturer.until()


def test_a_lessons_tools_prepare_it(visit, http, origin):
    lesson = http.post("/api/v1/lessons", content=SAMPLE.replace("=60", "=62")).json()
    lecturer = visit(f"{origin}/lesson/{lesson['id']}?lang=zh").until()
    lecturer(".lesson-bar summary").click()
    lecturer.button("准备或导出").click()
    expect(lecturer("#preparation")).to_contain_text("全部 3 次运行")
    lecturer.button("准备").click()
    expect(lecturer("#preparation")).to_contain_text("已可用于上课")
