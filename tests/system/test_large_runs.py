"""A long table is analysed and drawn outside the web process, with the same answers."""

import csv
import io

import numpy as np

from shiftlab.engine.runs.snapshot import LARGE_ROWS
from tests.serving import serve

ROWS = LARGE_ROWS + 1


def test_a_long_table_is_read_in_another_process_and_in_either_language(tmp_path):
    at_home = np.linspace(0.5, 0.9, ROWS)
    lines = [f"model {n},{one:.5f},{one - 0.2:.5f}" for n, one in enumerate(at_home)]
    table = "\n".join(["model,id_accuracy,ood_accuracy", *lines])
    with serve(tmp_path) as server, server.http() as http:
        upload = http.post("/api/v1/datasets?kind=accuracies", content=table).json()
        settings = {"dataset": upload["id"], "scale": "linear"}
        run = http.post("/api/v1/experiments/model-table/runs?wait=60", json=settings).json()
        assert run["progress"] == {"done": ROWS, "total": ROWS, "cached": ROWS}
        assert round(run["result"]["summary"]["intercept"], 3) == -0.2
        _, analyser = sorted(server.workers(), key=lambda process: process.create_time())

        # Only that process can make these answers, and a new one takes over when it has gone.
        analyser.kill()
        place = f"/api/v1/runs/{run['id']}"
        chinese = http.get(f"{place}?lang=zh").json()["result"]
        assert len(server.workers()) == 2
        assert chinese["rows"] == run["result"]["rows"]
        assert "模型" in "".join(chinese["findings"])
        assert http.get(f"{place}/figures", params={"pin": run["id"]}).json()[0]["figure"]["data"]
        assert len(list(csv.DictReader(io.StringIO(http.get(f"{place}/rows.csv").text)))) == ROWS
        for part in ("view", "events", "report.html"):
            assert http.get(f"{place}/{part}").status_code == 200
        assert "Traceback" not in server.log
