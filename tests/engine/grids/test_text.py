"""A grid's values as text in a link, and its table as text for a paper."""

import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from shiftlab.engine.grids.contrasts import gains
from shiftlab.engine.grids.latex import latex
from shiftlab.engine.grids.latex_text import escaped
from shiftlab.engine.grids.table import markdown, mean_text
from shiftlab.engine.requests.links import values_from_text, values_to_text
from shiftlab.labs.line.lab import LINE
from shiftlab.web.grids.answers import GridRuns
from tests.engine.grids.finished import snapshot
from tests.labs.cases import CASES
from tests.labs.compute import compute

NUMBERS = {"type": "array", "items": {"type": "integer"}}
ROWS = {"type": "array", "items": {"type": "object"}}
AWKWARD = ["a|b", "<b>x</b>", "[link](/x)", "*a* _b_ `c`", "50% & $1 #2", "\\input{x} ~^", "[1, 2]"]


@pytest.mark.parametrize(
    ("field", "values", "text"),
    [
        ({"type": "number"}, [0, 0.5], "0,0.5"),
        ({"type": "boolean"}, [False, True], "false,true"),
        ({"type": "string"}, ["a", "b"], "a,b"),
        ({"type": "string"}, ["a, b", ""], '["a, b",""]'),
        (NUMBERS, [[1, 2], [3]], "1,2;3"),
        (ROWS, [[{"A": 1}], [{"B": 1}]], '[{"A":1}];[{"B":1}]'),
        (ROWS, [[{"A": 1}]], '[{"A":1}]'),
        (ROWS, [[{"A;B": 1}]], '[[{"A;B":1}]]'),
    ],
)
def test_values_of_any_kind_are_read_as_they_were_written(field, values, text):
    assert values_to_text(values, field) == text
    assert values_from_text(text, field) == values


def test_users_text_stays_text_in_markdown():
    page = MarkdownIt().enable("table").render(markdown([["h"], *([cell] for cell in AWKWARD)]))
    cells = re.findall("<td>(.*?)</td>", page)
    assert not any("<" in cell for cell in cells)
    assert [unescape(cell) for cell in cells] == AWKWARD


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("50% & $1 #2", r"50\% \& $\$$1 \#2"),
        ("\\input{x} ~^", r"\textbackslash{}input\{x\} \textasciitilde{}\textasciicircum{}"),
        ("[1] −2\n\n*", "{[}1{]} $-$2 {*}"),
        ("μ ≤ ε₀", r"$\mu$ $\leq$ $\varepsilon$$_0$"),
        ("Zürich --x – 电影", r"Z\"{u}rich -{}-x {--} 电影"),
    ],
)
def test_users_text_stays_text_in_latex(text, written):
    assert escaped(text) == written


def test_in_latex_each_gain_stands_under_its_own_control_on_every_page():
    runs = [compute(LINE, **CASES["line"].short | {"seed": seed}) for seed in (1, 2)]
    grid, contrasts = GridRuns(["seed"], [*map(snapshot, runs)], "", {}).compared()
    parts, read = latex(grid, contrasts).split(r"\begin{tabular*}")[1:], set()
    for part in parts:
        control = None
        for kind, name, mean in re.findall(
            r"^\\(arm|treated) (.*?) & (\S+) &", part.replace("~", " "), re.M
        ):
            if kind == "arm":
                control = name, mean
            else:
                read.add((*control, name, mean))
    assert len(parts) > 1
    assert read == {
        (
            escaped(gain.theirs.arm),
            mean_text(gain.theirs).split()[0],
            escaped(cell.arm.rpartition(", ")[2]),
            mean_text(cell).split()[0],
        )
        for cell, gain in gains(contrasts).items()
    }
