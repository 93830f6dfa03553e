"""The response bodies for a grid. Like those of `answers`, these functions block."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...engine.grids import table
from ...engine.grids.arms import Labels
from ...engine.grids.cells import Cells, cells_of, scores
from ...engine.grids.contrasts import Contrast, contrasts_of
from ...engine.grids.figures import figures
from ...engine.grids.findings import findings
from ...engine.grids.latex import latex
from ...engine.runs.documents import Claim
from ...engine.runs.snapshot import Snapshot
from ...i18n import say
from ...kit.charts import Chart
from ...kit.claims import claims
from ..runs import answers
from .schemas import GridDocument


@dataclass(frozen=True)
class GridRuns:
    """Runs that differ in `settings`, of `planned` in all. `choices` are as for `cells_of`."""

    settings: Sequence[str]
    runs: Sequence[Snapshot]
    score: str
    choices: Labels
    planned: int = 0

    @property
    def key(self) -> tuple[object, ...]:
        states = tuple(run.serial for run in self.runs)
        return "grid", tuple(self.settings), states, self.score, max(self.planned, len(states))

    def file_name(self, suffix: str) -> str:
        return f"{self.runs[0].experiment.id}-by-{'-and-'.join(self.settings)}{suffix}"

    def compared(self) -> tuple[Cells, list[Contrast]]:
        cells = cells_of(self.settings, self.runs, self.score, self.choices, self.planned)
        return cells, contrasts_of(cells)


def document(grid: GridRuns) -> bytes:
    compared = grid.compared()
    found = list(findings(*compared))
    whole = GridDocument(
        partial=compared[0].is_partial,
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


def sweep_figures(grid: GridRuns) -> bytes:
    return answers.figures([replace(main, id="sweep") for main in figures(*grid.compared())[:1]])


def findings_and_charts(grid: GridRuns) -> tuple[list[str], list[Chart]]:
    compared = grid.compared()
    return [say(finding) for finding in findings(*compared)], figures(*compared)


def means_table(grid: GridRuns, format: str) -> bytes:
    if format == "csv":
        return answers.spreadsheet(table.means(*grid.compared()))
    compared = grid.compared()
    return (table.markdown(table.text(*compared)) if format == "md" else latex(*compared)).encode()
