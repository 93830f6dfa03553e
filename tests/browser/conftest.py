"""A real Chromium. By default it reaches the server as a class does: on plain http, by a name
that is not localhost, where the browser withholds its clipboard and some of its crypto.
"""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import PATIENCE, Visitor, in_class

# The headless shell has no windows to draw, so it opens a page in a fraction of the time.
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
FLAGS = [
    "--disable-background-networking",
    # Without a graphics card, Chromium would spend processor time on emulating one.
    "--disable-gpu",
    # To give a driver its stack traces, V8 would otherwise parse Plotly several times a page.
    "--js-flags=--no-enable-lazy-source-positions",
    "--no-proxy-server",
    # Any other name fails to resolve, so a page that asked for one would reach nothing.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Not for the session: Playwright keeps an event loop running, which other tests' would clash with.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def origin(server):
    return in_class(server.url)


@pytest.fixture
def visit(browser):
    """Opens an address in a fresh context. No visit may log an error or ask another origin."""
    visitors = []
    with ExitStack() as contexts:

        def open_page(url=None, **options):
            defaults = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
            context = contexts.enter_context(browser.new_context(**defaults | options))
            visitors.append(Visitor(context.new_page()))
            return visitors[-1].open(url) if url else visitors[-1]

        yield open_page
    for visitor in visitors:
        assert visitor.faults() == []
