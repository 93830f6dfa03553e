"""The line as it is downloaded."""

from ...labkit.on_the_line import fit_table
from ...labkit.trial import Row
from .analysis import TableResult


def fit(result: TableResult) -> list[Row]:
    params, points = result.params, sum(row["baseline"] for row in result.rows)
    tests = [params.test_name(column) for column in (params.id_column, params.ood_column)]
    return fit_table(result.summary, params.scale, tests, points)
