"""A real Chromium. By default it reaches the server as a class does: on plain http, by a name
that is not localhost, where the browser withholds its clipboard and some of its crypto.
"""

import shutil
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import PATIENCE, Visitor, in_class
from tests.libraries import provide
from tests.serving import KEY, serve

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
LAPTOP = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}


# Not for the session: Playwright keeps an event loop running, which other tests' would clash with.
@pytest.fixture(scope="package")
def profile(tmp_path_factory):
    """Chromium with a profile on disk, where it keeps Plotly compiled from one page to the next."""
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"), executable_path=CHROMIUM, args=FLAGS, **LAPTOP
        )
        yield context
        context.close()


@contextmanager
def borrowed(profile):
    """Lends the profile to one visitor, and then forgets all but its cache."""
    [blank] = profile.pages
    origins = set()

    def remember(request):
        origins.add("{0.scheme}://{0.netloc}".format(urlsplit(request.url)))

    profile.on("request", remember)
    try:
        yield profile
    finally:
        profile.remove_listener("request", remember)
        for page in profile.pages[1:]:
            page.close()
        profile.clear_cookies()
        devtools = profile.new_cdp_session(blank)
        for origin in origins:
            storage = {"origin": origin, "storageTypes": "local_storage"}
            devtools.send("Storage.clearDataForOrigin", storage)
        devtools.detach()


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A server of this file's own, which asks for the access key `KEY`."""
    with serve(tmp_path_factory.mktemp("locked"), "--access-key", KEY) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture(scope="package")
def origin(server):
    """The shared server has Plotly's small bundle, as a user's does. Others serve the whole."""
    provide(server.data_dir, "plotly")
    return in_class(server.url)


@pytest.fixture
def course_site(tmp_path):
    """The address at which another site serves `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://course.test:{site.server_port}/"
        site.shutdown()


@pytest.fixture
def visit(profile):
    """Opens an address as a new person. No visit may log an error or ask another origin.

    `options` are those of Playwright's `new_context`. The first visitor who needs none has the
    profile, and everyone else a private window.
    """
    visitors = []
    unused = [profile]
    with ExitStack() as contexts:

        def open_page(url=None, **options):
            if unused and not options:
                context = contexts.enter_context(borrowed(unused.pop()))
            else:
                context = contexts.enter_context(profile.browser.new_context(**LAPTOP | options))
            visitors.append(Visitor(context.new_page()))
            return visitors[-1].open(url) if url else visitors[-1]

        yield open_page
    for visitor in visitors:
        assert visitor.faults() == []
