import re
from pathlib import Path

import shiftlab.ml

FOLDER = Path(shiftlab.ml.__file__).parent
README = (FOLDER / "README.md").read_text("utf-8")


def test_the_reading_order_names_every_module_and_no_other():
    modules = {path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("[!_]*.py")}
    assert set(re.findall(r"\]\((\S+\.py)\)", README)) == modules


def test_the_example_learns_xor(capsys):
    exec(re.search(r"```python\n(.*?)```", README, re.S)[1], {})
    assert capsys.readouterr().out.endswith("100 [0 1 1 0]\n")
