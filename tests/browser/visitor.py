"""One person at one page."""

import re
from urllib.parse import parse_qsl, urlsplit

from axe_playwright_python.sync_playwright import Axe

PATIENCE = 120_000  # milliseconds; CI machines are slow and busy

DIGITS = "/lab/sample-size?repeats=1&steps=60&sizes=20,80"
LINE = (
    "/lab/line?repeats=1&models=bow_logreg,naive_bayes&sizes=16,64,256&test_size=400"
    "&mixture_sizes=256&mixture_models=bow_logreg"
)
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# The reporter spares axe describing the thousands of elements that pass. Contrast is most of its
# work, and is measured for one of the texts that have the same type, colours and backgrounds.
VIOLATIONS = """async (within) => {
    const run = async (what, rules) => (await axe.run(what, { reporter: "no-passes", ...rules })).violations;
    const ground = (node) => {
        if (!node) return "";
        const { backgroundColor, backgroundImage, opacity } = getComputedStyle(node);
        const own = [backgroundColor, backgroundImage, opacity, node.matches(":disabled")].join();
        return ground(node.parentElement) + (own === "rgba(0, 0, 0, 0),none,1,false" ? "" : own);
    };
    const texts = new Map();
    for (const node of document.querySelectorAll(`${within}, ${within} *`)) {
        const words = [...node.childNodes].filter(({ nodeType }) => nodeType === Node.TEXT_NODE);
        const text = words.map(({ data }) => data).join("") || node.value || "";
        if (!/[\\p{L}\\p{N}]/u.test(text) || !node.checkVisibility({ visibilityProperty: true })) continue;
        const { color, fill, fontSize, fontWeight } = getComputedStyle(node);
        const look = [node.localName, node.getAttribute("class"), color, fill, fontSize, fontWeight];
        texts.set(look + ground(node), node);
    }
    return [
        ...(await run(within, { rules: { "color-contrast": { enabled: false } } })),
        ...(texts.size ? await run([...texts.values()], { runOnly: ["color-contrast"] }) : []),
    ];
}"""  # noqa: E501


def in_class(url):
    return url.replace("127.0.0.1", "class.test")


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def centre(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


class Visitor:
    def __init__(self, page):
        self.page = self._document = page
        self.requests = []
        self._errors = []
        self._expected = []
        self._origins = set()
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self._errors.append(error.stack or error.message))
        page.on("console", lambda line: line.type == "error" and self._errors.append(line.text))

    def __call__(self, selector):
        return self._document.locator(selector)

    def within(self, frame):
        self._document = self.page.frame_locator(frame)
        return self

    def open(self, url):
        self.allow_origin(url)
        self.page.goto(url)
        return self

    def allow_origin(self, url):
        self._origins.add(urlsplit(url).netloc)

    def expect_error(self, pattern):
        """Chromium logs every refused request, even one that the page handles."""
        self._expected.append(pattern)
        return self

    def faults(self):
        errors = [e for e in self._errors if not any(re.search(p, e) for p in self._expected)]
        places = [urlsplit(request.url) for request in self.requests]
        foreign = [
            p for p in places if p.scheme.startswith("http") and p.netloc not in self._origins
        ]
        return errors + [place.geturl() for place in foreign]

    def until(self, state="done"):
        """A failure ends the wait at once, with the page's own reason."""
        self(f"main:is([data-state={state}], [data-state=failed])").wait_for(state="attached")
        assert state == "failed" or self("#failure:visible p").all_inner_texts() == []
        return self

    def button(self, name):
        return self._document.get_by_role("button", name=name, exact=True)

    def field(self, name):
        """A setting's control, brought out of "More settings" or a phone's dock if need be."""
        field, chip = self(f"#settings [data-setting={name}]"), self(f"[data-chooses={name}]")
        if field.is_visible():
            return field
        if chip.is_visible():
            chip.click()
        elif self(".dock select").is_visible():
            self(".dock select").select_option(name)
        else:
            for fold in self(f"#settings details:has([data-setting={name}])").all():
                if fold.get_attribute("open") is None:
                    fold.locator("summary").first.click()
        return field

    def tab(self, name):
        """Open one of the tabs under the chart, by its name in `view.tab`."""
        if self(f"#{name}-tab").get_attribute("aria-selected") != "true":
            self(f"#{name}-tab").click()
        return self

    def tool(self, name):
        """Click a button of the toolbar, which on a phone is behind a menu."""
        if self("#tools-toggle").is_visible():
            self("#tools-toggle").click()
        self.button(name).click()
        return self

    def type(self, name, text):
        box = self.field(name).locator("input[type=text]").last
        box.fill(text)
        box.press("Enter")
        return self

    @property
    def query(self):
        return query_of(self.page.url)

    def traces(self, within="#lead"):
        plot = self(f"{within} .js-plotly-plot").first
        return plot.evaluate("plot => plot.data.map(({ name, x, y }) => ({ name, x, y }))")

    def numbers(self):
        return self.traces(), self("#finding").inner_text(), self("#table tbody").text_content()

    def choose_files(self, files):
        """Give the upload dialog `files`, bytes by name, once its script has opened it."""
        self("#upload").wait_for()
        payloads = [{"name": n, "mimeType": "text/csv", "buffer": b} for n, b in files.items()]
        self("#upload-file").set_input_files(payloads)

    def use_data(self):
        """Accept the upload dialog's table. The page changes only once the table is stored."""
        self.button("Use this data").click()
        self("#upload").wait_for(state="hidden")
        return self

    def download(self, button):
        with self.page.expect_download() as started:
            button.click()
        return started.value.path().read_bytes()

    def violations(self, within="html", *, grave=False):
        """What axe-core finds wrong, or with `grave` only what is serious or critical."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        return [
            (rule["id"], node["target"], node["html"])
            for rule in self.page.evaluate(VIOLATIONS, within)
            if not grave or rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]

    def scrolls_sideways(self):
        return (
            self.page.evaluate("document.documentElement.scrollWidth")
            > self.page.viewport_size["width"]
        )
