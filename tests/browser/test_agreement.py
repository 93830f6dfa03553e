"""After any typing, clicks, presets and Back, the page's four accounts of its settings agree."""

import random
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from shiftlab.engine.requests import links
from tests.browser.visitor import DIGITS, query_of

API = "/api/v1/experiments/sample-size"
NUMBERS = {"test_flips": range(7), "train_shift": range(4), "hidden": (4, 8, 16)}
READ_CONTROLS = """(fields) => Object.fromEntries(fields.map((field) => {
    const chips = [...field.querySelectorAll(".removable")].map((chip) => chip.textContent);
    const value = chips.join(",") || field.querySelector("select, input[type=text]").value;
    return [field.dataset.setting, value];
}))"""


class Monkey:
    """Acts at random, without waiting for the page. `meant` is what its last action asked for."""

    def __init__(self, visitor, seed):
        self.visitor, self.random, self.meant = visitor, random.Random(seed), {}

    def act(self):
        actions = [self.type, self.type, self.slide, self.add_size, self.choose_digits]
        action = self.random.choice([*actions, self.preset, self.back, self.back, self.pin])
        self.meant = action() or {}
        return action.__name__

    def _enter(self, name, number):
        box = self.visitor.field(name).locator("input[type=text]")
        box.fill(str(number))
        if key := self.random.choice(["Enter", "Tab", None]):
            box.press(key)

    def type(self):
        name = self.random.choice(list(NUMBERS))
        self._enter(name, number := self.random.choice(NUMBERS[name]))
        return {name: number}

    def add_size(self):
        self._enter("sizes", self.random.choice([10, 20, 40]))

    def slide(self):
        slider = self.visitor.field("test_flips").get_by_role("slider")
        slider.press(self.random.choice(["ArrowLeft", "ArrowRight"]))

    def choose_digits(self):
        digits = self.random.choice(["handwritten", "seven_segment"])
        self.visitor.field("dataset").locator("select").select_option(digits)
        return {"dataset": digits}

    def preset(self):
        name = self.random.choice(["noiseless-test", "wider-shift", "handwritten"])
        self.visitor(f"#explanation-panel [data-preset={name}]").first.click()

    def back(self):
        if self.visitor.page.evaluate("navigation.canGoBack"):
            self.visitor.page.go_back()

    def pin(self):
        self.visitor("#pin").click()


@pytest.mark.parametrize("seed", [1, 2])
def test_the_controls_the_address_the_shared_link_and_the_run_agree(visit, origin, http, seed):
    # The link fixes a few training steps, so that even the presets' runs are quick.
    controls = "dataset,train_shift,test_flips,sizes,hidden"
    student = visit(f"{origin}{DIGITS}&view.controls={controls}&view.tab=explanation").until()
    schema, monkey, done = http.get(API).json()["schema"], Monkey(student, seed), []

    def resolved(url):
        pairs = [pair for pair in query_of(url).items() if not links.is_reserved(pair[0])]
        return http.post(f"{API}/resolve", json=links.parse(pairs, schema)).json()

    for _ in range(6):
        done += [monkey.act() for _ in range(monkey.random.randint(1, 4))]
        expect(student.tool("Share")("#share")).to_be_visible()
        link, run_link = (student(f"#share-{kind}").input_value() for kind in ("lab", "run"))
        student.page.keyboard.press("Escape")
        address = resolved(student.until().page.url)
        params, run = address["params"], address["run"]

        assert params.items() >= monkey.meant.items(), done
        assert query_of(link) == student.query, done
        assert urlsplit(run_link).path == f"/r/{run}", done
        shown = student("#settings .field").evaluate_all(READ_CONTROLS)
        assert shown == {name: links.to_text(params[name]) for name in shown}, done
        drawn = [request.url for request in student.requests if "/figures?" in request.url]
        assert f"/runs/{run}/" in drawn[-1], done
        findings = http.get(f"/api/v1/runs/{run}").json()["result"]["findings"]
        assert student("#finding").inner_text() == findings[0], done
