"""Scenarios on a small disk that really is full. test_pruning.py mounts one and runs them."""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from shiftlab.engine.runs.snapshot import Snapshot
from shiftlab.engine.storage.pruning import RESERVE_BYTES, RESERVE_FILE, prune, set_reserve_aside
from shiftlab.engine.storage.storage import Storage
from shiftlab.engine.storage.trial_cache import Cached
from shiftlab.errors import Refusal, ShiftlabError
from shiftlab.settings import ServerSettings
from tests.engine.rigged import declare

EXPERIMENT = declare()


def open_storage(settings):
    return closing(Storage(settings, {"rigged": EXPERIMENT}))


def put_run(storage, id, status="done"):
    storage.runs.put(Snapshot(id, EXPERIMENT, 1, {"noise": os.urandom(6000).hex()}, status, 1))


def put_models(storage, count):
    for _ in range(count):
        storage.trials.put({os.urandom(8).hex(): Cached("{}", bytes(100_000))})


def fill(settings):
    with suppress(OSError), (settings.data_dir / "other").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert free(settings) == 0


def free(settings):
    status = os.statvfs(settings.data_dir)
    return status.f_bavail * status.f_frsize


def a_running_server_filled_the_disk_with_models(settings):
    with open_storage(settings) as server:
        set_reserve_aside(settings.data_dir)
        put_run(server, "kept")
        put_models(server, 300)
        fill(settings)
        with pytest.raises(Refusal, match="shiftlab prune"):
            put_run(server, "new")
        assert prune(settings, 0, dry_run=True).models == server.trials.count() > 100
        assert prune(settings, 0).models > 100
        assert free(settings) > 10_000_000
        assert (settings.data_dir / RESERVE_FILE).stat().st_size == RESERVE_BYTES
        put_run(server, "new")
        assert server.runs.get("kept")


def no_server_ever_set_a_reserve_aside(settings):
    with open_storage(settings) as storage:
        put_run(storage, "kept")
        put_models(storage, 50)
    fill(settings)
    with pytest.raises(ShiftlabError, match=r"is full.*shiftlab prune"):
        open_storage(settings)
    with pytest.raises(ShiftlabError, match="delete a few megabytes"):
        prune(settings, 0, dry_run=True)
    assert prune(settings, 0).models == 50
    assert free(settings) > 4_000_000
    with open_storage(settings) as storage:
        assert storage.runs.get("kept")


def runs_fill_the_disk_and_half_of_them_stay(settings):
    with open_storage(settings) as server:
        set_reserve_aside(settings.data_dir)
        with suppress(Refusal):
            for count in range(10_000):
                put_run(server, str(count), "failed" if count % 2 else "done")
        fill(settings)
        pruned = prune(settings, 0)
        assert (pruned.runs, pruned.shrunk) == (count // 2, False)
        assert all(server.runs.get(str(id)) for id in range(0, count, 2))
        for id in range(count // 4):
            put_run(server, f"new {id}")


def a_running_server_has_no_reserve(settings):
    with open_storage(settings) as server:
        put_models(server, 300)
        fill(settings)
        with pytest.raises(ShiftlabError, match="stop the server"):
            prune(settings, 0)
        models = server.trials.count()
    fill(settings)
    assert prune(settings, 0).models == models > 100


SCENARIOS = [
    a_running_server_filled_the_disk_with_models,
    no_server_ever_set_a_reserve_aside,
    runs_fill_the_disk_and_half_of_them_stay,
    a_running_server_has_no_reserve,
]

if __name__ == "__main__":
    [scenario] = [one for one in SCENARIOS if one.__name__ == sys.argv[2]]
    scenario(ServerSettings(data_dir=Path(sys.argv[1])))
