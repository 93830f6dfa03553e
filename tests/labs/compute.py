"""`shiftlab.testing.compute`, with trained models kept so that asking twice is free."""

import tempfile
from pathlib import Path

from shiftlab import testing
from shiftlab.data.datasets import Datasets
from shiftlab.testing.computing import Computed, content_of
from tests.labs.trained_models import outcome_of

__all__ = ["NO_DATASETS", "Computed", "compute", "content_of"]

NO_DATASETS = Datasets(Path(tempfile.gettempdir()) / "shiftlab-tests-no-data")


def compute(experiment, datasets=NO_DATASETS, **settings):
    return testing.compute(experiment, settings, datasets=datasets, trainer=outcome_of)
