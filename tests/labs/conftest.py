import pytest

from shiftlab.data.datasets import Datasets


@pytest.fixture(scope="session")
def datasets(tmp_path_factory, mirror):
    """A data folder that takes uploads, and fetches the public data sets from the mirror."""
    return Datasets(tmp_path_factory.mktemp("data"), str(mirror))
