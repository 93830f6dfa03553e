"""The night before a deadline: a full class in each built-in lesson's homework, all on one server.

The server has only the lessons' downloads, and the classes start as their first students come.
Students arrive over two minutes, fetch the page with its scripts, and listen to their class as the
page does. On each step they read the text at 200 words a minute, answer a guess or a choice and ask
for its result, and move a control twice. Each of those takes them 5 to 15 s. A picture is timed
until its verdict and its replays have come too. One lecturer watches the marks come in.

Every 15 s, another lecturer starts a live class on a link that nobody has run. Its first picture is
timed from when they asked for the class.
"""

import asyncio
import random
import time
from itertools import count
from statistics import median

from benchmarks.class_hall import Screen, some_answer
from benchmarks.lesson_hall import API, PAUSE, most, page_assets, provide_for
from benchmarks.serving import cpu_seconds
from benchmarks.wire import Connection
from shiftlab.teaching.lessons.store import BUILT_IN

ARRIVALS, LIVE_EVERY, REFRESH = 120, 15, 2  # seconds
WORDS_A_SECOND, MOVES = 200 / 60, 2
ALLOWED, LIVE_ALLOWED = 2, 3  # seconds


class Student:
    def __init__(self, port, code, name, hurry):
        self._screen, self._random = Screen(port, code, name), random.Random(name)
        self._hurry = hurry
        self.pictures, self.answers = [], []  # The seconds that each took.

    async def work(self, steps, assets):
        await self._pause(self._random.uniform(0, ARRIVALS))
        await self._screen.join(assets, spread=0)
        async with asyncio.TaskGroup() as group:
            stream = group.create_task(self._screen.listen())
            for number, step in enumerate(steps, 1):
                await self._step(number, step)
            stream.cancel()

    async def _step(self, number, step):
        kind = (step["question"] or {}).get("kind")
        await self._draw(number)
        await self._pause(len(step["text"].split()) / WORDS_A_SECOND)
        if kind in ("guess", "choice", "number"):
            await self._think()
            value = some_answer(step, self._random)
            await self._answer(number, {"value": value})
            await self._answer(number, {"value": value, "final": True})
            await self._draw(number, with_verdict=True)
        chosen = {name: step["settings"][name] for name in step["controls"]}
        for _move in range(MOVES if chosen else 0):
            await self._think()
            name = self._random.choice(step["controls"])
            values = [stop["value"] for stop in step["stops"][name]]
            chosen[name] = self._random.choice([one for one in values if one != chosen[name]])
            tried = [self._answer(number, {"value": chosen})] if kind == "goal" else []
            await asyncio.gather(self._draw(number, chosen), *tried)

    async def _draw(self, number, controls=None, *, with_verdict=False):
        started = time.perf_counter()
        shown = (await self._screen.picture(number, controls)).json()
        await self._screen.complete(shown, with_verdict=with_verdict)
        self.pictures.append(time.perf_counter() - started)

    async def _answer(self, number, body):
        started = time.perf_counter()
        await self._screen.ask(f"/answers/{number}", body, method="PUT")
        self.answers.append(time.perf_counter() - started)

    async def _think(self):
        await self._pause(self._random.uniform(PAUSE / 2, 1.5 * PAUSE))

    async def _pause(self, seconds):
        await asyncio.sleep(seconds / self._hurry)


async def _start(port, lesson, mode):
    """Return the new class's code, and its lecturer's screen."""
    async with Connection(port, "lecturer") as connection:
        started = (await connection.ask(f"{API}/classes", {"lesson": lesson, "mode": mode})).json()
    screen = Screen(port, started["code"], "lecturer")
    screen.secret = {"Shiftlab-Host": started["host_key"]}
    return started["code"], screen


async def _watch_marks(screen):
    while True:
        await screen.ask("/students")
        await screen.ask("/answers", query={"wait": 0})
        await asyncio.sleep(REFRESH)


async def _hold_live_classes(port, waits):
    for seed in count(1000):
        await asyncio.sleep(LIVE_EVERY if waits else 1)
        started = time.perf_counter()
        _code, projector = await _start(port, f"/lab/sample-size?seed={seed}", "live")
        await projector.ask("", {"step": 1}, method="PATCH")
        await projector.picture(1)
        waits.append(time.perf_counter() - started)
        await projector.ask("", method="DELETE")


def _report(name, waits):
    print(
        f"  {len(waits)} {name} in {median(waits):.3f} s at the median, {most(waits):.3f} s for "
        f"95%, and {max(waits):.1f} s at worst"
    )


async def homework(server, http, students, lessons=BUILT_IN, hurry=1):
    """A class works through each lesson as homework on an empty server, beside a live class."""
    steps = {lesson: http.get(f"{API}/lessons/{lesson}").json()["steps"] for lesson in lessons}
    for lesson in lessons:
        provide_for(server, http, lesson)
    before, began, live = cpu_seconds(server), time.perf_counter(), []
    started = {lesson: await _start(server.port, lesson, "homework") for lesson in lessons}
    (code, watching), *_others = started.values()
    assets = page_assets(http.get(f"/join/{code}").text)
    classes = {
        lesson: [Student(server.port, code, f"{lesson}-{n}", hurry) for n in range(students)]
        for lesson, (code, _screen) in started.items()
    }
    async with asyncio.TaskGroup() as group:
        meanwhile = watching.listen(), _watch_marks(watching), _hold_live_classes(server.port, live)
        tasks = [group.create_task(work) for work in meanwhile]
        await asyncio.gather(*(s.work(steps[id], assets) for id in lessons for s in classes[id]))
        for task in tasks:
            task.cancel()
    web, workers = (now - then for now, then in zip(cpu_seconds(server), before, strict=True))

    pictures = {id: [wait for one in classes[id] for wait in one.pictures] for id in lessons}
    for lesson, waits in pictures.items():
        _report(f"pictures of {lesson}", waits)
    _report("answers saved", [wait for id in lessons for s in classes[id] for wait in s.answers])
    print(
        f"  {len(live)} live classes had their first picture in {median(live):.2f} s at the "
        f"median, and {max(live):.2f} s at worst"
    )
    print(
        f"  in {time.perf_counter() - began:.0f} s the web process used {web:.0f} CPU s, which is "
        f"{1000 * web / sum(map(len, pictures.values())):.1f} ms for each picture with all that "
        f"goes with it, and the workers {workers:.0f} CPU s"
    )
    return max(map(most, pictures.values())) <= ALLOWED and max(live) <= LIVE_ALLOWED
