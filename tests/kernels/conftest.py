import os

import pytest

from shiftlab.kernels import why_not_compiled


@pytest.fixture(autouse=True)
def _kernels():
    if reason := why_not_compiled():
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(params=range(12))
def seed(request):
    """Each seed draws its own shapes and numbers."""
    return request.param
