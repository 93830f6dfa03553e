"""The docs' examples run, their links lead somewhere, and nothing public is left out of them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
import typer

import shiftlab
from shiftlab.cli import app as command
from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests import reference
from tests.commands import environment, run_command
from tests.conftest import PUBLIC_DATA
from tests.labs.cases import brief

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
EXAMPLE_SERVER = "http://127.0.0.1:8000"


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


@pytest.mark.system
@pytest.mark.parametrize("code", list(scripts()))
def test_a_shell_example_runs(server, tmp_path, code):
    shutil.copytree(ROOT / "static" / "samples", tmp_path / "static" / "samples")
    sample = (ROOT / "static" / "samples" / "texts.csv").read_text(encoding="utf-8")
    (tmp_path / "reviews.csv").write_text(sample.replace("label", "stars", 1), encoding="utf-8")
    assert shell(code.replace(EXAMPLE_SERVER, server.url), tmp_path)


@pytest.mark.system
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


@pytest.mark.system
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


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    parts = urlsplit(link)
    if link.startswith(f"{EXAMPLE_SERVER}/lab/"):
        lab = LABS[parts.path.removeprefix("/lab/")]
        settings = parse_qsl(parts.query, keep_blank_values=True)
        return links.read(lab, settings, reference.NO_DATA)[1] == {}
    if parts.scheme:
        return True
    target = (ROOT / page).parent / unquote(parts.path) if parts.path else ROOT / page
    if not (target.exists() and parts.fragment):
        return target.exists()
    return parts.fragment in anchors(target.read_text("utf-8"))


def test_links_lead_to_a_heading_a_file_or_a_lab_that_ignores_none_of_their_settings():
    found = [
        (page, link)
        for page, text in PAGES.items()
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"(?s)```.*?```|`.*?`", "", text))
    ]
    broken = [f"{page}: {link}" for page, link in found if not leads_somewhere(page, link)]
    assert not broken, "\n".join(broken)


def test_the_files_that_the_docs_name_exist():
    text = " ".join(text for page, text in PAGES.items() if not page.startswith("docs/extend/"))
    named = re.findall(r"`((?:app|static|tests|benchmarks)/[\w./]+)`", text)
    gone = [path for path in named if not (ROOT / path).exists()]
    assert not gone, "\n".join(gone)


def test_the_reference_is_up_to_date(http):
    written = {path.name: path.read_text("utf-8") for path in reference.FOLDER.glob("*.md")}
    expected = reference.pages(http.get("/openapi.json").json())
    assert written == expected, "Run python -m tests.reference"


def flags(group):
    for each in getattr(group, "commands", {}).values():
        yield from (name for option in each.params for name in option.opts if name[0] == "-")
        yield from flags(each)


def test_every_flag_metric_and_public_name_is_documented(http):
    # An upload's options are listed by their names in the API, such as text_column.
    options = re.findall(r"`(\w+)`", PAGES["docs/explore/data.md"])
    text = " ".join([*PAGES.values(), *(f"--{name.replace('_', '-')}" for name in options)])
    metrics = re.findall(r"^# TYPE (shiftlab_\w+)(?<!_created) ", http.get("/metrics").text, re.M)
    names = [*flags(typer.main.get_command(command)), *metrics, *shiftlab.__all__]
    assert [name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", text)] == []
