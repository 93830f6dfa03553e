"""A stored run keeps each trial's inputs, from which its models are trained again on demand."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pytest

from shiftlab import Client
from shiftlab.labs.registry import LABS
from tests.labs.documented import reproduces
from tests.released.test_store import ARCHIVES
from tests.serving import serve


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_the_models_of_a_released_run_can_be_probed_replayed_and_downloaded(archive, tmp_path):
    with ZipFile(archive) as store:
        store.extractall(tmp_path)
    runs = json.loads((tmp_path / "answers.json").read_text())["runs"]
    watched = {run["experiment"]: run for run in runs}
    with serve(tmp_path, "--workers", 1) as server, server.as_lecturer() as http:
        for experiment, run in watched.items():
            training = LABS[experiment].training
            if not training:
                continue
            place, row = f"/api/v1/runs/{run['id']}", run["result"]["rows"][0]
            assert http.post(f"{place}/probe", json={"row": 0}).status_code == 200, experiment
            file = np.load(io.BytesIO(http.get(f"{place}/weights.npz?row=0").content))
            assert all(reproduces(file, test, row[test]) for test in file["tests"]), experiment
            if LABS[experiment].own_models:
                with Client(server.url, server.lecturer_key) as client:
                    stored = client.get(run["id"])
                    train, test = stored.data()
                    entry = stored.enter([train[0]["label"]] * len(test), name="Constant")
                    assert stored.figures_with(entry=entry)
            if not LABS[experiment].replay:
                continue
            curves = http.get(f"{place}/replay?row=0").json()["curves"]
            ends = {name: values[-1] for name, values in curves.items() if name in row}
            assert ends, experiment
            assert ends.items() <= row.items(), experiment
