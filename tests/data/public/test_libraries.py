"""Where a library's files come from. The browser tests get the real ones through npm and pip."""

import hashlib
import sys
import tarfile

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import files, packages
from shiftlab.errors import Refusal

CONTENTS = {"a.js": b"first", "b.js": b"second"}
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in npm is a script")


@pytest.fixture(autouse=True)
def small_library(monkeypatch):
    pinned = [
        files.PublicFile(
            f"plotly/{name}",
            len(data),
            hashlib.sha256(data).hexdigest(),
            packages.NpmFile("small", "1.0.0", name, f"cdn/{name}"),
        )
        for name, data in CONTENTS.items()
    ]
    monkeypatch.setitem(files.LIBRARIES, "plotly", tuple(pinned))
    monkeypatch.setattr(files, "download", lambda url, *limits: CONTENTS[url.removeprefix("cdn/")])


def install_npm(folder, monkeypatch, contents, status=0):
    """A stand-in for npm, which packs `contents` and writes each call into the file it returns."""
    (folder / "package").mkdir()
    for name, data in contents.items():
        (folder / "package" / name).write_bytes(data)
    with tarfile.open(folder / "small-1.0.0.tgz", "w:gz") as archive:
        archive.add(folder / "package", "package")
    script = f'#!/bin/sh\necho "$@" >> "{folder}/calls"\ncp "{folder}"/*.tgz .\nexit {status}\n'
    (folder / "npm").write_text(script)
    (folder / "npm").chmod(0o700)
    monkeypatch.setattr(packages, "_program", lambda name: str(folder / name))
    return folder / "calls"


def test_npm_is_asked_once_for_all_the_files_and_runs_no_script(tmp_path, monkeypatch):
    calls = install_npm(tmp_path, monkeypatch, CONTENTS)
    for _attempt in range(2):
        assert Datasets(tmp_path / "data").library("plotly") == CONTENTS
    [call] = calls.read_text().splitlines()
    assert call.startswith("pack small@1.0.0 --ignore-scripts")


@pytest.mark.parametrize(
    ("contents", "status", "reason"),
    [
        (CONTENTS | {"b.js": b"forged"}, 0, "a different file"),
        ({"a.js": b"first"}, 0, "a different file"),
        (CONTENTS, 1, "npm could not download"),
    ],
)
def test_a_wrong_or_missing_package_is_refused(tmp_path, monkeypatch, contents, status, reason):
    install_npm(tmp_path, monkeypatch, contents, status)
    with pytest.raises(Refusal, match=f"{reason}.*shiftlab data fetch plotly"):
        Datasets(tmp_path / "data").fetch("plotly")
    assert not (tmp_path / "data/public/plotly/b.js").exists()


def test_without_npm_the_cdn_serves_and_the_copy_is_a_mirror(tmp_path, monkeypatch):
    monkeypatch.setattr(packages, "_program", lambda name: None)
    assert Datasets(tmp_path / "a").library("plotly") == CONTENTS
    monkeypatch.delattr(files, "download")
    assert Datasets(tmp_path / "b", str(tmp_path / "a/public")).library("plotly") == CONTENTS
