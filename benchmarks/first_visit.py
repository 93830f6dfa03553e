"""A first visit on a slow network, timed in Chromium. `python -m benchmarks.hall first-visit`."""

from statistics import median

from playwright.async_api import async_playwright

from benchmarks.serving import provide
from benchmarks.student import visit
from tests.browser.conftest import CHROMIUM, FLAGS
from tests.browser.visitor import PATIENCE, PHONE, in_class

NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 1.6e6 / 8}
NETWORK["uploadThroughput"] = 0.75e6 / 8
TARGETS = {"question": 3, "finding": 3, "controls": 3, "chart": 5}  # seconds
VISITS = 3

# Scripts make the controls, so a control that is there works.
LAB = {
    "question": "h1",
    "finding": "#finding:not(:empty)",
    "controls": "#settings :is(input, select)",
    "chart": "#lead .main-svg .trace",
}
# A step has no finding, but its picture has a caption with the run's numbers.
LESSON = {
    "question": "#words > section:not([hidden]) h2",
    "finding": ".picture figcaption span",
    "controls": "#controls fieldset:enabled button, #question button",
    "chart": "#picture .main-svg .trace",
}
WATCH = """parts => window.seen = new Promise(resolve => {
    const times = {};
    const look = () => {
        for (const [name, selector] of Object.entries(parts)) {
            if (document.querySelector(selector)) times[name] ??= performance.now() / 1000;
        }
        if (Object.keys(parts).every(name => name in times)) resolve(times);
        else requestAnimationFrame(look);
    };
    // A browser draws no frame until it has the style sheets.
    requestAnimationFrame(look);
})"""


async def _timed(browser, url, parts):
    """The seconds until each part is on screen, and the requests and bytes until the last is."""
    async with await browser.new_context(**PHONE) as context:
        page, sizes = await context.new_page(), []
        session = await context.new_cdp_session(page)
        session.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
        await session.send("Network.enable")
        await session.send("Network.emulateNetworkConditions", NETWORK)
        await page.add_init_script(f"({WATCH})({parts})")
        await page.goto(url, wait_until="commit", timeout=PATIENCE)
        return await page.evaluate("seen") | {"requests": len(sizes), "bytes": sum(sizes)}


async def _pages(server, http):
    """Yield each page to time, once its run is finished, as it is on a warm server."""
    for experiment in "line", "adversarial":
        await visit(server.port, "lecturer", experiment, {})
        yield f"/lab/{experiment}", LAB
    lesson = http.get("/api/v1/lessons/line")
    if lesson.status_code == 404:  # The release has no lessons.
        return
    provide(server, "pretrained")
    for step in lesson.json()["steps"]:
        await visit(server.port, "lecturer", step["experiment"], step["settings"])
    # Step 1 shows two reviews. Step 3 is the first with a chart, so it has the most to load.
    yield "/lesson/line?step=3", LESSON


async def first_visit(server, http, students):
    """One student with an empty cache, at 1.6 Mbit/s and 150 ms."""
    met = True
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        async for path, parts in _pages(server, http):
            url = in_class(server.url) + path
            visits = [await _timed(browser, url, parts) for _ in range(VISITS)]
            usual = {name: median(each[name] for each in visits) for name in visits[0]}
            times = ", ".join(f"{name} {usual[name]:.1f} s" for name in TARGETS)
            print(
                f"  {path}: {times}; {usual['bytes'] / 1e6:.2f} MB in {usual['requests']} requests"
            )
            met &= all(usual[name] <= target for name, target in TARGETS.items())
    return met
