"""A lecture hall on loopback, against a real server with two workers.

    python -m benchmarks.hall [SCENARIO ...] [--lessons ID ...] [--hurry TIMES] [--beside PYTHON]

`--lessons` and `--hurry` are for `homework`, whose students are then so many times as fast.
Each scenario has a new server, and every client the same address. `--beside` names the interpreter
of an environment with the first release in it, which then goes through each scenario that it can.
The targets that are a share of its time are checked only then. Memory is the peak of the resident
sizes of the server and all its processes, added up. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import sys
import threading
from contextlib import contextmanager, suppress

import psutil

from benchmarks import class_hall, crowds, heavy_users, lesson_hall
from benchmarks.first_visit import first_visit
from benchmarks.hand_ins import hand_ins
from benchmarks.homework import homework
from benchmarks.serving import provide, serve
from shiftlab.teaching.lessons.store import BUILT_IN
from shiftlab.web.http.listening import allow_many_connections

PATIENCE = 1200  # seconds for one scenario
MOST_BYTES = 1e9

# A scenario returns whether it met its targets. One that is in `SHARES` also returns its time.
SCENARIOS = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in (
        lesson_hall.prepared_lesson,
        lesson_hall.cold_lesson,
        class_hall.live_class,
        homework,
        class_hall.joining,
        hand_ins,
        crowds.one_link,
        crowds.different_seeds,
        crowds.different_tests,
        crowds.idle_adversarial,
        crowds.shown_waits,
        crowds.cached,
        heavy_users.fairness,
        heavy_users.probe,
        heavy_users.large_tables,
        heavy_users.estimate,
        first_visit,
    )
}
SHARES = {"different-seeds": 1 / 2, "different-tests": 1 / 4}
FLAGS = {"probe": ["--workers", "1"]}
NOT_IN_FIRST_RELEASE = {
    "homework",
    "joining",
    "estimate",
    "shown-waits",
    "hand-ins",
    "prepared-lesson",
    "cold-lesson",
    "live-class",
}


@contextmanager
def memory_samples(server):
    samples, ended, web = [0], threading.Event(), psutil.Process(server.process.pid)

    def sample():
        while not ended.wait(0.5):
            with suppress(psutil.Error):
                samples.append(sum(p.memory_info().rss for p in [web, *server.children()]))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        ended.set()


def measure(name, students, python=None, **options):
    """Return whether the scenario met its targets, and its time if it has one."""
    with (
        serve(*FLAGS.get(name, ()), python=python) as server,
        server.http() as http,
        memory_samples(server) as samples,
    ):
        provide(server, "plotly")
        scenario = SCENARIOS[name](server, http, students, **options)
        found = asyncio.run(asyncio.wait_for(scenario, PATIENCE))
        met, seconds = found if name in SHARES else (found, None)
        print(f"  memory: {max(samples) / 1e6:.0f} MB", flush=True)
        return met and max(samples) < MOST_BYTES and "Traceback" not in server.log, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--lessons", nargs="+", choices=BUILT_IN, default=BUILT_IN)
    parser.add_argument("--hurry", type=float, default=1)
    parser.add_argument("--beside", metavar="PYTHON")
    options, missed = parser.parse_args(), False
    allow_many_connections()
    for name in options.scenarios:
        print(f"{name}: {SCENARIOS[name].__doc__.splitlines()[0]}", flush=True)
        own = {"lessons": options.lessons, "hurry": options.hurry} if name == "homework" else {}
        met, seconds = measure(name, options.students, **own)
        if options.beside and name not in NOT_IN_FIRST_RELEASE:
            print(" the first release:", flush=True)
            _, released = measure(name, options.students, options.beside)
            if name in SHARES:
                print(f" {seconds / released:.2f} of its time, for a target of {SHARES[name]}")
                met &= seconds <= SHARES[name] * released
        print(" met" if met else " MISSED", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
