"""How many Dask workers one web process can keep busy.

    python -m benchmarks.dispatch

Each experiment's default run is trained with new seeds, on two local workers and on a Dask
scheduler with two workers on loopback, and its charts are fetched once. An untimed run comes first.
A worker needs a new trial each time it has trained one, so the number that fills the web process is
a trial's CPU time in a local worker over its CPU time in the web process. The same goes for Dask's
scheduler. That is an extrapolation from two workers, and leaves nothing for serving pages.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families
from rich.console import Console
from rich.table import Table

from benchmarks.serving import serve
from shiftlab.labs.registry import LABS
from tests.serving import eventually
from tests.system.deployment.test_dask import Cluster, ended, start, workers


def train(http, experiment, seeds):
    for seed in seeds:
        url = start(http, experiment, seed=seed)
        if (run := ended(http, url))["status"] != "done":
            raise SystemExit(f"A run of {experiment} failed: {run['error']}")
        http.get(f"{url}/figures").raise_for_status()


def counters(http, processes):
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    trials = sum(s.value for s in samples if s.name == "shiftlab_trial_seconds_count")
    cpu = {name: sum(sum(p.cpu_times()[:2]) for p in group) for name, group in processes.items()}
    return {**cpu, "trials": trials, "elapsed": time.perf_counter()}


def milliseconds_per_trial(experiments, runs, *flags, **processes):
    costs = {}
    with serve(*flags) as server, server.http() as http:
        eventually(lambda: workers(http) == 2)
        processes.update(web=[psutil.Process(server.process.pid)], training=server.workers())
        for experiment in experiments:
            train(http, experiment, [0])
            before = counters(http, processes)
            train(http, experiment, range(1, runs + 1))
            spent = {name: now - before[name] for name, now in counters(http, processes).items()}
            costs[experiment] = {name: 1000 * s / spent["trials"] for name, s in spent.items()}
    return costs


def main():
    trained = [name for name, experiment in LABS.items() if experiment.training]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=2, help="timed runs of each experiment")
    parser.add_argument("--experiments", nargs="+", choices=trained, default=trained)
    args = parser.parse_args()
    local = milliseconds_per_trial(args.experiments, args.runs)
    with tempfile.TemporaryDirectory() as folder, closing(Cluster(Path(folder))) as cluster:
        cluster.add_workers(2)
        flags = "--scheduler", cluster.address
        scheduler = [psutil.Process(cluster.scheduler.process.pid)]
        dask = milliseconds_per_trial(args.experiments, args.runs, *flags, scheduler=scheduler)

    headings = "Training", "Web", "Dask", "Workers to fill web", "Workers to fill Dask"
    table = Table(caption="Training, Web and Dask are CPU milliseconds per trial.")
    table.add_column("Lab", no_wrap=True)
    for heading in (*headings, "Run time, Dask / local"):
        table.add_column(heading, justify="right")
    for name, cost in dask.items():
        training = local[name]["training"]
        table.add_row(
            name,
            *(f"{ms:.1f}" for ms in (training, cost["web"], cost["scheduler"])),
            *(f"{training / cost[process]:.0f}" for process in ("web", "scheduler")),
            f"{cost['elapsed'] / local[name]['elapsed']:.1f}",
        )
    Console().print(table)


if __name__ == "__main__":
    main()
