"""The response bodies for a grid. Like those of `answers`, these functions block."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..grids import table
from ..grids.cells import Cells, Labels, cells_of, scores
from ..grids.contrasts import Contrast, contrasts_of
from ..grids.figures import figures
from ..grids.findings import findings
from ..i18n import say
from ..labkit.charts import Chart
from ..labkit.claims import claims
from ..runs.documents import Claim
from ..runs.snapshot import Snapshot
from . import answers
from .grid_schemas import GridDocument


@dataclass(frozen=True)
class FinishedGrid:
    """Finished runs that differ in `settings`. `choices` are as for `cells_of`."""

    settings: Sequence[str]
    runs: Sequence[Snapshot]
    score: str
    choices: Labels

    @property
    def key(self) -> tuple[object, ...]:
        return "grid", tuple(self.settings), tuple(run.id for run in self.runs), self.score

    def file_name(self, suffix: str) -> str:
        return f"{self.runs[0].experiment.id}-by-{'-and-'.join(self.settings)}{suffix}"

    def compared(self) -> tuple[Cells, list[Contrast]]:
        cells = cells_of(self.settings, self.runs, self.score, self.choices)
        return cells, contrasts_of(cells)


def document(grid: FinishedGrid) -> bytes:
    compared = grid.compared()
    found = list(findings(*compared))
    whole = GridDocument(
        score=compared[0].score,
        scores=scores(grid.runs[0].experiment),
        findings=[say(finding) for finding in found],
        claims=[Claim(**claim) for claim in claims(found)],
        means=table.means(*compared),
        contrasts=table.contrast_rows(*compared),
        table=table.text(*compared),
        legend=table.legend(),
        figures=answers.as_figures(figures(*compared)),
    )
    return whole.model_dump_json().encode()


def findings_and_charts(grid: FinishedGrid) -> tuple[list[str], list[Chart]]:
    compared = grid.compared()
    return [say(finding) for finding in findings(*compared)], figures(*compared)


def means_table(grid: FinishedGrid, format: str) -> bytes:
    if format == "csv":
        return answers.spreadsheet(table.means(*grid.compared()))
    write = table.markdown if format == "md" else table.latex
    return write(table.text(*grid.compared())).encode()
