"""A lecture hall on loopback, against a real server with two workers.

    python -m benchmarks.hall [one-link] [all-different] [fairness] [cached]

Every client has the same address. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import re
import sys
import time
from statistics import median

from benchmarks.serving import serve
from benchmarks.student import page_assets, visit
from benchmarks.wire import Connection
from shiftlab.labs.request import MAX_TRIAL_SECONDS
from shiftlab.web.listening import allow_many_connections

PATIENCE = 900  # seconds for one scenario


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
        count, allowed = trained(http) - before, 2 * alone + cached
        same = all(outcome.run["result"] == outcomes[0].run["result"] for outcome in outcomes)
        print(
            f"  {experiment}: one alone {alone:.1f} s, {students} cached {cached:.1f} s, "
            f"{students} uncached {last:.1f} s, which is {last / allowed:.2f} of the allowance; "
            f"{count} trainings for {models['trials']} models; {len(assets)} assets each"
        )
        met &= same and count == models["trials"] and last <= allowed
    return met


async def all_different(server, http, students):
    """Everyone moves a slider of `line` to another value, so no model is shared."""
    each = [{"label_noise": round(0.031 + n / 2000, 4)} for n in range(students)]
    outcomes, last = await crowd(server, "line", each)
    print(
        f"  all {len(outcomes)} finished: the first after {min(o.seconds for o in outcomes):.1f} s,"
        f" half after {median(o.seconds for o in outcomes):.0f} s, the last after {last:.0f} s; "
        f"{sum(o.queued for o in outcomes)} were told their place, "
        f"{sum(o.retries > 0 for o in outcomes)} when to retry"
    )
    return len({outcome.run["id"] for outcome in outcomes}) == students


def largest_run(http):
    """The longest trials that are allowed, as many times as is allowed."""
    settings = {"methods": ["pgd"], "pgd_steps": 40, "hidden": 256, "repeats": 1}
    for name, values in ("updates", range(5000, 0, -50)), ("repeats", range(20, 0, -1)):
        for settings[name] in values:
            answer = http.post("/api/v1/experiments/adversarial/resolve", json=settings)
            if answer.is_success:
                break
    return settings, answer.json()["cost"]


async def fairness(server, http, students):
    """A default run behind someone else's largest one."""
    settings, cost = largest_run(http)
    print(f"  the largest run: {cost['trials']} trials, estimated at {cost['seconds']:.0f} s")
    met = True
    for seed, experiment in enumerate(("line", "sample-size", "adversarial"), 10):
        await crowd(server, experiment, [{"seed": 1, "repeats": 1}])
        _, idle = await crowd(server, experiment, [{"seed": 10}])
        async with Connection(server.port, "greedy") as greedy:
            path = "/api/v1/experiments/adversarial/runs"
            run = (await greedy.ask(path, {**settings, "seed": seed})).json()
            _, behind = await crowd(server, experiment, [{"seed": 11}])
        headers = {"Shiftlab-Client": "greedy"}
        outlasted = http.get(f"/api/v1/runs/{run['id']}", headers=headers).json()["status"]
        http.delete(f"/api/v1/runs/{run['id']}", headers=headers)
        await asyncio.sleep(1.5 * MAX_TRIAL_SECONDS)  # its running trials finish
        allowed = 3 * idle + MAX_TRIAL_SECONDS
        print(
            f"  {experiment}: idle {idle:.1f} s, behind it {behind:.1f} s, "
            f"which is {behind / allowed:.2f} of the allowance"
        )
        met &= behind <= allowed and outlasted == "running"
    return met


async def rate(port, path, settings=None, seconds=3):
    async def keep_asking():
        count, end = 0, time.perf_counter() + seconds
        async with Connection(port, "rate") as connection:
            while time.perf_counter() < end:
                await connection.ask(path, settings)
                count += 1
        return count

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


SCENARIOS = {f.__name__.replace("_", "-"): f for f in (one_link, all_different, fairness, cached)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--students", type=int, default=300)
    options, missed = parser.parse_args(), False
    allow_many_connections()
    for name in options.scenarios:
        print(f"{name}: {SCENARIOS[name].__doc__}", flush=True)
        with serve() as server, server.http() as http:
            scenario = SCENARIOS[name](server, http, options.students)
            met = asyncio.run(asyncio.wait_for(scenario, PATIENCE))
            met &= "Traceback" not in server.log
        print("  met" if met else "  MISSED", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
