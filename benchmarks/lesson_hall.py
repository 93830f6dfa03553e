"""A hall goes through a built-in lesson, asking for what static/js/teaching/lesson asks for.

Students arrive over one pause, fetch the page with its scripts, and spend equal times on its steps.
On each they answer the question, and move a control to a random other stop every 5 to 15 s. A
change is drawn once its finished picture, its verdict and its replays have come.
"""

import asyncio
import json
import random
import re
import time
import zlib
from statistics import median, quantiles

from benchmarks.serving import cpu_seconds, provide
from benchmarks.student import REDRAW
from benchmarks.wire import Connection

PAUSE = 10  # mean seconds between a student's changes
API = "/api/v1"


class Student:
    def __init__(self, port, name, lesson):
        self._port, self._name, self._lesson = port, name, lesson
        self._random = random.Random(name)
        self._lang = self._random.choice(["en", "zh"])
        self.changes, self.others = [], []  # The seconds that each took to be drawn.

    async def attend(self, assets, seconds):
        await asyncio.sleep(self._random.uniform(0, PAUSE))
        async with Connection(self._port, self._name) as connection:
            for path in [f"/lesson/{self._lesson['id']}?lang={self._lang}", *assets]:
                await connection.ask(path)
        steps, started = self._lesson["steps"], time.perf_counter()
        index, due = -1, started
        while (due := due + self._random.uniform(PAUSE / 2, 1.5 * PAUSE)) < started + seconds:
            while index < int((due - started) / seconds * len(steps)):
                index += 1
                settings = await self._open(index)
            await asyncio.sleep(due - time.perf_counter())
            if not steps[index]["controls"]:
                continue
            name = self._random.choice(steps[index]["controls"])
            values = [stop["value"] for stop in steps[index]["stops"][name]]
            settings[name] = self._random.choice([v for v in values if v != settings[name]])
            self.changes.append(await self._draw(index, settings))

    async def _open(self, index):
        """Show a step, start the next one's run, and answer a guess or a choice."""
        step, *later = self._lesson["steps"][index:]
        if not step["experiment"]:
            return {}
        question = step["question"] or {}
        is_asking = question.get("kind") in ("guess", "choice")
        self.others.append(await self._draw(index, step["settings"], answered=not is_asking))
        if later and later[0]["experiment"]:
            await self._ask(f"experiments/{later[0]['experiment']}/runs?", later[0]["settings"])
        if is_asking:
            guessable = range(int(question["low"] or 0), int(question["high"] or 0) + 1)
            answer = self._random.choice(range(len(question["options"] or [])) or guessable)
            self.others.append(await self._draw(index, step["settings"], answer=answer))
        return dict(step["settings"])

    async def _draw(self, index, settings, answered=True, answer=None):
        started, step = time.perf_counter(), self._lesson["steps"][index]
        lab, place = f"experiments/{step['experiment']}", f"lessons/{self._lesson['id']}/steps"
        id = (await self._ask(f"{lab}/resolve?", settings)).json()["run"]
        picture = f"{place}/{index + 1}/picture?run={id}&answered={json.dumps(answered)}&"
        # The status alone tells a finished run. Parsing its rows would load this process.
        if (await self._ask(f"{lab}/runs?", settings)).status == 202:
            await self._follow(id, picture)
        replay = (await self._ask(picture)).json()["replay"]
        if answer is not None or (step["question"] or {}).get("kind") == "goal":
            await self._ask(f"{place}/{index + 1}/check?", {"run": id, "value": answer})
        if replay:
            await self._ask(f"runs/{id}/replays?")
            await asyncio.gather(*(self._ask(f"runs/{id}/replay?row={n}&") for n in replay["rows"]))
        return time.perf_counter() - started

    async def _follow(self, id, picture):
        """Listen until the run ends, and fetch a provisional picture whenever rows have come."""
        inflate, has_rows, read = zlib.decompressobj(31), asyncio.Event(), 0

        def on_data(stream):
            nonlocal read
            if b'"result":{' in inflate.decompress(b"".join(stream.chunks[read:])):
                has_rows.set()
            read = len(stream.chunks)

        async def draft():
            while await has_rows.wait():
                has_rows.clear()
                await self._ask(picture)
                await asyncio.sleep(REDRAW)

        async with asyncio.TaskGroup() as group:
            drafting = group.create_task(draft())
            await self._ask(f"runs/{id}/events?", on_data=on_data)
            drafting.cancel()

    async def _ask(self, path, body=None, **options):
        """A new connection for each request costs the server more than a browser's would."""
        while True:
            async with Connection(self._port, self._name) as connection:
                answer = await connection.ask(f"{API}/{path}lang={self._lang}", body, **options)
            if answer.status != 429:
                return answer
            await asyncio.sleep(int(answer.headers["retry-after"]))


def page_assets(page):
    return list(dict.fromkeys(re.findall(r'"(/static/[^"]+\.(?:js|css|svg))"', page)))


async def attend(server, http, students, lesson, seconds, allowed):
    """Say whether 95% of the changes were drawn within `allowed` seconds."""
    assets = page_assets(http.get(f"/lesson/{lesson}").text)
    document = http.get(f"{API}/lessons/{lesson}").json()
    hall = [Student(server.port, f"student-{n}", document) for n in range(students)]
    busy, started = cpu_seconds(server)[0], time.perf_counter()
    await asyncio.gather(*(student.attend(assets, seconds) for student in hall))
    busy, elapsed = cpu_seconds(server)[0] - busy, time.perf_counter() - started
    changes = [wait for student in hall for wait in student.changes]
    others = [wait for student in hall for wait in student.others]
    for name, waits in ("changes", changes), ("steps opened and questions answered", others):
        print(
            f"  {lesson}: {len(waits)} {name}, drawn in {median(waits):.3f} s at the median, "
            f"{most(waits):.3f} s for 95%, and {max(waits):.1f} s at worst"
        )
    each = 1000 * busy / (len(changes) + len(others))
    print(f"  the web process used {busy / elapsed:.0%} of a core, or {each:.1f} ms for each")
    return most(changes) <= allowed


def most(waits):
    return quantiles(waits, n=20, method="inclusive")[-1]


def provide_for(server, http, lesson):
    """Give the server whatever a stop of the lesson would make it download."""
    for step in http.get(f"{API}/lessons/{lesson}").json()["steps"]:
        moves = [{name: stop["value"]} for name, stops in step["stops"].items() for stop in stops]
        for moved in [{}, *moves] if step["experiment"] else []:
            path = f"{API}/experiments/{step['experiment']}/resolve"
            provide(server, *http.post(path, json=step["settings"] | moved).json()["downloads"])


def prepare(server, http, lesson):
    provide_for(server, http, lesson)
    started = time.perf_counter()
    state = http.post(f"{API}/preparations", json={"target": lesson}).json()
    estimate = state["seconds"]
    while state["status"] == "running":
        state = http.get(f"{API}/preparations/{state['id']}", params={"wait": 60}).json()
    print(
        f"  {state['done']} of {state['combinations']} runs prepared in "
        f"{time.perf_counter() - started:.1f} s; the estimate was {estimate:.0f} s on one core"
    )


async def prepared_lesson(server, http, students, seconds=180, lesson="line"):
    """Everyone changes controls of a prepared lesson: the one with the largest responses."""
    prepare(server, http, lesson)
    return await attend(server, http, students, lesson, seconds, allowed=1)


async def cold_lesson(server, http, students, seconds=180, lesson="adversarial"):
    """Everyone changes controls of a lesson on an empty server: the one with the most training."""
    return await attend(server, http, students, lesson, seconds, allowed=10)
