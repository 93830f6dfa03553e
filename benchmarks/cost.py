"""Each lab's estimates of work against measured time and memory, at the extremes of every setting.

    python -m benchmarks.cost [EXPERIMENT ...]

For each experiment and built-in data set or task, every setting goes alone to each end of its
range, and then all costly ones go up together until the server would refuse. Of each such run, the
trial with the highest estimate is trained, in a fresh process for each data set. Real reviews are
included if they have been fetched. A server learns a lab's pace by itself, so only the proportions
have to be right. The pace here is all the measured time over all the estimates. The exit status is
1 if a trial takes over three times its estimate at that pace (and over half a second), or a worker
needs over 400 MB.

Pretrained models are left to `benchmarks.off_the_line`. Their trials share the cost of embedding,
so the estimate for one says nothing about training it alone.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

from threadpoolctl import threadpool_limits

from shiftlab.data.content import WITH_MODEL
from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import missing_downloads, request, resolved
from shiftlab.engine.requests.schema import schema
from shiftlab.engine.workers.worker import Call, execute, run_trials
from shiftlab.errors import SettingsError
from shiftlab.labs.registry import LABS
from shiftlab.settings import server_settings

MOST_RATIO, MOST_MEGABYTES = 3, 400
NOTICEABLE = 0.5  # seconds


def datasets():
    return Datasets(server_settings().data_dir)


def extremes(field):
    """The highest comes last."""
    match field:
        case {"enum": values}:
            return values
        case {"type": "boolean"}:
            return [False, True]
        case {"minimum": low, "maximum": high}:
            return [low, high]
        case {"items": items}:
            return [[value] for value in extremes(items)]
        case {"properties": parts}:
            ends = {name: extremes(part) for name, part in parts.items()}
            return [{name: values[end] for name, values in ends.items()} for end in (0, -1)]
    return []


def accepted(experiment, given):
    try:
        return request(experiment, given, datasets())
    except SettingsError:
        return None


def towards(experiment, given, name, value):
    """`given` with this value, or with a number halved until the server accepts it."""
    while not accepted(experiment, {**given, name: value}):
        number = value[0] if isinstance(value, list) else value
        if type(number) is not int or number < 2:
            return given
        value = [number // 2] if isinstance(value, list) else number // 2
    return {**given, name: value}


def cases(experiment, base):
    fields = {
        name: field
        for name, field in schema(experiment.settings)["properties"].items()
        if name not in (*base, "seed")
    }
    for name, field in fields.items():
        for value in extremes(field):
            yield towards(experiment, base, name, value)
    for method in extremes(fields["methods"]) if "methods" in fields else [None]:
        given = {**base, "methods": method} if method else base
        for name, field in reversed(fields.items()):
            if field.get("x-costly") and name != "methods" and extremes(field):
                given = towards(experiment, given, name, extremes(field)[-1])
        yield given


def measure(id, base):
    """(estimate, CPU seconds, settings) for each distinct trial, and the peak in megabytes."""
    experiment, found = LABS[id], {}

    def seconds(trial):
        content = trial.content and datasets().content(trial.content)
        args = experiment.training.train, None, [(trial.inputs, "model")], {}
        work = Call(lambda _: run_trials(content, *args), ())
        started = time.process_time()
        execute(work)
        return time.process_time() - started

    with threadpool_limits(1):
        seconds(accepted(experiment, {**base, "seed": 1}).trials[0])  # imports
        for given in cases(experiment, base):
            trial = max(accepted(experiment, given).trials, key=lambda trial: trial.seconds)
            if trial.inputs not in found and not (trial.content or "").endswith(WITH_MODEL):
                found[trial.inputs] = trial.seconds, seconds(trial), given
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return list(found.values()), peak / (1e6 if sys.platform == "darwin" else 1e3)


def bases(experiment):
    fields = schema(experiment.settings)["properties"]
    name = "dataset" if "dataset" in fields else "task"
    for value in fields[name].get("enum") or resolved(experiment, {}, datasets()).choices[name]:
        base = {name: value, "repeats": 1}
        if not missing_downloads(
            experiment, resolved(experiment, base, datasets()).params, datasets()
        ):
            yield value, base


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    trained = [id for id, experiment in LABS.items() if experiment.training]
    parser.add_argument("experiments", nargs="*", default=trained)
    missed = False
    for id in parser.parse_args().experiments:
        for name, base in bases(LABS[id]):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                found, megabytes = fresh.submit(measure, id, base).result()
            pace = sum(took for _, took, _ in found) / sum(guess for guess, _, _ in found)
            ratio, given = max(
                ((took / guess / pace, given) for guess, took, given in found if took > NOTICEABLE),
                key=lambda pair: pair[0],
                default=(0, {}),
            )
            print(
                f"{id}, {name}: {len(found)} trials; pace {pace:.2f}; against that, median "
                f"{median(took / guess / pace for guess, took, _ in found):.2f}, "
                f"worst {ratio:.2f}; longest {max(took for _, took, _ in found):.1f} s; "
                f"peak {megabytes:.0f} MB",
                flush=True,
            )
            if ratio > MOST_RATIO or megabytes > MOST_MEGABYTES:
                missed = True
                print(f"  MISSED; the worst estimate is for {given}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
