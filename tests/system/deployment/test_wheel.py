"""Shiftlab as people get it: built into a wheel, and installed away from the checkout."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from shiftlab.labs.registry import LABS
from tests.platforms import MACHINES, wanted
from tests.serving import environment, serve

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PLACES = {"app": "shiftlab", "static": "shiftlab/static", "templates": "shiftlab/templates"}


def call(*command, cwd):
    done = subprocess.run(
        command, cwd=cwd, env=environment(PYTHONPATH=""), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix() for path in found}


EXTRAS_USED = {
    "cluster_connection.py": ["cluster"],
    "parquet.py": ["parquet"],
    "encoder.py": ["pretrained"],
    "pretrained.py": ["pretrained"],
}


def declared(*extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][name] for name in extras)]
    wanted = [Requirement(line) for lines in lists for line in lines]
    return {canonicalize_name(each.name): each.specifier for each in wanted}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What Docker is given. A copy, because setuptools builds in place."""
    folder = tmp_path_factory.mktemp("source")
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    """A new environment's folders. It borrows this one's libraries, so no network is needed."""
    folder = tmp_path_factory.mktemp("installed")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source, cwd=folder)
    venv.create(folder / "env", symlinks=sys.platform != "win32")
    pip = sys.executable, "-m", "pip", "--python", folder / "env"
    call(*pip, "install", "--no-index", "--no-deps", *folder.glob("*.whl"), cwd=folder)
    paths = sysconfig.get_paths("venv", {"base": folder / "env"})
    # The .pth files in a borrowed folder are not run, so the editable Shiftlab stays out of reach.
    Path(paths["purelib"], "borrowed.pth").write_text(str(Path(numpy.__file__).parents[1]))
    return {name: Path(paths[name]) for name in ("scripts", "purelib")}


@pytest.fixture(scope="module")
def server(installed, tmp_path_factory):
    folder, command = tmp_path_factory.mktemp("elsewhere"), [installed["scripts"] / "shiftlab"]
    with serve(folder, command=command, cwd=folder, env={"PYTHONPATH": ""}) as running:
        yield running
        assert "Traceback" not in running.log


def test_the_installed_package_is_every_source_file_and_nothing_else(source, installed):
    package = installed["purelib"] / "shiftlab"
    expected = {f"{to}/{name}" for at, to in PLACES.items() for name in files(source / at)}
    assert {f"shiftlab/{name}" for name in files(package)} == expected
    script = "import shiftlab; print(shiftlab.__file__)"
    found = call(installed["scripts"] / "python", "-c", script, cwd=installed["scripts"])
    assert Path(found.strip()).parent == package


@pytest.mark.parametrize("page", ["/", "/docs", *(f"/lab/{name}" for name in LABS)])
def test_a_page_opens_in_both_languages_with_its_assets(http, page):
    english, chinese = (http.get(page, params={"lang": code}) for code in ("en", "zh"))
    assert (english.status_code, chinese.status_code) == (200, 200)
    assert re.search('class="skip"[^>]*>Skip', english.text)
    assert re.search('class="skip"[^>]*>[一-鿿]', chinese.text)
    assets = set(re.findall(r'"(/static/[^"]+)"', english.text))
    assert len(assets) >= 3
    assert {http.get(asset).status_code for asset in assets} == {200}


def test_every_static_file_is_served_and_no_python(source, http):
    for name in files(source / "static") - {"__init__.py"}:
        assert http.get(f"/static/{name}").content == (source / "static" / name).read_bytes()
    folder = re.search(r"/static/\w+(?=/css/)", http.get("/").text)[0]
    for path in ("/static", folder, "/templates", "/static/%2E%2E", ""):
        assert http.get(f"{path}/__init__.py").status_code == 404


@pytest.mark.parametrize(
    ("experiment", "sample", "settings"),
    [
        ("line", "texts", {"repeats": 1}),
        ("model-table", "accuracies", {}),
        ("sample-size", None, {"repeats": 1, "steps": 60, "dataset": "handwritten"}),
    ],
)
def test_a_run_ends_in_charts_and_a_report(http, experiment, sample, settings):
    if sample:
        table = http.get(f"/static/samples/{sample}.csv").content
        upload = http.post(f"/api/v1/datasets?kind={sample}", content=table)
        settings = {**settings, "dataset": upload.json()["id"]}
    run = http.post(f"/api/v1/experiments/{experiment}/runs?wait=60", json=settings).json()
    url = f"/api/v1/runs/{run['id']}"
    result = http.get(f"{url}?wait=60&lang=zh").json()["result"]
    assert not result["partial"]
    assert re.search("[一-鿿]", result["findings"][0])
    assert http.get(f"{url}/figures").json()[0]["figure"]["data"]
    assert "Plotly" in http.get(f"{url}/report.html").raise_for_status().text


def test_every_library_that_the_product_imports_is_declared():
    providers, undeclared = packages_distributions(), set()
    for path in (ROOT / "app").rglob("*.py"):
        allowed = declared(*EXTRAS_USED.get(path.name, []))
        if path.is_relative_to(ROOT / "app/kernels"):
            allowed = declared("fast")
        modules = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
        for top in {name.partition(".")[0] for name in modules} - sys.stdlib_module_names:
            if not any(canonicalize_name(name) in allowed for name in providers.get(top, [])):
                undeclared.add(f"{top} in {path.relative_to(ROOT)}")
    assert undeclared == set()


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = re.findall(r"^([\w.-]+)[=<]=(\S+)", (ROOT / "constraints.txt").read_text(), re.M)
    pins = {canonicalize_name(name): version for name, version in lines}
    for name, allowed in declared("cluster", "fast", "parquet", "pretrained", "test").items():
        assert pins[name] in allowed, name


@pytest.mark.parametrize(
    ("machine", "python", "has_wheel"),
    [
        ("Windows", "3.14", True),
        ("ARM Linux", "3.11", True),
        ("ARM Linux", "3.15", False),
        ("Apple macOS 14", "3.14", True),
        ("Apple macOS 13", "3.13", True),
        ("Apple macOS 13", "3.14", False),
        ("Apple macOS 12", "3.11", False),
        ("Intel macOS 13", "3.13", True),
        ("Intel macOS 15", "3.14", False),
    ],
)
def test_onnxruntime_is_asked_for_only_where_it_has_a_wheel(machine, python, has_wheel):
    assert ("1.23.2" in wanted(machine, python).get("onnxruntime", [])) == has_wheel


def test_numba_is_asked_for_only_where_it_has_a_wheel():
    asking = {machine for machine in MACHINES if "numba" in wanted(machine, "3.13")}
    assert asking == {machine for machine in MACHINES if "Intel" not in machine}
    assert "numba" not in wanted("Windows", "3.16")
