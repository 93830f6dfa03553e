"""The example plug-ins, to be edited."""

import shutil
from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples" / "plugins"


def copied(folder):
    return Path(shutil.copytree(EXAMPLES, folder / "plugins"))


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
