"""A grid's values as text in a link, and its table as text for a paper."""

import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from shiftlab.engine.grids.table import latex, markdown
from shiftlab.engine.requests.links import values_from_text, values_to_text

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


def test_users_text_stays_text_in_latex():
    lines = latex([["a", "b"], AWKWARD[4:6], ["[1]", "−2\n\n*"]]).splitlines()
    assert lines[5:7] == [
        r"50\% \& \$1 \#2 & \textbackslash{}input\{x\} \textasciitilde{}\textasciicircum{} \\",
        r"{[}1{]} & $-$2 {*} \\",
    ]
