"""The docs' examples run, and so do the snippets that a lab's page offers."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import shiftlab
from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests import reference
from tests.commands import environment, run_command
from tests.conftest import PUBLIC_DATA
from tests.labs.cases import brief
from tests.test_docs import EXAMPLE_SERVER, PAGES, ROOT


def blocks(language):
    """Those of docs/extend build on each other, and have tests of their own."""
    for page, text in PAGES.items():
        if not page.startswith("docs/extend/"):
            for code in re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
                yield page, code


def is_plain(code):
    """Whether a shell example only lists and runs labs, with nothing for a shell to expand."""
    return all(re.fullmatch(r"shiftlab (run|list)[^$|&;\\]*", line) for line in code.splitlines())


def commands():
    for page, code in blocks("sh"):
        for line in code.splitlines() if is_plain(code) else ():
            yield pytest.param(shlex.split(line.partition(" > ")[0], comments=True)[1:], id=page)


def scripts():
    """Every other shell example that does not set Shiftlab up."""
    for page, code in blocks("sh"):
        uses = re.search(rf"shiftlab (run|list|prune)|{EXAMPLE_SERVER}/api", code)
        sets_up = re.search(r"\b(serve|scheduler|docker|sudo|make|pip)\b|https://", code)
        if uses and not sets_up and not is_plain(code):
            yield pytest.param(code, id=page)


def shell(code, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = environment(
        PATH=path, SHIFTLAB_DATA_DIR=folder / "data", SHIFTLAB_DATA_MIRROR=PUBLIC_DATA
    )
    done = subprocess.run(["sh", "-ec", code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert '"about:blank"' not in done.stdout, "curl got a problem document"
    return done.stdout


@pytest.fixture
def python(server, monkeypatch, tmp_path, capsys):
    """Runs code in this process. The shared server also does the work of `shiftlab.run`."""

    def run(code):
        exec(code.replace(EXAMPLE_SERVER, server.url), {})
        return capsys.readouterr().out

    with shiftlab.Client(server.url) as client:
        monkeypatch.setitem(vars(shiftlab), "run", client.run)
        monkeypatch.setitem(vars(shiftlab), "offline", lambda: client)
        monkeypatch.chdir(tmp_path)
        yield run


@pytest.mark.parametrize("code", [pytest.param(code, id=page) for page, code in blocks("python")])
def test_a_python_example_runs(python, code):
    assert python(code)


@pytest.mark.parametrize("code", list(scripts()))
def test_a_shell_example_runs(server, tmp_path, code):
    shutil.copytree(ROOT / "static" / "samples", tmp_path / "static" / "samples")
    sample = (ROOT / "static" / "samples" / "texts.csv").read_text(encoding="utf-8")
    (tmp_path / "reviews.csv").write_text(sample.replace("label", "stars", 1), encoding="utf-8")
    assert shell(code.replace(EXAMPLE_SERVER, server.url), tmp_path)


@pytest.mark.parametrize("arguments", list(commands()))
def test_a_command_runs(request, server, tmp_path, arguments):
    """Its settings must fit the limits as typed. It then trains briefly where they leave room."""
    if arguments[0] == "run":
        lab = LABS[arguments[1]]
        typed = [b.split("=", 1) for a, b in pairwise(arguments) if a == "--set"]
        assert links.read(lab, typed, reference.NO_DATA)[1] == {}
        for name in brief(lab).keys() - dict(typed).keys():
            arguments = [*arguments, "--set", links.write({name: brief(lab)[name]})]
        arguments = [*arguments, "--server", server.url]
    if {"model-table", "dataset=real_reviews"} & set(arguments):
        request.getfixturevalue("mirror")
    done = run_command(*arguments, SHIFTLAB_DATA_DIR=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout


@pytest.mark.parametrize("kind", ["curl", "python", "cli"])
def test_a_pages_snippet_gives_the_run_on_screen(http, python, tmp_path, kind):
    table = "model,it's,ood\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}\n" for n in range(4))
    upload = http.post("/api/v1/datasets?kind=accuracies", content=table).json()
    for experiment, settings in [
        ("line", {"repeats": 1, "sizes": [8, 16], "mixtures": [{"A": 0.5, "C": 0.5}]}),
        ("label-noise", {"repeats": 1, "rates": [0.1], "clean": False, "steps": 10}),
        ("model-table", {"dataset": upload["id"], "id_column": "ood", "ood_column": "it's"}),
    ]:
        path = f"/api/v1/experiments/{experiment}"
        code = http.post(f"{path}/resolve", json=settings).json()["snippets"][kind]
        printed = python(code) if kind == "python" else shell(code, tmp_path)
        run = http.post(f"{path}/runs?wait=60", json=settings).json()
        assert run["result"]["findings"][0] in printed
