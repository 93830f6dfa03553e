"""Generated requests to every route of the OpenAPI document."""

import subprocess
import sys
from pathlib import Path

from tests.serving import serve

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_schemathesis_finds_no_500_and_no_departure_from_the_schema(tmp_path):
    with serve(tmp_path / "data") as server, server.http() as http:
        small = {"repeats": 1, "sizes": [20], "steps": 10}
        run = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=small).json()["id"]
        # Random ids would only ever meet a 404, and a random wait would wait.
        (tmp_path / "schemathesis.toml").write_text(
            f'[parameters]\n"path.run" = "{run}"\n"query.runs" = "{run}"\n"query.wait" = 0\n'
        )
        done = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{server.url}/openapi.json", "--checks", ",".join(CHECKS)),
                *("--seed", "1", "--max-examples", "15", "--phases", "fuzzing"),
                *("--generation-database", "none", "--suppress-health-check", "all"),
                *("--request-timeout", "60", "--no-color"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in server.log
