"""A small lesson with every kind of question, and the members of a class."""

import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

import httpx

from tests.teaching.lessons.sample import SAMPLE

GUESS, CHOICE, GOAL, WRITE, REPLAY = range(1, 6)
LESSON = f"""{SAMPLE}
## Explain

Think it over.

```step
link: /lab/sample-size?sizes=20&repeats=1&steps=60
number: seen = train_accuracy
bar: seen | Training
```

### Why do more images help? `write`

## Watch

See it learn.

```step
link: /lab/sample-size?sizes=20&repeats=1&steps=60
replay: repeat=0
```
"""
# For pages: bars in place of the chart, since loading Plotly would be most of a test's time.
WITH_BARS = re.sub(
    r"chart: accuracy.*?0 to 1", "bar: few | Few\nreveal: many | Many", LESSON, flags=re.S
)
API = "/api/v1"


@dataclass
class Member:
    http: httpx.Client
    code: str
    headers: dict
    about: dict
    heard: list = field(default_factory=list)

    def ask(self, method, path="", body=None, **query):
        url = f"{API}/classes/{self.code}{path}"
        return self.http.request(method, url, json=body, params=query, headers=self.headers)

    def do(self, method, path="", body=None, **query):
        """Like `ask`, for what must succeed. Returns the JSON, if there is any."""
        reply = self.ask(method, path, body, **query)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def get(self, path="", **query):
        return self.do("GET", path, **query)

    def answer(self, step, value, **more):
        return self.ask("PUT", f"/answers/{step}", {"value": value, **more})

    def picture(self, step, **controls):
        return self.get(f"/steps/{step}/picture", wait=60, controls=json.dumps(controls))

    def join(self, **body):
        reply = self.http.post(f"{API}/classes/{self.code}/students", json=body or None)
        assert reply.status_code == 201, reply.text
        return Member(
            self.http, self.code, {"Shiftlab-Student": reply.json()["token"]}, reply.json()
        )

    def sent(self, *fields):
        fields = fields or ("step", "value", "correct")
        return [tuple(answer[name] for name in fields) for answer in self.get("/answers")]

    @contextmanager
    def listening(self):
        """Yields a function that reads states until one has the given members, and returns it."""

        def states(first):
            reply = first
            while True:
                for before, line in pairwise(reply.iter_lines()):
                    self.heard.append(line)
                    if before == "event: state":
                        yield json.loads(line.removeprefix("data: "))
                opened.append(reply := connect())  # The server ends each stream after a while.

        def connect():
            url = f"{API}/classes/{self.code}/events"
            request = self.http.build_request("GET", url, headers=self.headers)
            return self.http.send(request, stream=True).raise_for_status()

        def until(**wanted):
            while not wanted.items() <= latest[0].items():
                latest[0] = next(coming)
            return latest[0]

        opened = [connect()]
        try:
            coming = states(opened[0])
            latest = [next(coming)]
            yield until
        finally:
            for reply in opened:
                reply.close()


def upload(http, source=LESSON):
    reply = http.post(f"{API}/lessons", content=source)
    assert reply.is_success, reply.text
    return reply.json()["id"]


def start(http, lesson=None, mode="live", **options):
    """Returns the lecturer of a new class."""
    body = {"lesson": lesson or upload(http), "mode": mode, **options}
    reply = http.post(f"{API}/classes", json=body)
    assert reply.status_code == 201, reply.text
    return host_of(http, reply.json())


def host_of(http, started):
    return Member(http, started["code"], {"Shiftlab-Host": started["host_key"]}, started)


def own_run(http, sizes=(20,), **settings):
    """The run that anyone can get from the open API."""
    body = {"sizes": list(sizes), "repeats": 1, "steps": 60, **settings}
    return http.post(f"{API}/experiments/sample-size/runs?wait=60", json=body).json()


def accuracy(run):
    return round(100 * run["result"]["rows"][0]["test_accuracy"])


def refusal(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["detail"]
