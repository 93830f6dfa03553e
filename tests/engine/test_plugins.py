"""Plug-ins, through the whole application with real workers."""

import logging
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from shiftlab.client.local import local_client
from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.errors import ApiError
from shiftlab.kit import LOSSES
from shiftlab.labs.registry import LABS
from shiftlab.settings import ServerSettings

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"


@pytest.fixture(autouse=True)
def _unloaded():
    yield
    load(Plugins())


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(EXAMPLES, tmp_path / "plugins"))


@contextmanager
def client_of(folder):
    settings = ServerSettings(data_dir=folder.parent / "data", workers=1, plugins=folder)
    with local_client(settings) as client:
        yield client


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def loaded(folder):
    return load(Plugins.find(folder))


def test_the_example_lab_is_short():
    assert len((EXAMPLES / "backgrounds.py").read_text("utf-8").splitlines()) <= 60


def test_a_lab_gets_its_runs_grids_pages_lesson_and_classes(folder):
    with client_of(folder) as client:
        run = client.run("backgrounds")
        assert [row["remedy"] for row in run.rows] == ["none", "subsample", "mask"] * 3
        assert run.claims[0] == {"code": "kit.best", "verdict": "effect"}
        assert list(run.figures) == ["dots", "curves"]
        assert client.run("backgrounds", focus="do-more-photos-help").figure.data[0].x == (1000,)
        grid = client.grid("backgrounds", {"usual": [0.5, 0.95]})
        assert len(grid.means) == 6
        for page in ("/", "/lab/backgrounds", f"/r/{run.id}", "/lesson/cows", "/docs"):
            answer = client._request("GET", client.url + page)
            assert "backgrounds" in answer.text.lower() or "A cow on a beach" in answer.text
        assert client.prepare("cows")["runs"] == 4
        assert client.start_class("cows").code


def test_a_caption_retrains_nothing_an_edit_does_and_stored_runs_outlast_both(folder):
    lab = folder / "backgrounds.py"
    with client_of(folder) as client:
        first = client.run("backgrounds")
        drawn = first.figure
    edit(lab, "Any background", "Anywhere")
    with client_of(folder) as client:
        reworded = client.run("backgrounds")
        assert reworded.document["progress"]["cached"] == len(first.rows)
        assert "Anywhere" in reworded.findings[0]
    edit(lab, "rng.normal(y, 1)", "rng.normal(y, 3)")
    with client_of(folder) as client:
        edited = client.run("backgrounds")
        assert edited.document["progress"]["cached"] == 0
        assert edited.rows != first.rows
    lab.unlink()
    with client_of(folder) as client:
        kept = client.get(first.id)
        assert (kept.rows, kept.findings, kept.figure) == (first.rows, first.findings, drawn)
        assert "Cows and camels" in client._request("GET", kept.url).text
        assert "Any background" in kept.report()
        with pytest.raises(ApiError, match="no experiment called backgrounds"):
            client.run("backgrounds")


@pytest.mark.parametrize(
    ("old", "new", "retrains"),
    [
        ('"Usual background", "How', '"Typical", "How', False),
        ('"No remedy"', '"Nothing"', False),
        ("Each has a blurred", "Every one has a blurred", False),
        ("import numpy as np\n", "import numpy as np\n\n\n", False),
        ("Can a model know", "Does a model know", False),
        ("rng.normal(background, 0.2)", "rng.normal(background, 0.3)", True),
        ("rare.sum())", "2 * rare.sum())", True),
    ],
)
def test_only_what_a_trial_reaches_decides_its_revision(folder, old, new, retrains):
    loaded(folder)
    before = LABS["backgrounds"].training.revision
    edit(folder / "backgrounds.py", old, new)
    assert loaded(folder).problems == []
    assert (LABS["backgrounds"].training.revision != before) == retrains


