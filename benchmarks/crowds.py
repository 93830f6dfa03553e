"""Scenarios of `benchmarks.hall` in which a whole class asks at once."""

import asyncio
import re
import time
from itertools import count
from statistics import median, quantiles

from benchmarks.student import page_assets, visit
from benchmarks.wire import Connection


def trained(http):
    counts = re.findall(r"^shiftlab_trial_seconds_count\S* (\S+)", http.get("/metrics").text, re.M)
    return round(sum(map(float, counts)))


async def crowd(server, experiment, each, assets=None):
    started = time.perf_counter()
    visits = (visit(server.port, n, experiment, one, assets) for n, one in enumerate(each))
    return await asyncio.gather(*visits), time.perf_counter() - started


async def one_link(server, http, students):
    """Everyone opens the same uncached link, with an empty browser cache."""
    met = True
    for experiment in "line", "adversarial":
        assets = page_assets(http, experiment)
        await crowd(server, experiment, [{"seed": 1, "repeats": 1}], assets)
        _, alone = await crowd(server, experiment, [{"seed": 2}], assets)
        _, cached = await crowd(server, experiment, [{"seed": 2}] * students, assets)
        models = http.post(f"/api/v1/experiments/{experiment}/resolve", json={}).json()["cost"]
        before = trained(http)
        outcomes, last = await crowd(server, experiment, [{"seed": 3}] * students, assets)
        trainings, allowed = trained(http) - before, 2 * alone + cached
        same = all(outcome.run["result"] == outcomes[0].run["result"] for outcome in outcomes)
        print(
            f"  {experiment}: one alone {alone:.1f} s, {students} cached {cached:.1f} s, "
            f"{students} uncached {last:.1f} s, which is {last / allowed:.2f} of the allowance; "
            f"{trainings} trainings for {models['trials']} models; {len(assets)} assets each"
        )
        met &= same and trainings == models["trials"] and last <= allowed
    return met


async def _all_different(server, http, each):
    outcomes, last = await crowd(server, "line", each)
    pictured = median(outcome.first_picture for outcome in outcomes)
    print(
        f"  a whole first picture at a median of {pictured:.0f} s, and for the last after "
        f"{max(o.first_picture for o in outcomes):.0f} s; half done after "
        f"{median(o.seconds for o in outcomes):.0f} s, and all after {last:.0f} s; "
        f"{trained(http)} models trained; {sum(o.retries > 0 for o in outcomes)} told to retry"
    )
    assert len({outcome.run["id"] for outcome in outcomes}) == len(each)
    return pictured, last


async def different_seeds(server, http, students):
    """Everyone runs `line` with another seed, so nothing is shared."""
    pictured, last = await _all_different(server, http, [{"seed": n} for n in range(students)])
    return pictured <= 45, last


async def different_tests(server, http, students):
    """Everyone runs `line` with another `unseen_share`, which only the test sees."""
    each = [{"unseen_share": round(n / students, 4)} for n in range(students)]
    _, last = await _all_different(server, http, each)
    models = http.post("/api/v1/experiments/line/resolve", json={}).json()["cost"]["trials"]
    return trained(http) <= models, last


async def idle_adversarial(server, http, students):
    """One visitor opens the defaults of `adversarial`, five times with new seeds."""
    visits = [await visit(server.port, "ann", "adversarial", {"seed": n}) for n in range(5)]
    pictured = median(outcome.first_picture for outcome in visits)
    print(
        f"  the first whole picture after a median of {pictured:.1f} s, for a target of 3; "
        f"all after {median(outcome.seconds for outcome in visits):.1f} s"
    )
    return pictured <= 3


async def shown_waits(server, http, students):
    """Each wait of 3 s or more that a page is told, against how long it then takes."""
    met, seeds = True, count()
    for experiment, many in ("adversarial", 1), ("adversarial", 4), ("line", students // 10):
        await crowd(server, experiment, [{"seed": next(seeds), "repeats": 1}])
        outcomes, _ = await crowd(server, experiment, [{"seed": next(seeds)} for _ in range(many)])
        ratios = [
            real / told for one in outcomes for told, real in one.waits if max(told, real) >= 3
        ]
        if len(ratios) < 2:
            print(f"  {many} of {experiment} at once: no such waits")
            continue
        low, *_, high = quantiles(ratios, n=10, method="inclusive")
        print(
            f"  {many} of {experiment} at once: {len(ratios)} waits took {median(ratios):.2f} "
            f"times as long as shown at the median, and 80% between {low:.2f} and {high:.2f} times"
        )
        met &= 1 / 1.5 <= median(ratios) <= 1.5
    return met


async def rate(port, path, settings=None, seconds=3):
    async def keep_asking():
        asked, end = 0, time.perf_counter() + seconds
        async with Connection(port, "rate") as connection:
            while time.perf_counter() < end:
                await connection.ask(path, settings)
                asked += 1
        return asked

    return sum(await asyncio.gather(*(keep_asking() for _ in range(16)))) / seconds


async def cached(server, http, students):
    """Requests a second for the default `line` run, once it is finished."""
    (outcome,), _ = await crowd(server, "line", [{}])
    place = f"/api/v1/runs/{outcome.run['id']}"
    health, met = await rate(server.port, "/healthz"), True
    print(f"  /healthz: {health:.0f} a second")
    for name, *request in [
        ("GET the run", place),
        ("GET its figures", f"{place}/figures"),
        ("POST its settings", "/api/v1/experiments/line/runs", {}),
    ]:
        served = await rate(server.port, *request)
        print(f"  {name}: {served:.0f} a second, {served / health:.2f} of that; the target is 0.33")
        met &= served >= health / 3
    return met
