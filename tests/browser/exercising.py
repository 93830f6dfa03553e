"""Doing an exercise as a student does."""

import json
import select
import socket

from tests.serving import eventually

METHOD = "/lab/adversarial?methods=standard&repeats=1&updates=100&attack=pgd&view.tab=method"
FGSM = """import numpy as np

def attack(target, ball):
    gradient = target.loss_gradient(np.zeros_like(ball.mask))
    return ball.project(ball.radius * np.sign(gradient))
"""
# Each way out either fails, or is listed as open. PLACE is a socket that the test itself opens.
WAYS_OUT = """{
    const scope = WorkerGlobalScope.prototype;
    const opened = (thing) => new Promise((resolve, reject) => {
        thing.onopen = thing.onload = thing.onsuccess = thing.onmessage = resolve;
        thing.onerror = reject;
    });
    const ways = {
        fetch: () => scope.fetch.call(self, "http://PLACE/", { mode: "no-cors" }),
        request() {
            const request = new XMLHttpRequest();
            request.open("GET", "http://PLACE/");
            request.send();
            return opened(request);
        },
        module: () => import("http://PLACE/a.js"),
        script: () => scope.importScripts.call(self, "http://PLACE/b.js"),
        socket: () => opened(new WebSocket("ws://PLACE/")),
        events: () => opened(new EventSource("http://PLACE/")),
        font: () => new FontFace("a", "url(http://PLACE/)").load(),
        worker: () => new Worker(URL.createObjectURL(new Blob([]))),
        database: () => opened(indexedDB.open("a")),
        cache: async () => (await caches.open("a")).put("http://PLACE/", new Response("a")),
        files: () => navigator.storage.getDirectory(),
        cookies: () => (self.cookieStore ?? document.cookie).getAll(),
        storage: () => localStorage.length,
        origin: () => self.origin === "null" && Promise.reject(),
        arithmetic: () => 1 + 1,
    };
    const tries = Object.keys(ways).map(async (name) => (await ways[name](), name));
    self.found = "";
    Promise.allSettled(tries).then((all) => {
        self.found = JSON.stringify(all.flatMap(({ value }) => value ?? []));
    });
}"""


def run_code(visitor, code=None, within=""):
    """Put `code` in the visible editor, press Run, and return the state in which the run ends."""
    exercise = visitor(f"{within} .exercise:visible")
    if code is not None:
        exercise.locator("textarea").fill(code)
    exercise.locator(".exercise-run").click()
    visitor(f"{within} .exercise:visible:not([data-state=working])").wait_for()
    return exercise.get_attribute("data-state")


def assert_confined(printed_by):
    """`printed_by(code)` runs Python in the page. It can call JavaScript, and still do nothing."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = WAYS_OUT.replace("PLACE", f"127.0.0.1:{listener.getsockname()[1]}")
        printed_by(f"import js\njs.eval({script!r})")

        def found():
            printed = printed_by("import js\nprint(js.found)").strip()
            assert not select.select([listener], [], [], 0)[0], "The code reached the network."
            return printed

        worked = json.loads(eventually(found))
        assert worked == ["arithmetic"], worked