USES = {
    "a constant": "from ._shared import RATE\ndef rate(): return RATE",
    "a module": "from . import _shared\ndef rate(): return _shared.RATE",
    "a late import": "def rate():\n    from ._shared import RATE\n    return RATE",
    "a cache": "import functools\nfrom ._shared import RATE\nrate = functools.cache(lambda: RATE)",
    "a class": "from ._shared import RATE\nclass Of:\n    r = RATE\ndef rate(): return Of.r",
    "an array": "import numpy\nfrom ._shared import RATE\nA = numpy.ones(2) * RATE\nrate = A.sum",
    "a file": "def rate(): return open('rates.csv').read()",
}


@pytest.mark.parametrize("use", USES)
def test_a_method_has_a_new_version_once_anything_that_it_reads_is_edited(tmp_path, use):
    method = "\nfrom shiftlab.kit import LOSSES\n@LOSSES.add\ndef mine(batch): return rate()"
    (tmp_path / "mine.py").write_text(USES[use] + method)
    versions = []
    for place, rate in enumerate((1, 1, 2)):
        (tmp_path / "_shared.py").write_text(f"RATE = {rate}")
        (tmp_path / "rates.csv").write_text(str(rate))
        (tmp_path / "other.py").write_text(f"CAPTION = {place}")
        assert loaded(tmp_path).problems == []
        versions.append(LOSSES["mine"].version)
    assert versions[0] == versions[1] != versions[2]


HALF_DONE = "from shiftlab import kit\nkit.LOSSES.add(abs)\n"
BROKEN = {
    "def f(:": "SyntaxError",
    HALF_DONE + "1 / 0": r"line 3, in <module>\n    1 / 0\n.*ZeroDivisionError",
    "import sys; sys.exit(3)": "SystemExit",
    HALF_DONE + "kit.LOSSES.add(len, id='half_product')": "Another loss is called half_product",
    HALF_DONE + "A = kit.Lab(id='line', title='', settings=kit.Settings, "
    "questions=[kit.Question('?')])": "Another lab has the id line",
    HALF_DONE + "class S(kit.Settings):\n    n: int = 1\n"
    "A = kit.Lab(id='a', title='', settings=S, questions=[kit.Question('?')])": "n needs limits",
}


@pytest.mark.parametrize("source", BROKEN, ids=BROKEN.values())
def test_a_broken_plugin_is_named_and_leaves_nothing_behind_and_the_rest_load(folder, source):
    (folder / "wrong.py").write_text(source)
    [problem] = loaded(folder).problems
    assert problem.startswith("The plug-in wrong.py is left out.")
    assert re.search(BROKEN[source], problem, re.DOTALL)
    assert "abs" not in LOSSES
    assert "half_product" in LOSSES
    assert "backgrounds" in LABS


def test_a_broken_lesson_is_named_with_its_line(folder, caplog):
    (folder / "README.md").write_text("No lesson.")
    (folder / "wrong.md").write_text("# Title\n\n## Step\n\n```step\nlink: /lab/nowhere\n```\n")
    with caplog.at_level(logging.WARNING), client_of(folder) as client:
        assert client._request("GET", "/lessons").json()[-1]["id"] == "cows"
    [message] = caplog.messages
    assert "wrong.md is left out" in message
    assert "6" in message


def test_an_installed_package_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (shutil.copytree(EXAMPLES, tmp_path / "herd") / "__init__.py").touch()
    (about := tmp_path / "herd-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: herd\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[shiftlab]\nlab = herd.backgrounds\n")
    monkeypatch.syspath_prepend(tmp_path)
    with local_client(ServerSettings(data_dir=tmp_path / "data", workers=1)) as client:
        assert len(client.run("backgrounds", repeats=1).rows) == 3
        assert client._request("GET", "/lessons").json()[-1]["id"] == "cows"


def test_a_catalogue_translates_a_plugin(folder):
    (folder / "zh.po").write_text('msgid "Cows and camels"\nmsgstr "牛和骆驼"\n', "utf-8")
    with client_of(folder) as client:
        answer = client._request("GET", "/experiments/backgrounds", query={"lang": "zh"})
    assert answer.json()["title"] == "牛和骆驼"
