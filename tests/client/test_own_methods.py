"""A script's own functions, on a small lab that takes any loss."""

import traceback

import pytest

from shiftlab import Client
from shiftlab.client.local import local_client
from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.errors import MethodError, ShiftlabError
from shiftlab.kit import Loss
from shiftlab.settings import ServerSettings

LAB = """
import numpy as np
from shiftlab import kit

class Settings(kit.TrainingSettings):
    methods: list[kit.LossId] = kit.several(["nothing"], "Methods", "Losses.", main=True)

@kit.LOSSES.add
def nothing(batch):
    return kit.Loss(0.5, batch.z)

def trial(method):
    z = np.zeros((2, 3))
    return {"accuracy": kit.LOSSES[method].function(kit.LossInputs(z, z, z, z)).value}

LAB = kit.Lab(id="losses", title="", settings=Settings, trial=trial, vary={"method": "methods"},
              scores={"accuracy": "Accuracy"}, questions=[kit.Question("Which?")])
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    plugins = tmp_path_factory.mktemp("plugins")
    (plugins / "losses.py").write_text(LAB)
    settings = ServerSettings(data_dir=tmp_path_factory.mktemp("data"), workers=1, plugins=plugins)
    with local_client(settings) as client:
        yield client
    load(Plugins())


def test_a_function_is_a_method_under_its_own_name_and_never_meets_a_stale_model(client):
    value = 0.9

    def mine(batch):
        return Loss(value, batch.z)

    for value in (0.9, 0.1):
        run = client.run("losses", methods=["nothing", mine])
        assert {row["method"]: row["accuracy"] for row in run.rows} == {
            "nothing": 0.5,
            "mine": value,
        }
        assert "mine" in run.findings[0]
    assert run.document["progress"]["cached"] == 3


def raises(batch):
    return batch.z[5]


def misshapen(batch):
    return Loss(0.5, batch.z.T)


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [(raises, IndexError, "out of bounds"), (misshapen, MethodError, r"d_z .* \(2, 3\), but")],
)
def test_a_slip_gives_a_traceback_that_ends_in_the_function(client, function, error, words):
    with pytest.raises(error, match=words) as raised:
        client.run("losses", methods=["nothing", function])
    last = traceback.extract_tb(raised.tb)[-1]
    assert (last.filename, last.name) == (__file__, function.__name__)
    assert client.run("losses").rows


def test_a_function_is_refused_under_a_taken_name_or_in_the_wrong_setting(client):
    def nothing(batch): ...

    with pytest.raises(ShiftlabError, match="Another loss is called nothing"):
        client.run("losses", methods=[nothing])
    with pytest.raises(ShiftlabError, match="Two functions are called lambda"):
        client.run("losses", methods=[lambda batch: 1, lambda batch: 2])
    with pytest.raises(ShiftlabError, match="methods= takes loss functions"):
        client.run("losses", seed=nothing)


def test_a_function_is_never_sent_to_a_server():
    with pytest.raises(TypeError, match="runs no code"):
        Client().run("debias", methods=[raises])
