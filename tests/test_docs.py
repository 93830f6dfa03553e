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

import shiftlab
from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests.commands import run_command
from tests.conftest import PUBLIC_DATA
from tests.labs.cases import brief
from tests.labs.compute import NO_DATASETS
from tests.released.record import flags, routes
from tests.serving import environment, serve

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
EXAMPLE_SERVER = "http://127.0.0.1:8000"
TUTORIAL = "docs/adding-an-experiment.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


def is_plain(code):
    """Whether a shell example only lists and runs labs, with nothing for a shell to expand."""
    return all(re.fullmatch(r"shiftlab (run|list)[^$|&;\\]*", line) for line in code.splitlines())


def commands():
    for page in PAGES:
        for line in "".join(filter(is_plain, blocks(page, "sh"))).splitlines():
            yield pytest.param(shlex.split(line.partition(" > ")[0], comments=True)[1:], id=page)


def examples():
    """Every Python example, and every other shell example that does not set Shiftlab up."""
    for page in PAGES:
        for code in blocks(page, "python") if page != TUTORIAL else []:
            yield pytest.param([sys.executable, "-c"], code, id=page)
        for code in blocks(page, "sh"):
            uses = re.search(rf"shiftlab (run|list|prune)|{EXAMPLE_SERVER}/api", code)
            sets_up = re.search(r"\b(serve|scheduler|docker|sudo|make|pip)\b|https://", code)
            if uses and not sets_up and not is_plain(code):
                yield pytest.param(["sh", "-ec"], code, id=page)


