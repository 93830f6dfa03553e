"""The snippets in docs/extend run as they are written."""

import shlex
import subprocess
import sys

import pytest

from tests.commands import environment, run_command
from tests.kit.documented import PAGES, blocks, scripts, write_plugins


def test_the_scripts_run(tmp_path):
    """They share one interpreter, and so its workers, but no names."""
    write_plugins(tmp_path)
    codes = [(code, page) for page in PAGES for code in scripts(page)]
    program = f"for code, page in {codes!r}: exec(compile(code, page, 'exec'), {{}})"
    env = environment(SHIFTLAB_DATA_DIR=tmp_path / "data", SHIFTLAB_WORKERS=1)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "'fade'" in done.stdout
    assert "wide scores 71% against 61%: a clear gain." in done.stdout


@pytest.mark.parametrize("line", [code.strip() for page in PAGES for code in blocks(page, "sh")])
def test_a_command_runs(tmp_path, line):
    folder = write_plugins(tmp_path)
    arguments = [str(folder) if word == "plugins" else word for word in shlex.split(line)[1:]]
    done = run_command(*arguments, SHIFTLAB_DATA_DIR=tmp_path / "data")
    assert (done.returncode, "left out" in done.stderr) == (0, False), done.stderr
    assert "%" in done.stdout
