"""Each model that the tests ask for is trained once, and kept in ``.trial_cache``.

A model is filed under a hash of every module that its trial imports, directly or not, and of the
libraries' versions. A change to any of them trains it again. A test that patches training code
must therefore call `train` itself, or put the patch inside the `train` of a copy of the lab.
"""

import hashlib
import os
import pickle
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import cloudpickle

from shiftlab.engine.requests.request import digest
from shiftlab.engine.workers.source import code_of
from shiftlab.kernels import backend
from shiftlab.labs.registry import LABS
from shiftlab.testing.computing import train_afresh

FOLDER = Path(__file__).parents[2] / ".trial_cache"
LIBRARIES = ["numpy", "onnxruntime", "pydantic", "scikit-learn", "scipy"]


def _folder(training):
    """Where today's code keeps its models. Those of any earlier code are deleted."""
    code = digest(sys.version, [*map(version, LIBRARIES)], backend(), code_of(training.train))
    folder = FOLDER / training.name / code
    for other in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(other, ignore_errors=True)
    return folder


# The source is hashed as it is imported, since someone may edit it while the tests run.
_TRAININGS = {lab.training.name: lab.training for lab in LABS.values() if lab.training}
_FOLDERS = {name: _folder(training) for name, training in _TRAININGS.items()}


def outcome_of(training, inputs, content):
    if training.name not in _FOLDERS:
        return train_afresh(training, inputs, content)
    key = hashlib.sha256(inputs.model_dump_json().encode() + (content.data if content else b""))
    # A lab's function is pickled as its name, and a test's local wrapper as its code and values.
    key.update(cloudpickle.dumps(training.train))
    path = _FOLDERS[training.name] / key.hexdigest()[:32]
    if not path.exists():
        outcome = train_afresh(training, inputs, content)
        # Another test process may be reading, so the file appears whole or not at all.
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(pickle.dumps(outcome))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())
