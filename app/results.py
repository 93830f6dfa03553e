"""Finished runs and sweeps, as scripts and notebooks get them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Requester = Callable[..., httpx.Response]


def _figures(response: httpx.Response) -> dict[str, "Figure"]:
    from plotly.graph_objects import Figure

    return {
        chart["id"]: Figure(chart["figure"]).update_layout(
            title_text=chart["title"], template="plotly_white"
        )
        for chart in response.json()
    }


@dataclass(frozen=True)
class Run:
    """A finished run. ``pandas.DataFrame(run.rows)`` is its table; `url` is its lasting link."""

    id: str
    experiment: str
    url: str
    findings: list[str]
    params: dict[str, Any] = field(repr=False)
    rows: list[dict[str, Any]] = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    document: dict[str, Any] = field(repr=False, compare=False)
    _request: Requester = field(repr=False, compare=False)

    @classmethod
    def of(cls, document: dict[str, Any], request: Requester) -> "Run":
        parts = {name: document[name] for name in ("id", "experiment", "url", "params")}
        parts |= {name: document["result"][name] for name in ("findings", "rows", "summary")}
        return cls(**parts, document=document, _request=request)

    @property
    def claims(self) -> list[dict[str, str]]:
        """The `code` and the `verdict` of each of `findings`, in the same order."""
        return list(self.document["result"]["claims"])

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """The page's charts by their ids, the main one first."""
        return _figures(self._request("GET", f"/runs/{self.id}/figures"))

    @property
    def figure(self) -> "Figure":
        """The main chart."""
        return next(iter(self.figures.values()))

    def probe(self, row: int, /, **input: Any) -> dict[str, Any]:
        """Ask the model of ``rows[row]`` about one input."""
        answer = self._request("POST", f"/runs/{self.id}/probe", {"row": row, "input": input})
        return dict(answer.json()["output"])

    def replay(self, row: int, /) -> dict[str, Any]:
        """Return the training of ``rows[row]`` as its ``steps``, ``curves`` and ``frames``."""
        return dict(self._request("GET", f"/runs/{self.id}/replay", query={"row": row}).json())

    def csv(self) -> str:
        """Return the rows as CSV."""
        return self._request("GET", f"/runs/{self.id}/rows.csv").content.decode("utf-8-sig")

    def report(self) -> str:
        """Return one HTML page that opens with no server and no network."""
        return self._request("GET", f"/runs/{self.id}/report.html").text


@dataclass(frozen=True)
class Sweep:
    """One finished run for each value of `setting`."""

    setting: str
    runs: list[Run]
    _request: Requester = field(repr=False, compare=False)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of all the runs, with the setting as the first column."""
        from .runs.table import swept_rows

        return swept_rows(self.setting, [(r.params[self.setting], r.rows) for r in self.runs])

    @cached_property
    def figure(self) -> "Figure":
        """The headline accuracies against the setting."""
        return _figures(self._get("figures"))["sweep"]

    def csv(self) -> str:
        """Return the rows as CSV."""
        return self._get("rows.csv").content.decode("utf-8-sig")

    def report(self) -> str:
        """Return one HTML page that opens with no server and no network."""
        return self._get("report.html").text

    def _get(self, part: str) -> httpx.Response:
        query = {"setting": self.setting, "runs": ",".join(run.id for run in self.runs)}
        return self._request("GET", f"/sweeps/{part}", query=query)
