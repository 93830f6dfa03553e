"""Pruning on a disk that is really full."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.engine.storage.full_disk import SCENARIOS

# The disk exists only for this command, and needs no privileges.
ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=20m tmpfs "$0"; "$@"']


@pytest.mark.parametrize("scenario", [scenario.__name__ for scenario in SCENARIOS])
def test_pruning_makes_room_on_a_full_disk(tmp_path, scenario):
    mounting = [*ON_A_SMALL_DISK, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"]).returncode:
        pytest.skip("this machine does not let a user mount a disk in memory")
    script = [sys.executable, "-m", "tests.engine.storage.full_disk", tmp_path, scenario]
    done = subprocess.run(
        [*mounting, *script], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
