"""Each lab's defaults, uncached and over HTTP, against the release with the same settings.

    python -m benchmarks.release                   every lab that trains, but `adversarial`
    python -m benchmarks.release adversarial --runs 1

The release is commit 7de04a0, taken from git and run on this environment's libraries. Each side is
a server with two workers, which has made one small run of the lab. The two take turns, and each
timed run has a seed of its own. The release is sent today's defaults, such as the strong attack,
and must train as many models. CPU seconds are those of the server and all its processes. Figures
are medians, and the exit status is 1 if a target is missed in wall-clock time.
"""

import argparse
import io
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

import psutil
from rich.console import Console
from rich.table import Table

from tests.serving import COMMAND, serve

RELEASE = "7de04a0"
DIGIT_LABS = ["sample-size", "augmentation", "label-noise", "preprocessing"]
TARGETS = dict.fromkeys(["line", *DIGIT_LABS, "debias"], 1.5) | {"adversarial": 1.8}
SMALL = {"adversarial": {"updates": 10, "methods": ["pgd"]}, "debias": {"steps": 50}}


@contextmanager
def servers():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = subprocess.check_output(["git", "archive", RELEASE, "app", "static", "templates"])
        with tarfile.open(fileobj=io.BytesIO(files)) as archive:
            archive.extractall(folder)
        package = (folder / "app").rename(folder / "shiftlab")
        for part in ("static", "templates"):
            (folder / part).rename(package / part)
        released = {"env": {"PYTHONPATH": folder}, "command": [sys.executable, "-m", "shiftlab"]}
        with (
            serve(folder / "ours", "--workers", 2, command=COMMAND) as ours,
            serve(folder / "theirs", "--workers", 2, **released) as theirs,
        ):
            yield ours, theirs


def cpu_seconds(server):
    """Those of the web process, and of the rest."""
    web = psutil.Process(server.process.pid)
    return sum(web.cpu_times()[:2]), sum(sum(child.cpu_times()[:2]) for child in server.children())


def timed(server, lab, settings):
    """The run, and its seconds on the clock, on any CPU and in the web process."""
    with server.http() as http:
        before, started = cpu_seconds(server), time.perf_counter()
        answer = http.post(f"/api/v1/experiments/{lab}/runs?wait=60", json=settings)
        while not answer.is_error and answer.json()["status"] in ("queued", "running"):
            answer = http.get(f"/api/v1/runs/{answer.json()['id']}?wait=60")
        seconds = time.perf_counter() - started
    if answer.is_error or answer.json()["status"] != "done":
        raise SystemExit(f"{lab} did not finish: {answer.text[:500]}")
    web, workers = (now - then for now, then in zip(cpu_seconds(server), before, strict=True))
    return answer.json(), (seconds, web + workers, web)


def widest_gap(ours, theirs):
    gaps = defaultdict(list)
    for new, old in zip(ours, theirs, strict=True):
        for name in new.keys() & old.keys():
            if name.endswith("_accuracy") and None not in (new[name], old[name]):
                gaps[name].append(new[name] - old[name])
    return max(abs(fmean(values)) for values in gaps.values())


def compare(ours, theirs, lab, seeds, changes):
    small = {"repeats": 1, "seed": 999, **SMALL.get(lab, {})}
    known = [timed(server, lab, small)[0]["params"] for server in (ours, theirs)][1]
    times, rows = ([], []), ([], [])
    for seed in seeds:
        settings = {"seed": seed, **changes}
        for side, server in enumerate((ours, theirs)):
            run, spent = timed(server, lab, settings)
            settings = {name: value for name, value in run["params"].items() if name in known}
            times[side].append(spent)
            rows[side].extend(run["result"]["rows"])
    assert len(rows[0]) == len(rows[1]), "the two sides trained different numbers of models"
    gap = widest_gap(*rows)
    return [list(map(median, zip(*side, strict=True))) for side in times], gap


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labs", nargs="*", default=list(TARGETS)[:-1], metavar="LAB")
    parser.add_argument("--runs", type=int, default=3, help="timed runs on each side")
    parser.add_argument("--repeats", type=int, help="instead of each lab's default")
    options = parser.parse_args()
    changes = {"repeats": options.repeats} if options.repeats else {}
    table = Table("Lab", "Seconds", "Times", "Target", "CPU seconds", "Times", "Web", "Gap")
    table.caption = "Release → today. Gap is the most that a mean accuracy moved, in points."
    met = True
    with servers() as (ours, theirs):
        for lab in options.labs:
            (new, old), gap = compare(ours, theirs, lab, range(1, options.runs + 1), changes)
            clock, cpu, web = (f"{a:.2f} → {b:.2f}" for a, b in zip(old, new, strict=True))
            faster, cheaper = old[0] / new[0], old[1] / new[1]
            met &= faster >= TARGETS[lab]
            cells = clock, f"{faster:.2f}", str(TARGETS[lab]), cpu, f"{cheaper:.2f}", web
            table.add_row(lab, *cells, f"{100 * gap:.2f}")
    Console(width=110).print(table)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
