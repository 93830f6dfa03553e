"""An experiment whose trials misbehave on request, in threads or real workers.

Each trial logs its start.
"""

import asyncio
import os
import signal
import threading
import time
from contextlib import asynccontextmanager, closing
from contextvars import ContextVar
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from shiftlab.engine.runs.service import Runs
from shiftlab.engine.storage.storage import Storage
from shiftlab.engine.workers.local_pool import LocalPool
from shiftlab.engine.workers.pool import CallFailed
from shiftlab.engine.workers.worker import execute
from shiftlab.kit.fields import Settings, setting
from shiftlab.kit.lab import Lab
from shiftlab.kit.parts import Analysis, Probe, Resolved, Training, Trial
from shiftlab.kit.questions import Question
from shiftlab.kit.trial import Inputs, Outcome
from shiftlab.settings import ServerSettings


class RiggedSettings(Settings):
    folder: str = ""
    acts: list[str] = setting(["ok"], "Acts", "", costly=True)
    repeats: int = 1
    seconds: float = 0.3  # This is too long for two trials to share a batch.
    test: int = 0


class Act(Inputs):
    folder: str
    act: str
    repeat: int
    test: int = 0

    def for_training(self):
        return self.model_copy(update={"test": 0})


# Set once nobody waits for a thread's call. A thread cannot be killed, so it looks at this.
_abandoned = ContextVar("abandoned", default=None)


class Threads:
    """A pool that saves the second in which a worker starts. No trial may die in it."""

    is_local, setup = True, None

    def __init__(self, size):
        self.size = self.ready = size

    async def start(self):
        pass

    async def stop(self):
        pass

    async def run(self, call, fetch, time_limit):
        _abandoned.set(abandoned := threading.Event())
        try:
            return await asyncio.to_thread(execute, call)
        except ValueError as error:
            raise CallFailed(f"ValueError: {error}") from error
        finally:
            abandoned.set()


def _die(*_):
    assert _abandoned.get() is None, "this act needs `processes=True`"
    os.kill(os.getpid(), signal.SIGKILL)


def _send_half_and_die(connection, data, *_):
    os.write(connection.fileno(), bytes(data)[: len(data) // 2])
    _die()


def train(inputs, content):
    """An act is "verb" or "verb:name". Those that end in -once behave from their second try on."""
    folder, verb = Path(inputs.folder), inputs.act.partition(":")[0]
    first = inputs.act not in started(folder)
    with (folder / "log").open("a") as log:
        log.write(f"{inputs.act} {inputs.repeat} {os.getpid()}\n")
    if verb == "die" or (verb == "die-once" and first):
        _die()
    if verb == "die-answering-once" and first:
        Connection._send = _send_half_and_die
    if verb == "raise" and not (folder / "open").exists():
        raise ValueError("no good")
    while verb == "hang" or (verb == "gate" and not (folder / "open").exists()):
        if (abandoned := _abandoned.get()) and abandoned.is_set():
            raise ValueError("abandoned")
        time.sleep(0.01)
    return score(inputs, content, {"w": np.full(1000, len(inputs.act))})


def score(inputs, content, weights):
    return Outcome({"score": int(weights["w"][0]) + inputs.test}, {}, weights)


def ask(inputs, content, weights, question):
    return {"weight": int(weights["w"][0])}


def log(folder):
    path = Path(folder) / "log"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def started(folder):
    return [act for act, _, _ in log(folder)]


def plan(params, datasets):
    return [
        Trial(
            {"act": act, "repeat": r},
            Act(folder=params.folder, act=act, repeat=r, test=params.test),
            params.seconds,
            control=act.endswith(":control"),
        )
        for act in params.acts
        for r in range(params.repeats)
    ]


def declare(revision=1):
    probe = Probe(Settings, ask, lambda output: [], lambda result: None)
    return Lab(
        id="rigged",
        title="",
        questions=[Question("")],
        settings=RiggedSettings,
        resolve=lambda settings, datasets: Resolved(settings),
        training=Training("rigged", Act, plan, train, revision, score=score),
        summarise=lambda params, trained, datasets: Analysis([t.row for t in trained], {}, [], {}),
        revision=1,
        figures=lambda result: [],
        examples=lambda result: [],
        measures=lambda result: [],
        columns={},
        probe=probe,
    )


class Rig:
    def __init__(self, runs, folder, experiment):
        self.runs, self.folder, self.experiment = runs, folder, experiment

    async def start(self, *acts, client="ann", **settings):
        given = {"folder": str(self.folder), "acts": list(acts), **settings}
        return await self.runs.start(self.experiment, given, client)

    async def end(self, run):
        await self.runs.wait(run, "observer", 120)
        assert run.snapshot.ended
        return run.snapshot

    async def run(self, *acts, **options):
        return await self.end(await self.start(*acts, **options))

    async def until(self, condition):
        async with asyncio.timeout(120):
            while not condition():  # noqa: ASYNC110 - other processes are being watched
                await asyncio.sleep(0.01)

    def open_gate(self):
        (self.folder / "open").touch()

    @property
    def started(self):
        return started(self.folder)


@asynccontextmanager
async def rigged(folder, workers=1, *, processes=False, revision=1, base_time_limit=60, **settings):
    experiment = declare(revision)
    settings = ServerSettings(data_dir=folder / "data", **settings)
    with closing(Storage(settings, {"rigged": experiment})) as storage:
        pool = LocalPool(workers, [__name__]) if processes else Threads(workers)
        runs = Runs(storage, pool, base_time_limit=base_time_limit)
        async with runs.serving():
            yield Rig(runs, folder, experiment)
