"""What a browser asks of the server when a student opens a lab or moves a control."""

import asyncio
import json
import re
import time
import zlib
from dataclasses import dataclass
from urllib.parse import urljoin

from benchmarks.wire import Connection
from shiftlab.engine.requests.links import write

REDRAW = 1  # seconds between the page's requests for a partial chart


def page_assets(http, experiment):
    """The page's styles, icons and Plotly, and every script that its scripts import."""
    # A page also names the whole of Plotly, under "url", but no built-in lab makes it load that.
    address = r'(?<!"url":)"(/static/[^"]+\.(?:js|css|svg))"'
    found = re.findall(address, http.get(f"/lab/{experiment}").text)
    found = list(dict.fromkeys(found))
    for path in found:  # grows as it is read
        if path.endswith(".js") and "plotly" not in path:
            imported = re.findall(r'from "(\.[^"]+)"', http.get(path).text)
            found += {urljoin(path, name) for name in imported} - set(found)
    return found


@dataclass
class Outcome:
    """`first_picture` is when a chart of a whole repeat had come, and `seconds` when all had.
    `waits` has each wait that the page was told, with the seconds that it then really took.
    """

    run: dict
    first_picture: float
    seconds: float
    queued: bool
    retries: int
    waits: list


async def visit(port, name, experiment, settings, assets=None):
    """With `assets`, a link is opened with an empty cache; without, a control was moved."""
    started, api, retries = time.perf_counter(), f"/api/v1/experiments/{experiment}", 0
    async with Connection(port, name) as connection:
        if assets:
            for path in [f"/lab/{experiment}?{write(settings)}", *assets]:
                await connection.ask(path)
        else:
            await connection.ask(f"{api}/resolve", settings)
        while (answer := await connection.ask(f"{api}/runs", settings)).status == 429:
            retries += 1
            await asyncio.sleep(int(answer.headers["retry-after"]))
        run = answer.json()
        place, queued = f"/api/v1/runs/{run['id']}", run["queue_position"] is not None
        pictures, waits = [], []
        if run["status"] != "done":
            run = await _follow(connection, port, name, run, pictures, waits)
        if run["status"] != "done":
            raise RuntimeError(f"{place} ended as {run['status']}: {run['error']}")
    # The first connection may have idled out meanwhile, as a browser's does.
    async with Connection(port, name) as connection:
        await connection.ask(f"{place}/view")
        await connection.ask(f"{place}/figures")
    pictures.append(time.perf_counter())
    return Outcome(run, pictures[0] - started, pictures[-1] - started, queued, retries, waits)


async def _follow(connection, port, name, run, pictures, waits):
    """Return the run once it has ended. This adds the time of each whole picture to `pictures`,
    and to `waits` what `Outcome` says.
    """
    place, rows_came, inflate = f"/api/v1/runs/{run['id']}", asyncio.Event(), zlib.decompressobj(31)
    one_repeat, rows, read = run["progress"]["total"] / run["params"].get("repeats", 1), 0, 0
    told = []

    def settle():
        waits.extend((seconds, time.perf_counter() - when) for seconds, when in told)
        told.clear()

    def on_data(answer):
        # Parsing every event would load this process, which shares its cores with the server.
        nonlocal rows, read
        text, read = inflate.decompress(b"".join(answer.chunks[read:])), len(answer.chunks)
        done = max(map(int, re.findall(rb'"progress":{"done":(\d+)', text)), default=0)
        if rows < one_repeat <= done:
            settle()
        for seconds in re.findall(rb'"expected_seconds":(\d+)', text)[-1:]:
            told.append((int(seconds), time.perf_counter()))
        if done > rows:
            rows = done
            rows_came.set()

    async def redraw():
        while await rows_came.wait():
            rows_came.clear()
            is_whole = rows >= one_repeat
            async with Connection(port, name) as other:
                await other.ask(f"{place}/figures")
            if is_whole:
                pictures.append(time.perf_counter())
            await asyncio.sleep(REDRAW)

    async with asyncio.TaskGroup() as group:
        drawing = group.create_task(redraw())
        stream = await connection.ask(f"{place}/events", on_data=on_data)
        drawing.cancel()
    settle()
    return json.loads(stream.text().rpartition("event: end\ndata: ")[2])
