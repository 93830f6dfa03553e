"""The docs' links lead somewhere, and nothing public is left out of them.

tests/system/test_docs.py runs their examples.
"""

import re
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import typer

import shiftlab
from shiftlab.cli import app as command
from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests import reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
EXAMPLE_SERVER = "http://127.0.0.1:8000"
CODE = re.compile(r"(`+)[^`].*?(?<!`)\1(?!`)", re.S)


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
        for link in re.findall(r"\]\(([^)\s]+)\)", CODE.sub("", text))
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
