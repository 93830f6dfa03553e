"""Scripts get each finding's claim from the API, the client and the command line."""

import json
from zipfile import ZipFile

from tests.application import application
from tests.released.folders import HERE

VERDICTS = {"effect", "none", "unclear", "note"}


def test_claims_run_parallel_to_findings_in_every_language_and_on_the_command_line(app):
    settings = {"sizes": [20, 40], "steps": 30, "repeats": 1}
    with app.client() as english, app.client(lang="zh") as chinese:
        run = english.run("sample-size", **settings)
        assert chinese.get(run.id).claims == run.claims
    by_code = {
        claim["code"]: finding for claim, finding in zip(run.claims, run.findings, strict=True)
    }
    assert "One repeat" in by_code["one-repeat"]

    sets = [part for name, value in settings.items() for part in ("--set", f"{name}={value}")]
    printed = app.command("run", "sample-size", *sets, "--format", "json")
    assert json.loads(printed.stdout)["result"]["claims"] == run.claims


def test_the_openapi_document_lists_the_verdicts(http):
    shapes = http.get("/openapi.json").json()["components"]["schemas"]
    assert "claims" in shapes["RunResult"]["required"]
    assert set(shapes["Claim"]["properties"]["verdict"]["enum"]) == VERDICTS


def test_runs_that_the_first_release_stored_have_claims(tmp_path):
    with ZipFile(HERE / "store-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    stored = json.loads((tmp_path / "answers.json").read_text())["runs"]
    with application(tmp_path) as app, app.client(app.lecturer_key) as client:
        runs = [client.get(then["id"]) for then in stored]
    assert [len(run.claims) for run in runs] == [len(then["result"]["findings"]) for then in stored]
    assert {"effect", "note"} <= {c["verdict"] for run in runs for c in run.claims} <= VERDICTS
