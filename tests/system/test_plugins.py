"""Plug-ins, through the whole application with real workers."""

import logging
import shutil
from contextlib import contextmanager

import pytest

from shiftlab.client.local import local_client
from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.errors import ApiError
from shiftlab.settings import ServerSettings
from tests.commands import run_command
from tests.engine.plugins.examples import EXAMPLES, copied, edit
from tests.kit.documented import write_plugins

BRIEF = {"updates": 10, "hidden": 16}
EXAMPLE_METHODS = [
    ("augmentation", {"methods": ["fade"], "copies": [1], "steps": 10}, "method", "fade"),
    ("label-noise", {"methods": ["top_two"], "rates": [0.2], "steps": 10}, "method", "top_two"),
    ("adversarial", {"methods": ["fast"], "attack": "momentum", **BRIEF}, "attack", "momentum"),
    ("debias", {"methods": ["half_product"], "steps": 10}, "method", "half_product"),
]


@pytest.fixture(autouse=True)
def _unloaded():
    yield
    load(Plugins())


@pytest.fixture
def folder(tmp_path):
    return copied(tmp_path)


@contextmanager
def client_of(folder):
    settings = ServerSettings(data_dir=folder.parent / "data", workers=1, plugins=folder)
    with local_client(settings) as client:
        yield client


def page(client, address):
    return client._request("GET", address).text


def test_a_lab_gets_its_runs_grids_pages_lesson_and_classes_and_a_method_its_rows(folder):
    with client_of(folder) as client:
        run = client.run("backgrounds")
        assert [row["remedy"] for row in run.rows] == ["none", "subsample", "mask"] * 3
        assert run.claims[0] == {"code": "kit.best", "verdict": "effect"}
        assert list(run.figures) == ["dots", "curves"]
        assert client.run("backgrounds", focus="do-more-photos-help").figure.data[0].x == (1000,)
        grid = client.grid("backgrounds", {"usual": [0.5, 0.95]})
        assert len(grid.means) == 6
        for path in ("/", "/lab/backgrounds", f"/r/{run.id}", "/lesson/cows", "/docs"):
            answer = client._request("GET", client.url + path)
            assert "backgrounds" in answer.text.lower() or "A cow on a beach" in answer.text
        assert client.prepare("cows")["runs"] == 4
        assert client.start_class("cows").code
        for lab, settings, column, name in EXAMPLE_METHODS:
            assert client.run(lab, repeats=1, **settings).rows[-1][column] == name


def test_a_caption_retrains_nothing_an_edit_does_and_stored_runs_outlast_both(folder):
    lab = folder / "backgrounds.py"
    with client_of(folder) as client:
        first = client.run("backgrounds")
        drawn = first.figure
    edit(lab, "Accuracy anywhere", "Elsewhere")
    with client_of(folder) as client:
        reworded = client.run("backgrounds")
        assert reworded.document["progress"]["cached"] == len(first.rows)
        assert "Elsewhere" in reworded.findings[0]
        assert "has been edited since" in page(client, first.url)
        assert "cannot be changed" not in page(client, reworded.url)
    edit(lab, "rng.normal(y, 1)", "rng.normal(y, 3)")
    with client_of(folder) as client:
        edited = client.run("backgrounds")
        assert edited.document["progress"]["cached"] == 0
        assert edited.rows != first.rows
    lab.unlink()
    with client_of(folder) as client:
        kept = client.get(first.id)
        assert (kept.rows, kept.findings, kept.figure) == (first.rows, first.findings, drawn)
        assert "no longer installed" in page(client, kept.url)
        assert "Accuracy anywhere" in kept.report()
        with pytest.raises(ApiError, match="no experiment called backgrounds"):
            client.run("backgrounds", remedies=[abs])


def test_a_class_and_its_runs_outlast_prune_and_the_plugin(folder):
    def prune(*flags):
        done = run_command("prune", "--data-dir", folder.parent / "data", "--older-than", 0, *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with client_of(folder) as client:
        lesson = client._target(folder / "cows.md", None)["target"]
        held = client.start_class(folder / "cows.md")
        client._request("POST", f"/classes/{held.code}/students", {})
        needed = client.run("backgrounds", remedies=["none"])
        client.run("backgrounds", usual=0.5)
        with_method = client.run("debias", methods=["half_product"], steps=10, repeats=1)
    assert "runs whose lab or method is not installed" in prune()
    assert " 2 runs" in prune("--plugins", folder, "--dry-run")
    shutil.rmtree(folder)
    folder.mkdir()
    with client_of(folder) as client:
        assert client.get(needed.id).rows == needed.rows
        assert "It uses half_product, which this server" in page(client, with_method.url)
        assert len(client.open_class(held.host_url).grades().splitlines()) == 2
        for address in (held.host_url, held.join_url, f"{client.url}/lesson/{lesson}"):
            assert "A cow on a beach" in page(client, address)


def test_a_lab_has_its_examples_probe_replay_and_weights_and_an_edited_replay_is_new(tmp_path):
    folder = write_plugins(tmp_path)
    edit(folder / "faint.py", '"accuracy"', '"right"')  # A score may have any name.
    with client_of(folder) as client:
        run = client.run("faint", repeats=1)
        assert run.probe(2, pixels=[1.0] * 32 + [0.0] * 32)["probabilities"][0] > 0.9
        assert run.replay(2)["curves"]["right"][-1] == run.rows[2]["right"]
        assert run.weights(2)["W0"].shape == (64, 2)
    edit(folder / "faint.py", "Observation(state.step,", "Observation(2 * state.step,")
    edit(folder / "faint.py", "probe=kit.Probe(Drawing, ask, show, form),", "")
    with client_of(folder) as client:
        again = client.run("faint", repeats=1)
        assert again.replay(2)["steps"][-1] == 60
        assert "Size 64" in page(client, f"/runs/{again.id}/replays")
        assert "Two test images" in page(client, f"/runs/{run.id}/view")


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
