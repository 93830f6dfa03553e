"""A lesson's text stays text."""

import re

import pytest

from shiftlab.teaching.lessons.lesson import Markup
from shiftlab.teaching.lessons.markdown import line_to_html, to_html

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '<iframe src="https://example.org"></iframe>',
    "![picture](https://example.org/a.png)",
    "![picture][1]\n\n[1]: https://example.org/a.png",
    "[click](javascript:alert(1))",
    "[click](JaVaScRiPt&#58;alert(1))",
    "[click](data:image/png;base64,AAAA)",
    "<javascript:alert(1)>",
    '[click](/lab/line "a\\" onclick=\\"alert(1)")',
    '```"><script>\ncode\n```',
]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize("render", [to_html, line_to_html])
def test_nothing_runs_and_nothing_is_loaded(render, text):
    html = render(text)
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "a", "pre", "code"}
    assert set(re.findall(r' (\w+)="', html)) <= {"href", "title", "class"}
    assert all(href.startswith(("https:", "/")) for href in re.findall(r'href="(.*?)"', html))


def test_emphasis_and_links_are_kept():
    html = line_to_html("**a** [b](/lab/line?sizes=8) [c](https://example.org/a:b)")
    assert html == (
        '<strong>a</strong> <a href="/lab/line?sizes=8">b</a> '
        '<a href="https://example.org/a:b">c</a>'
    )


def test_a_name_in_braces_is_a_number_unless_it_is_escaped_or_code():
    html = line_to_html(r"{a} \{a} `{a}`", {"a": "<1"})
    assert html == '<span data-number="a">&lt;1</span> {a} <code>{a}</code>'


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (r"$\frac{k}{n}$ is 3", "<mfrac>"),
        ("compute $2*3*4$.", "<mn>2</mn><mo>*</mo><mn>3</mn>"),
        ("$$\na\n+ b\n$$", '<math display="block">'),
        (r"$\text{<b>}$", "&lt;b&gt;"),
        (r"$5 or $10, $5-$10 or \$x\$", "$5 or $10, $5-$10 or $x$"),
        ("5$和10$", "5$和10$"),
        ("**注意：**下一步是**“难”**的", "<strong>注意：</strong>下一步是<strong>“难”</strong>的"),
        ("| a | b |\n|---|---|\n| {k} | 2 |", '<td><span data-number="k">'),
    ],
)
def test_formulas_tables_and_chinese_bold_are_typeset_and_prices_are_not(text, holds):
    assert holds in to_html(text)


def test_a_text_that_was_stored_before_formulas_looks_as_it_did():
    text = "$x$ **注意：**下\n\n| a |\n|---|"
    assert to_html(text, markup=Markup()) == "<p>$x$ **注意：**下</p>\n<p>| a |\n|---|</p>\n"
