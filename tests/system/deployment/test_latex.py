"""Grids' tables, compiled by pdflatex in a document that loads no package."""

import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from shiftlab.engine.grids.latex import latex
from shiftlab.engine.grids.latex_text import escaped
from shiftlab.i18n import use_language
from shiftlab.labs.registry import LABS
from shiftlab.web.grids.answers import GridRuns
from tests.engine.grids.finished import snapshot
from tests.labs.cases import CASES
from tests.labs.compute import compute
from tests.messages import ROOT, messages

AWKWARD = [
    '[1] 50% & $1 #2 {a_b} \\input{x} ~^ <|> "q" `t\' -- *',
    "W" * 120,
    "resnet50_a1_in1k/" * 7,
    "Zürich, Łódź, São Paulo, Þórshöfn, Wałęsa, e\u0301, \u0301",
    "电影评论，餐馆评论" * 6,
    "Отзывы مرحبا 🙂 \x00\x7f\u200b\ufeff\ud7ff",
    "μ ≤ ε₀, ℓ∞ ≥ λ² ± 30° → “x”",
]


@pytest.fixture
def compiled(tmp_path):
    """Compiles these tables as one article, and gives its number of pages."""
    if not (program := shutil.which("pdflatex")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not installed")

    def compile(tables, options=""):
        document = rf"\documentclass[{options}]{{article}}\begin{{document}}"
        text = "\n".join([document, "\\newpage\n".join(tables), r"\end{document}"])
        (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
        command = [program, "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=False)
        log = (tmp_path / "paper.log").read_text(encoding="utf-8", errors="replace")
        assert re.findall(r"^(?:!|Overfull|Missing character|.*Float too large).*", log, re.M) == []
        return int(re.search(r"Output written on paper.pdf \((\d+) page", log)[1])

    return compile


def compared(lab, datasets, **vary):
    [(name, values)] = vary.items()
    runs = [compute(lab, datasets, **CASES[lab.id].short | {name: value}) for value in values]
    return GridRuns([name], [snapshot(run) for run in runs], "", {}).compared()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_labs_table_fits_the_page(compiled, datasets, language):
    with use_language(language):
        tables = [
            latex(*compared(lab, datasets, **vary))
            for lab in LABS.values()
            for vary in [{"seed": [1, 2]} if lab.training else {"ood_column": ["v2", "r"]}]
        ]
    assert compiled(tables) >= len(LABS)
    assert all(("CJKutf8" in table) == (language == "zh") for table in tables)
    assert all(table.isascii() for table in tables) == (language == "en")


def test_every_sign_in_our_own_words_has_a_command(compiled):
    signs = {sign for text, _file in messages(ROOT / "app") for sign in text} | {*"≤≥−"}
    assert (text := escaped(" ".join(sorted(signs)))).isascii()
    assert compiled([rf"\raggedright {text}"]) == 1


def test_users_text_fits_in_a_table_of_many_pages(compiled, datasets):
    grid, contrasts = compared(LABS["sample-size"], datasets, seed=[1, 2])
    varied = [replace(grid.varied[0], labels=[" ".join(AWKWARD[:4]), " ".join(AWKWARD[4:])])]
    cells = [replace(cell, arm=name) for cell in grid.cells for name in AWKWARD * 4]
    table = latex(replace(grid, varied=varied, cells=cells), contrasts)
    assert "too long for a float" in table
    assert compiled([table]) > 2


@pytest.mark.parametrize("kind", ["table", "table*"])
def test_a_short_table_fits_the_float_that_it_names_in_two_columns(compiled, datasets, kind):
    grid, contrasts = compared(LABS["augmentation"], datasets, seed=[1, 2])
    table = latex(grid, contrasts if kind == "table*" else [])
    assert ("table*" in table) == (kind == "table*")
    assert compiled([rf"\begin{{{kind}}}\caption{{Seeds}}{table}\end{{{kind}}}"], "twocolumn") == 1
