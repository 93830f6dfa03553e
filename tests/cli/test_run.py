import csv
import io
import json
from functools import partial

import pytest

from shiftlab.labs.registry import LABS
from tests.application import call_command

SMALL = ["sample-size", "--set", "sizes=20,40", "--set", "steps=30", "--set", "repeats=1"]


@pytest.fixture
def shiftlab(tmp_path):
    return partial(call_command, SHIFTLAB_DATA_DIR=tmp_path)


def test_list_names_the_experiments_and_one_experiments_settings(shiftlab):
    listed = shiftlab("list").stdout.split()
    assert set(LABS) <= set(listed)
    assert set(LABS["line"].settings.model_fields) <= set(shiftlab("list", "line").stdout.split())


def test_run_needs_no_server_and_keeps_progress_off_stdout(shiftlab, app):
    here = shiftlab("run", *SMALL, "--format", "json")
    there = app.command("run", *SMALL, "--format", "json")
    assert json.loads(here.stdout)["result"] == json.loads(there.stdout)["result"]
    assert "2/2" in here.stderr


def test_each_format_holds_the_result(app):
    def printed(*args):
        return app.command("run", *SMALL, *args).stdout

    result = json.loads(printed("--format", "json"))["result"]
    assert f"{result['rows'][0]['test_accuracy']:.1%}" in printed()
    assert result["findings"][0] in printed()
    assert "准确率" in printed("--lang", "zh")
    assert printed("--format", "html").startswith("<!doctype html>")
    rows = csv.DictReader(io.StringIO(printed("--format", "csv", "--sweep", "hidden=4,32")))
    swept = [float(row["test_accuracy"]) for row in rows if row["hidden"] == "32"]
    assert swept == [row["test_accuracy"] for row in result["rows"]]
    table = printed("--format", "markdown", "--grid", "hidden=4,32")
    assert f"| {100 * swept[0]:.1f} |" in table
    assert "Changing “Hidden units” from 4 to 32" in printed("--grid", "hidden=4,32")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["lines"], "no experiment called lines"),
        (["line", "--set", "repeats"], "no equals sign"),
        (["line", "--set", "repeats=many"], "repeats must be a whole number"),
        (["line", "--set", "label_noise=nan"], "label_noise must be a number"),
        (["line", "--set", "timeout=3"], "no setting called timeout"),
        (["line", "--sweep", "seed="], "1 to 64 runs"),
        (["line", "--format", "latex"], "need --grid"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(app, args, cause):
    done = app.command("run", *args)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.strip().splitlines()
    assert cause in line


def test_prune_keeps_finished_runs_unless_it_is_given_an_age(shiftlab):
    shiftlab("run", *SMALL)
    assert (
        "Would remove 2 cached models, 1 runs"
        in shiftlab("prune", "--older-than", "0", "--dry-run").stdout
    )
    assert "Removed 2 cached models, 0 runs" in shiftlab("prune").stdout
    assert "Removed 0 cached models, 0 runs" in shiftlab("prune", "--older-than", "1").stdout
    assert "Removed 0 cached models, 1 runs" in shiftlab("prune", "--older-than", "0").stdout
