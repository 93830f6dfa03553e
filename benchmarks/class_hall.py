"""A hall follows a live class through a prepared lesson, asking for what its pages ask for.

Students join within 5 s, and fetch the page with its scripts. The lecturer then moves through every
step. On a question, all answer at random moments within 5 s, and the lecturer reveals it.

A phone has a step, or a result, once its picture and any verdict have come. That is timed from when
the lecturer's request left. An answer is timed from when it left until the projector's count covers
every answer that had left when this one was acknowledged, which can only overstate its delay.
"""

import asyncio
import json
import random
import time
import zlib
from bisect import bisect_right
from statistics import mean, median
from urllib.parse import urlencode

from benchmarks.lesson_hall import API, most, page_assets, prepare
from benchmarks.serving import cpu_seconds
from benchmarks.wire import Connection
from shiftlab.teaching.classroom.limits import MAX_STUDENTS

SPREAD, ALLOWED = 5, 1  # seconds


def some_answer(step, rng):
    question = step["question"]
    if question["kind"] == "goal":
        return {name: rng.choice(stops)["value"] for name, stops in step["stops"].items()}
    if question["kind"] == "choice":
        return rng.randrange(len(question["options"]))
    return rng.uniform(question["low"] or 0, question["high"] or 100)


class Screen:
    """A phone or the projector."""

    def __init__(self, port, code, name):
        self._port, self._code, self._name = port, code, name
        self._lang = random.Random(name).choice(["en", "zh"])
        self.secret = {}
        self.states = []  # Each with the time at which it came.
        self._sent = None  # The picture that last came with the stream.
        self._changed = asyncio.Event()

    async def ask(self, path, body=None, *, query=None, **options):
        """A new connection for each request costs the server more than a browser's would."""
        parameters = urlencode({"lang": self._lang} | (query or {}))
        address = f"{API}/classes/{self._code}{path}?{parameters}"
        async with Connection(self._port, self._name, self.secret) as connection:
            answer = await connection.ask(address, body, **options)
        if answer.status == 429:
            raise RuntimeError(f"{path}: an honest student was told to wait")
        return answer

    async def join(self, assets, spread=SPREAD):
        await asyncio.sleep(random.uniform(0, spread))
        async with Connection(self._port, self._name) as connection:
            for path in [f"/join/{self._code}?lang={self._lang}", *assets]:
                await connection.ask(path)
        await self.ask("/cookies/student", {})
        token = (await self.ask("/cookies/student", {"joining": True})).json()["secret"]
        await self.ask("/students", {"token": token})
        self.secret = {"Shiftlab-Student": token}

    async def listen(self):
        while True:
            await self._listen_once()

    async def _listen_once(self):
        inflate, rest = zlib.decompressobj(31), b""

        def on_data(stream):
            nonlocal rest
            *events, rest = (rest + inflate.decompress(b"".join(stream.chunks))).split(b"\n\n")
            stream.chunks.clear()
            for name, _mark, data in (event.partition(b"\ndata: ") for event in events):
                if name == b"event: picture":
                    self._sent = json.loads(data)
                elif name == b"event: state":
                    self.states.append((time.perf_counter(), json.loads(data)))
                    self._changed.set()

        await self.ask("/events", on_data=on_data)

    async def until(self, holds):
        while not (self.states and holds(self.states[-1][1])):
            self._changed.clear()
            await self._changed.wait()

    async def picture(self, number, controls=None):
        query = {"wait": 1, "controls": json.dumps(controls or {})}
        while (answer := await self.ask(f"/steps/{number}/picture", query=query)).status == 202:
            pass
        return answer

    async def follow(self, number, *, to_result):
        """Return the time at which the step, or its result, is on this screen."""
        await self.until(
            lambda s: s["step"] == number and s["steps"][number - 1]["revealed"] == to_result
        )
        shown, self._sent = self._sent, None
        if not shown or shown["step"] != number:
            shown = (await self.picture(number)).json()
        await self.complete(shown, with_verdict=to_result)
        return time.perf_counter()

    async def complete(self, shown, *, with_verdict):
        """Fetch what a page needs besides the picture itself."""
        if with_verdict:
            await self.ask(f"/steps/{shown['step']}/check", method="POST")
        if replay := shown["picture"]["replay"]:
            await self.ask(f"/runs/{shown['run']}/replays")
            for row in replay["rows"]:
                await self.ask(f"/runs/{shown['run']}/replay", query={"row": row})

    async def answer(self, number, step):
        """Return when the answer left, and when it was acknowledged."""
        await asyncio.sleep(random.uniform(0, SPREAD))
        value = some_answer(step, random)
        left = time.perf_counter()
        await self.ask(f"/answers/{number}", {"value": value}, method="PUT")
        acknowledged = time.perf_counter()
        if step["question"]["kind"] == "goal":
            await self.picture(number, value)
        return left, acknowledged


