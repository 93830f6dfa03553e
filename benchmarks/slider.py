"""How soon `shift` shows a slider's new value. `python -m benchmarks.slider`.

Chromium moves each of the three sliders to six values that nobody has tried, on a server with two
workers. The time is from the slider's event to the frame after the picture's data has changed.
"""

import sys
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.serving import serve
from tests.browser.conftest import CHROMIUM, FLAGS
from tests.browser.visitor import Visitor

TARGET = 0.5  # seconds
MOVE = """(slider, value) => new Promise((resolve) => {
    const drawn = () => JSON.stringify(document.querySelector("#lead .js-plotly-plot").data.map(({ x }) => x));
    const [before, start] = [drawn(), performance.now()];
    slider.value = +slider.min + value * (slider.max - slider.min);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    const end = () => resolve((performance.now() - start) / 1000);
    const look = () => (drawn() === before ? setTimeout(look, 10) : requestAnimationFrame(end));
    look();
})"""  # noqa: E501

if __name__ == "__main__":
    with serve() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        student, times = Visitor(browser.new_page()).open(f"{server.url}/lab/shift").until(), []
        for name in "covariate", "label", "concept":
            for value in 0.1, 0.2, 0.3, 0.4, 0.5, 0.6:
                times.append(student.field(name).locator("[type=range]").evaluate(MOVE, value))
                student.until()
    print(f"The median change takes {median(times):.2f} s, and the slowest {max(times):.2f} s.")
    sys.exit(max(times) > TARGET)
