"""Every command prints into a pipe whose encoding lacks some of its characters, as on Windows."""

import io
import json
import sys

import pytest

from shiftlab.cli import main

LINE = ["line", "--set", "repeats=1", "--set", "sizes=8,32,128", "--set", "mixture_sizes=16"]


@pytest.fixture(params=["gbk", "cp1252"])
def piped(request, monkeypatch, tmp_path):
    """Runs the command, and returns what it wrote into a pipe with the parameter's encoding."""
    monkeypatch.setenv("SHIFTLAB_DATA_DIR", str(tmp_path))

    def run(*arguments, read_as=request.param):
        pipe = io.TextIOWrapper(io.BytesIO(), request.param)
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:  # noqa: PT012
            patch.setattr(sys, "stdout", pipe)
            patch.setattr(sys, "argv", ["shiftlab", *map(str, arguments)])
            main()
        assert ended.value.code == 0
        pipe.flush()
        return pipe.buffer.getvalue().decode(read_as)

    run.escaped = lambda text: text.encode(request.param, "backslashreplace").decode(request.param)
    return run


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_table_keeps_the_pipes_encoding_and_json_is_utf8(piped, app, lang):
    run = "run", *LINE, "--server", app.url, "--lang", lang
    with app.answering_clients():
        printed, table = piped(*run, "--format", "json", read_as="utf-8"), piped(*run)
    findings = json.loads(printed)["result"]["findings"]
    assert not "".join(findings).isascii()
    assert piped.escaped("\n".join(findings)) in table


def test_a_list_of_settings_and_the_help_are_printed(piped):
    assert "epsilon" in piped("list", "adversarial")
    assert "--sweep" in piped("run", "--help")


def test_a_folders_name_is_printed(piped, mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("SHIFTLAB_DATA_MIRROR", str(mirror))
    printed = piped("data", "fetch", "imagenet", "--data-dir", tmp_path / "ε²")
    assert piped.escaped("ε²") in printed
