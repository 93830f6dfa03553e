"""`check_lab` passes the example and the docs' labs, and catches the usual slips in them."""

import shutil
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.testing import LabError, check_lab
from tests.kit.documented import write_plugins
from tests.labs.compute import NO_DATASETS

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugins" / "backgrounds.py"
FILES = {
    "BACKGROUNDS": "backgrounds",
    "CLOUDS": "clouds",
    "DRIFT": "clouds",
    "FAINT": "faint",
    "SCANNER": "scanner",
}


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Checks a lab, after replacing some of its source."""

    def check(name, old="", new="", datasets=NO_DATASETS):
        folder = write_plugins(tmp_path)
        shutil.copy(EXAMPLE, folder)
        path = folder / f"{FILES.get(name, 'centroids')}.py"
        source = path.read_text("utf-8")
        assert old in source
        path.write_text(source.replace(old, new), "utf-8")
        spec = spec_from_file_location(path.stem, path)
        monkeypatch.setitem(sys.modules, path.stem, module := module_from_spec(spec))
        spec.loader.exec_module(module)
        return check_lab(getattr(module, name), datasets=datasets)

    return check


@pytest.mark.parametrize("name", FILES)
def test_a_sound_lab_passes(check, name):
    assert all(run.findings for run in check(name))


def test_the_lab_on_a_public_table_passes(check, tmp_path, mirror):
    assert check("lab", datasets=Datasets(tmp_path / "data", str(mirror)))


DRAW = "points = rng.normal"
SLIPS = {
    "global random numbers": ("CLOUDS", DRAW, "points = np.random.normal", "different outcomes"),
    "a trace that a trial leaves": (
        "CLOUDS",
        DRAW,
        "trial.calls = getattr(trial, 'calls', 0) + 1; rng.random(trial.calls); " + DRAW,
        "change no global variable",
    ),
    "a seed of its own": (
        "CLOUDS",
        DRAW,
        "points = np.random.default_rng(0).normal",
        "Every repeat gives the same scores",
    ),
    "no limit": ("CLOUDS", ", ge=0, le=3", "", "drift needs limits"),
    "no help": ("CLOUDS", '"How far both clouds move."', '""', "drift needs a label and a line"),
    "a default past its limit": ("CLOUDS", "setting(1.0", "setting(5.0", "default is outside"),
    "too costly": ("CLOUDS", "trial=trial", "trial=trial, seconds=60", "limit is 10"),
    "a question's wrong setting": ("DRIFT", '{"drift": 3}', '{"drif": 3}', "large one.*drif"),
    "a lambda": (
        "FAINT",
        "export=export",
        "export=lambda *a: export(*a)",
        "export .* by their names",
    ),
    "an array in the details": ("FAINT", "x[:2].tolist()", "x[:2]", "details must be plain JSON"),
    "an array in a chart": ("DRIFT", 'rows.column("moved")', "np.ones(2)", "chart must be plain"),
    "a wrong figure": ("DRIFT", '"tickformat"', '"tickfromat"', "Plotly refuses.*tickfromat"),
    "a chart that sorts the rows": (
        "DRIFT",
        "    boxes = [",
        "    result.rows.sort(key=lambda row: row['moved'])\n    boxes = [",
        "Drawing changed the run",
    ),
    "a random finding": ("DRIFT", 'nearest.mean("still")', "np.random.rand()", "other findings"),
    "no gallery": (
        "FAINT",
        '[kit.Gallery("Two test images", cards)]',
        "cards",
        "list of kit.Gallery",
    ),
    "a probe of no row": ("FAINT", "list(models)[-2:]", "[99]", "indices of rows"),
    "another test in the export": (
        "FAINT",
        '{"accuracy": test}',
        '{"accuracy": (test[0], 1 - test[1])}',
        "exported model does not get",
    ),
    "other training in the replay": (
        "FAINT",
        'states = training(inputs.values["size"]',
        "states = training(100",
        "must train just as the trial does",
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_caught_with_advice(check, slip):
    *edit, advice = SLIPS[slip]
    with pytest.raises(LabError, match=f"(?s){advice}"):
        check(*edit)


def test_an_error_at_a_settings_limit_keeps_its_traceback_and_names_the_settings(check):
    with pytest.raises(ZeroDivisionError, match=r"with the settings .*'drift': 0") as raised:
        check("CLOUDS", DRAW, "1 / settings.drift; " + DRAW)
    assert raised.traceback[-1].name == "trial"


def test_a_chart_that_needs_every_row_is_caught(check):
    with pytest.raises(IndexError, match=r"Only the rows \[0\] were trained"):
        check("DRIFT", "    boxes = [", "    result.rows[1]\n    boxes = [")