def execute(interpreter, code, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = environment(
        PATH=path, SHIFTLAB_DATA_DIR=folder / "data", SHIFTLAB_DATA_MIRROR=PUBLIC_DATA
    )
    done = subprocess.run([*interpreter, code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert '"about:blank"' not in done.stdout, "curl got a problem document"
    return done.stdout


@pytest.mark.parametrize(("interpreter", "code"), list(examples()))
def test_an_example_runs(request, server, tmp_path, interpreter, code):
    if re.search(r"real_reviews|model-table(?! --set dataset)", code):
        request.getfixturevalue("mirror")
    shutil.copytree(ROOT / "static" / "samples", tmp_path / "static" / "samples")
    sample = (ROOT / "static" / "samples" / "texts.csv").read_text(encoding="utf-8")
    (tmp_path / "reviews.csv").write_text(sample.replace("label", "stars", 1), encoding="utf-8")
    assert execute(interpreter, code.replace(EXAMPLE_SERVER, server.url), tmp_path)


@pytest.mark.parametrize("arguments", list(commands()))
def test_a_command_runs(request, tmp_path, arguments):
    """Its settings must fit the limits as typed. It then trains briefly where they leave room."""
    if arguments[0] == "run":
        lab = LABS[arguments[1]]
        typed = [b.split("=", 1) for a, b in pairwise(arguments) if a == "--set"]
        assert links.read(lab, typed, NO_DATASETS)[1] == {}
        for name in brief(lab).keys() - dict(typed).keys():
            arguments = [*arguments, "--set", links.write({name: brief(lab)[name]})]
    if {"model-table", "dataset=real_reviews"} & set(arguments):
        request.getfixturevalue("mirror")
    done = run_command(*arguments, SHIFTLAB_DATA_DIR=tmp_path, SHIFTLAB_DATA_MIRROR=PUBLIC_DATA)
    assert done.returncode == 0, done.stderr
    assert done.stdout


@pytest.mark.parametrize("kind", ["curl", "python", "cli"])
def test_a_pages_snippet_gives_the_run_on_screen(http, tmp_path, kind):
    table = "model,it's,ood\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}\n" for n in range(4))
    upload = http.post("/api/v1/datasets?kind=accuracies", content=table).json()
    for experiment, settings in [
        ("line", {"repeats": 1, "sizes": [8, 16], "mixtures": [{"A": 0.5, "C": 0.5}]}),
        ("label-noise", {"repeats": 1, "rates": [0.1], "clean": False, "steps": 10}),
        ("model-table", {"dataset": upload["id"], "id_column": "ood", "ood_column": "it's"}),
    ]:
        path = f"/api/v1/experiments/{experiment}"
        code = http.post(f"{path}/resolve", json=settings).json()["snippets"][kind]
        printed = execute(
            [sys.executable, "-c"] if kind == "python" else ["sh", "-ec"], code, tmp_path
        )
        run = http.post(f"{path}/runs?wait=60", json=settings).json()
        assert run["result"]["findings"][0] in printed


def test_the_tutorials_experiment_works_with_no_route_or_script_of_its_own(tmp_path):
    package = tmp_path / "shiftlab"
    shutil.copytree(ROOT / "app", package)
    for name in ("static", "templates"):
        shutil.copytree(ROOT / name, package / name)
    (package / "labs" / "clouds").mkdir()
    for name, code in zip(
        ["__init__", "trial", "experiment"], ["", *blocks(TUTORIAL, "python")[:2]], strict=True
    ):
        (package / "labs" / "clouds" / f"{name}.py").write_text(code)
    (package / "templates" / "explanations" / "clouds.html").write_text("<p>A lesson</p>")
    with (package / "labs" / "registry.py").open("a") as registry:
        registry.write('from .clouds.experiment import CLOUDS\nEXPERIMENTS["clouds"] = CLOUDS\n')
    with serve(tmp_path / "data", cwd=tmp_path) as server, shiftlab.Client(server.url) as client:
        run = client.run("clouds", distances=[0, 8])
        assert run.figure.data[0].y == pytest.approx((0.5, 1), abs=0.03)
        with server.http() as http:
            assert "A lesson" in http.get("/lab/clouds?distances=0,8").text


def test_the_tutorials_methods_each_need_one_function_and_one_record(tmp_path):
    package = tmp_path / "shiftlab"
    shutil.copytree(ROOT / "app", package)
    for name in ("static", "templates"):
        shutil.copytree(ROOT / name, package / name)
    step = r"Add it to (?:`(\w+)` in\s)?`app/([\w/.]+)`:\n\n```python\n(.*?)```"
    additions = re.findall(step, PAGES[TUTORIAL], re.S)
    assert len(additions) == 6
    for table, file, code in additions:
        source = (package / file).read_text("utf-8")
        record = rf"\1\n    **{code.strip()},\n}}"
        source = re.sub(rf"(?ms)^({table}: .*?)\n}}", record, source) if table else source + code
        (package / file).write_text(source, "utf-8")

    with serve(tmp_path / "data", cwd=tmp_path) as server, shiftlab.Client(server.url) as client:
        small = {"repeats": 1, "hidden": 32}
        run = client.run("adversarial", methods=["standard", "fast"], updates=300, **small)
        standard, fast = run.rows
        assert standard["momentum_accuracy"] + 0.1 < fast["momentum_accuracy"]
        assert fast["momentum_accuracy"] < fast["clean_accuracy"] - 0.1
        assert run.figures
        run = client.run("debias", methods=["none", "half_product"], steps=300, **small)
        plain, half = run.rows
        assert half["ood_accuracy"] > plain["ood_accuracy"]
        assert run.figures
        assert run.replay(1)["curves"]["ood_accuracy"][-1] == half["ood_accuracy"]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_heading_a_file_or_a_lab_that_ignores_none_of_their_settings(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", PAGES[page]):
        parts = urlsplit(link)
        if link.startswith(f"{EXAMPLE_SERVER}/lab/"):
            experiment = LABS[parts.path.removeprefix("/lab/")]
            assert links.read(experiment, parse_qsl(parts.query), NO_DATASETS)[1] == {}, link
        elif not parts.scheme:
            target = (ROOT / page).parent / unquote(parts.path) if parts.path else ROOT / page
            assert target.exists(), link
            assert not parts.fragment or parts.fragment in anchors(target.read_text("utf-8")), link


def missing(names, *pages):
    text = " ".join(PAGES[page] for page in pages)
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]


@pytest.mark.parametrize("id", LABS)
def test_every_setting_column_preset_and_probe_input_is_documented(id):
    pages = [page for page in PAGES if page.startswith("docs/labs/") and f"`{id}`" in PAGES[page]]
    experiment = LABS[id]
    names = [*experiment.settings.model_fields, *experiment.columns]
    names += [preset.id for preset in experiment.presets]
    text = " ".join(PAGES[page] for page in pages)
    assert [name for name in names if f"`{name}`" not in text] == []
    if experiment.probe:
        assert missing(experiment.probe.input.model_fields, *pages) == []


def test_every_route_flag_metric_and_public_name_is_documented(http):
    api = [route.replace("/api/v1", "") for route in routes(http) if "/api/v1" in route]
    assert missing(api, "docs/explore/api.md") == []
    options = [flag.split()[-1] for flag in flags() if not flag.endswith("-column")]
    assert (
        missing(options, "docs/operate/server.md", "docs/explore/README.md", "docs/explore/data.md")
        == []
    )
    metrics = re.findall(r"^# TYPE (shiftlab_\w+)(?<!_created) ", http.get("/metrics").text, re.M)
    assert missing(metrics, "docs/operate/server.md") == []
    assert missing(shiftlab.__all__, "docs/explore/README.md") == []
