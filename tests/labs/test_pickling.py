"""Large runs and long preparations are worked on in another process."""

import pickle

import pytest

from shiftlab.engine.requests.request import resolved
from shiftlab.labs.registry import LABS
from tests.labs.compute import NO_DATASETS


@pytest.mark.parametrize("id", LABS)
def test_a_labs_settings_reach_another_process_whole(id):
    params = resolved(LABS[id], {}, NO_DATASETS).params
    sent = pickle.loads(pickle.dumps(params))
    assert (type(sent), sent) == (type(params), params)
    assert sent.model_fields_set == params.model_fields_set
