"""Scenarios of `benchmarks.hall` in which a few ask for the most that is allowed."""

import asyncio
import time
from contextlib import contextmanager

import numpy as np
import psutil

from benchmarks.crowds import crowd
from benchmarks.serving import cpu_seconds
from benchmarks.wire import Connection
from shiftlab.data.tables import MAX_ROWS

RESOLVED = 100


def largest_run(http):
    """The longest trials that are allowed, as many times as is allowed."""
    settings = {"methods": ["pgd"], "pgd_steps": 40, "hidden": 256, "repeats": 1}
    for name, values in ("updates", range(5000, 0, -50)), ("repeats", range(20, 0, -1)):
        for settings[name] in values:
            answer = http.post("/api/v1/experiments/adversarial/resolve", json=settings)
            if answer.is_success:
                break
    return settings, answer.json()["cost"]


@contextmanager
def _greedy(http, client, settings):
    """A client's run of `adversarial`, which must outlast the block, and is dropped after it."""
    headers = {"Shiftlab-Client": client}
    answer = http.post("/api/v1/experiments/adversarial/runs", json=settings, headers=headers)
    place = f"/api/v1/runs/{answer.raise_for_status().json()['id']}"
    yield
    assert http.get(place, headers=headers).json()["status"] in ("queued", "running")
    http.delete(place, headers=headers)


async def _until_idle(server):
    """Return the seconds until the workers stop using the processor."""
    started = time.perf_counter()
    while True:
        asked, before = time.perf_counter(), cpu_seconds(server)[1]
        await asyncio.sleep(0.25)
        if 0 <= cpu_seconds(server)[1] - before < 0.03:
            return asked - started


async def fairness(server, http, students):
    """A default run behind someone else's largest one, which is then dropped."""
    settings, cost = largest_run(http)
    print(f"  the largest run: {cost['trials']} trials, estimated at {cost['seconds']:.0f} s")
    met = True
    for seed, experiment in enumerate(("line", "sample-size", "adversarial"), 10):
        await crowd(server, experiment, [{"seed": 1, "repeats": 1}])
        _, idle = await crowd(server, experiment, [{"seed": 10}])
        with _greedy(http, "greedy", {**settings, "seed": seed}):
            await asyncio.sleep(1)
            _, behind = await crowd(server, experiment, [{"seed": 11}])
        allowed = 2 * idle + 3
        print(
            f"  {experiment}: idle {idle:.1f} s, behind it {behind:.1f} s, within {allowed:.1f};"
            f" the workers were idle {await _until_idle(server):.1f} s after it was dropped"
        )
        met &= behind <= allowed
    return met


async def probe(server, http, students):
    """Ten probes, a second apart, behind two clients' largest runs on the only worker."""
    (outcome,), _ = await crowd(server, "line", [{"repeats": 1}])
    settings, seconds = largest_run(http)[0], []
    with _greedy(http, "bo", {**settings, "seed": 1}), _greedy(http, "cy", settings):
        for row in range(10):
            await asyncio.sleep(1)
            started = time.perf_counter()
            path = f"/api/v1/runs/{outcome.run['id']}/probe"
            http.post(path, json={"row": row, "input": {}}).raise_for_status()
            seconds.append(time.perf_counter() - started)
            if sum(seconds) > 20:
                break
    print(f"  the slowest took {max(seconds):.2f} s, for a target of 1")
    return max(seconds) <= 1


async def estimate(server, http, students):
    """The CPU time to estimate the longest preparation of `line`, against resolving its runs."""
    before = sum(cpu_seconds(server))
    for seed in range(RESOLVED):
        http.post("/api/v1/experiments/line/resolve", json={"seed": seed}).raise_for_status()
    between, started = sum(cpu_seconds(server)), time.perf_counter()
    asked = {"target": "/lab/line", "minutes": 60}
    runs = http.post("/api/v1/preparations/estimate", json=asked).json()["runs"]
    spent, waited = sum(cpu_seconds(server)) - between, time.perf_counter() - started
    ratio = spent / runs / ((between - before) / RESOLVED)
    print(
        f"  {runs} runs in {waited:.1f} s and {spent:.1f} CPU s, which is {ratio:.2f} of what a "
        "page spends on resolving as many, for 1 at most"
    )
    return ratio <= 1


def _table(http, rows, seed):
    rng = np.random.default_rng(seed)
    at_home = rng.uniform(0.5, 0.95, rows)
    shifted = at_home - 0.25 + rng.normal(0, 0.03, rows)
    lines = [f"m{i},g{i % 5},{at_home[i]:.4f},{shifted[i]:.4f}" for i in range(rows)]
    text = "\n".join(["model,group,id_accuracy,ood_accuracy", *lines])
    answer = http.post("/api/v1/datasets?kind=accuracies", content=text.encode())
    return {"dataset": answer.raise_for_status().json()["id"]}


async def _fit(port, client, settings):
    """Fit a table and fetch its charts. The answers are too large to parse in this process."""
    async with Connection(port, client) as connection:
        answer = await connection.ask("/api/v1/experiments/model-table/runs", settings)
        place = answer.headers["location"]
        for part in ("events", "view", "figures"):
            await connection.ask(f"{place}/{part}")


async def _timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def large_tables(server, http, students):
    """A cached chart, ten times a second, while six others fit the longest legal table."""
    (outcome,), _ = await crowd(server, "line", [{"repeats": 1}])
    tables = [_table(http, MAX_ROWS // share, n) for n, share in enumerate([10, 10, *[1] * 7])]
    _, short, long = [await _timed(_fit(server.port, "ann", table)) for table in tables[:3]]
    fits = asyncio.gather(*(_fit(server.port, n, table) for n, table in enumerate(tables[3:])))
    seconds, web, largest = [], psutil.Process(server.process.pid), 0
    while not fits.done():
        async with Connection(server.port, "ann") as connection:
            asked = connection.ask(f"/api/v1/runs/{outcome.run['id']}/figures")
            seconds.append(await _timed(asked))
        largest = max(largest, web.memory_info().rss)
        await asyncio.sleep(0.1)
    await fits
    print(
        f"  the slowest chart took {max(seconds):.2f} s, for a target of 0.3; the web process "
        f"grew to {largest / 1e6:.0f} MB; {MAX_ROWS // 10} rows take {short:.1f} s alone, and ten "
        f"times as many {long / short:.1f} times as long"
    )
    return max(seconds) <= 0.3 and long <= 12 * short
