"""The real Pyodide and Plotly, which the tests get as a server does: through npm and pip."""

import os
from pathlib import Path
from unittest.mock import patch

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import files
from shiftlab.data.public.download import NO_CONNECTION, DownloadError
from shiftlab.errors import Refusal

KEPT = Path(__file__).resolve().parents[1] / ".trial_cache" / "libraries"


def provide(data_dir, name):
    """Put a library in a data folder. A checkout downloads it once, and never from a CDN."""
    try:
        with patch.object(files, "download", side_effect=DownloadError(NO_CONNECTION)):
            Datasets(KEPT).fetch(name)
    except Refusal as refusal:
        pytest.fail(str(refusal)) if os.environ.get("CI") else pytest.skip(str(refusal))
    Datasets(Path(data_dir), str(KEPT / "public")).fetch(name)