async def _lead(projector, phones, number, *, to_result=False):
    following = [screen.follow(number, to_result=to_result) for screen in [projector, *phones]]
    arrivals, started = asyncio.gather(*following), time.perf_counter()
    if to_result:
        await projector.ask(f"/steps/{number}/reveal", method="POST")
    else:
        await projector.ask("", {"step": number}, method="PATCH")
    return [arrival - started for arrival in (await arrivals)[1:]]


async def _collect(projector, phones, number, step):
    times = await asyncio.gather(*(phone.answer(number, step) for phone in phones))
    await projector.until(lambda state: state["answered"][number - 1] == len(phones))
    counts = [(came, state["answered"][number - 1]) for came, state in projector.states]
    departures = sorted(left for left, _acknowledged in times)

    def shown(acknowledged):
        needed = bisect_right(departures, acknowledged)
        return next(came for came, count in counts if count >= needed)

    return [shown(acknowledged) - left for left, acknowledged in times]


async def live_class(server, http, students, lesson="line"):
    """Everyone follows a live class through a prepared lesson, and answers within 5 s."""
    prepare(server, http, lesson)
    started = http.post(f"{API}/classes", json={"lesson": lesson, "mode": "live"}).json()
    code, steps = started["code"], http.get(f"{API}/lessons/{lesson}").json()["steps"]
    projector = Screen(server.port, code, "projector")
    projector.secret = {"Shiftlab-Host": started["host_key"]}
    phones = [Screen(server.port, code, f"student-{n}") for n in range(students)]
    assets = page_assets(http.get(f"/join/{code}").text)
    await asyncio.gather(*(phone.join(assets) for phone in phones))

    answers, turns, results = [], [], []
    busy, began = cpu_seconds(server)[0], time.perf_counter()
    async with asyncio.TaskGroup() as group:
        streams = [group.create_task(screen.listen()) for screen in [projector, *phones]]
        await projector.until(lambda state: state["present"] == students)
        for number, step in enumerate(steps, 1):
            turns += await _lead(projector, phones, number)
            if step["question"]:
                answers += await _collect(projector, phones, number, step)
            if step["question"] and step["question"]["kind"] != "goal":
                results += await _lead(projector, phones, number, to_result=True)
        counted = [state["present"] for _came, state in projector.states if state["step"]]
        for stream in streams:
            stream.cancel()
    busy, elapsed = cpu_seconds(server)[0] - busy, time.perf_counter() - began

    stored = len(http.get(f"{API}/classes/{code}/answers", headers=projector.secret).json())
    for name, waits in [
        ("answers on the projector", answers),
        ("new steps on a phone", turns),
        ("revealed results on a phone", results),
    ]:
        print(
            f"  {len(waits)} {name} in {median(waits):.3f} s at the median, "
            f"{most(waits):.3f} s for 95%, and {max(waits):.2f} s at worst"
        )
    print(f"  {stored} answers stored, and a head count of {min(counted)} to {max(counted)}")
    print(f"  the web process used {busy / elapsed:.0%} of a core for {elapsed:.0f} s")
    is_whole = stored == len(answers) and set(counted) == {students}
    return is_whole and max(most(answers), most(turns)) <= ALLOWED


async def _cost_of_joining(server, http, students):
    body = {"lesson": "/lab/sample-size?steps=10&view.controls=", "mode": "live", "ask": "name"}
    started = http.post(f"{API}/classes", json=body).json()
    headers, place = {"Shiftlab-Host": started["host_key"]}, f"{API}/classes/{started['code']}"
    http.get(f"{place}/steps/1/picture?wait=60", headers=headers).raise_for_status()
    before = cpu_seconds(server)[0]
    async with Connection(server.port, "door") as connection:
        for nth in range(students):
            # Every other student has the same name.
            await connection.ask(f"{place}/students", {"name": f"Student {nth * (nth % 2)}"})
    return cpu_seconds(server)[0] - before


async def joining(server, http, students):
    """The web process's CPU time for the largest class to join by name, against a tenth of it."""
    await _cost_of_joining(server, http, 20)
    few = mean([await _cost_of_joining(server, http, MAX_STUDENTS // 10) for _class in range(5)])
    many = await _cost_of_joining(server, http, MAX_STUDENTS)
    print(
        f"  {few:.2f} s and {many:.2f} s, which is {many / few:.1f} times as much, for 12 at most"
    )
    return many <= 12 * few
