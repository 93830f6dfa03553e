"""The code in docs/extend. A block whose first line names a file is a part of that file."""

import re
from pathlib import Path

PAGES = {
    path.name: path.read_text("utf-8")
    for path in sorted((Path(__file__).parents[2] / "docs" / "extend").glob("*.md"))
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


def scripts(page):
    return [code for code in blocks(page, "python") if not code.startswith("# plugins/")]


def write_plugins(folder):
    """Write the files into ``folder/plugins``, and return that."""
    (folder / "plugins").mkdir()
    for code in (code for page in PAGES for code in blocks(page, "python")):
        if named := re.match(r"# (plugins/\S+)", code):
            with (folder / named[1]).open("a", encoding="utf-8") as file:
                file.write(code)
    return folder / "plugins"
