"""Finished runs and grids, as scripts and notebooks get them."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from zipfile import ZipFile

import httpx

from ..errors import ShiftlabError
from .own_model import as_labels, check_unseen, name_of, predictions_of

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from plotly.graph_objects import Figure

Requester = Callable[..., httpx.Response]


def _figures(charts: Iterable[dict[str, Any]]) -> dict[str, "Figure"]:
    from plotly.graph_objects import Figure

    return {
        chart["id"]: Figure(chart["figure"]).update_layout(
            title_text=chart["title"], template="plotly_white"
        )
        for chart in charts
    }


def _rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text, newline="")))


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

    @property
    def withheld(self) -> str | None:
        """What is left out because the run's upload is private, or None if nothing is."""
        return self.document.get("withheld")

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """The page's charts by their ids, the main one first."""
        return _figures(self._request("GET", f"/runs/{self.id}/figures").json())

    @property
    def figure(self) -> "Figure":
        """The main chart."""
        return next(iter(self.figures.values()))

    def figures_with(
        self,
        *,
        pin: "Run | None" = None,
        entry: Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None,
    ) -> dict[str, "Figure"]:
        """Return `figures` with another run drawn in, or entries that `evaluate` returned."""
        entries = [entry] if isinstance(entry, Mapping) else entry or ()
        query = {"pin": pin.id if pin else "", "entry": ",".join(one["id"] for one in entries)}
        return _figures(self._request("GET", f"/runs/{self.id}/figures", query=query).json())

    def data(self) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
        """Return the first repeat's training rows (text, label) and test rows (id, text)."""
        archive = self._request("GET", f"/runs/{self.id}/data.zip").content
        with ZipFile(io.BytesIO(archive)) as files:
            train, test = (files.read(name).decode() for name in ("train.csv", "test.csv"))
        return _rows(train), _rows(test)

    def evaluate(
        self,
        model: Any,
        name: str | None = None,
        *,
        trained_on: Iterable[str] | None = None,
        kind: str | None = None,
        row: int | None = None,
    ) -> dict[str, Any]:
        """Test your own model or method beside this run's, and return its entry. It runs here.

        model: a scikit-learn estimator, of which a copy is fitted to the training rows, or a
            function from a list of texts to their labels.
        trained_on: the texts that such a function learnt from. It is refused if the test holds any.
        kind: attack, augmentation, cleaner, defence or loss, if `model` is a method of that kind.
        row: the one of `rows` whose model, data and training that method gets, if not the usual.
        """
        if kind is not None:
            from .own_function import handed_in

            asked = {"kind": kind, "name": name or name_of(model), "row": row}
            given = {key: value for key, value in asked.items() if value is not None}
            return handed_in(self._request, self.id, model, given)
        train, test = self.data()
        texts = [row["text"] for row in test]
        # The made-up reviews are drawn afresh, so one may come up twice and that is no leak.
        if trained_on is not None and self.params["dataset"] != "toy_reviews":
            check_unseen(texts, trained_on, [row["text"] for row in train])
        query = {"name": name or name_of(model), "unseen": trained_on is not None}
        return self._enter(test, predictions_of(model, train, texts), query)

    def enter(self, predictions: Iterable[Any], name: str = "") -> dict[str, Any]:
        """Score a label for each test row of `data`, in their order, and return the entry."""
        return self._enter(self.data()[1], predictions, {"name": name})

    def _enter(
        self, test: list[dict[str, str]], predictions: Any, query: dict[str, Any]
    ) -> dict[str, Any]:
        pairs = zip((row["id"] for row in test), as_labels(predictions, len(test)), strict=True)
        file = io.StringIO()
        csv.writer(file).writerows([("id", "prediction"), *pairs])
        body = file.getvalue().encode()
        return dict(self._request("POST", f"/runs/{self.id}/entries", body, query).json())

    def weights(self, row: int, /) -> dict[str, "NDArray[Any]"]:
        """Return the network of ``rows[row]`` and its tests, as the arrays of ``weights.npz``."""
        import numpy as np

        answer = self._request("GET", f"/runs/{self.id}/weights.npz", query={"row": row})
        with np.load(io.BytesIO(answer.content)) as arrays:
            return dict(arrays)

    def fit_csv(self) -> str:
        """Return the fitted line as CSV."""
        return self._request("GET", f"/runs/{self.id}/fit.csv").content.decode("utf-8-sig")

    def suspects_csv(self) -> str:
        """Return the rows of an upload whose labels look wrong, from a run of `label-noise`."""
        return self._request("GET", f"/runs/{self.id}/suspects.csv").content.decode("utf-8-sig")

    def notebook(self) -> str:
        """Return a Jupyter notebook that runs these settings again and draws the charts."""
        return self._request("GET", f"/runs/{self.id}/notebook.ipynb").content.decode()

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
class Grid:
    """One finished run for each combination of the values of `settings`.

    score: the column that is compared; if empty, the experiment's chief one.
    """

    settings: list[str]
    runs: list[Run] = field(repr=False)
    score: str
    _request: Requester = field(repr=False, compare=False)

    def scored(self, score: str) -> "Grid":
        """Return the same runs, compared by another of their accuracies. It trains nothing."""
        return replace(self, score=score)

    @cached_property
    def document(self) -> dict[str, Any]:
        """All that the API answers for this grid."""
        return dict(self._get("").json())

    @property
    def findings(self) -> list[str]:
        return list(self.document["findings"])

    @property
    def claims(self) -> list[dict[str, str]]:
        """The `code` and the `verdict` of each of `findings`, in the same order."""
        return list(self.document["claims"])

    @property
    def means(self) -> list[dict[str, Any]]:
        """A row for each arm of each run, with its mean and its gain over its control."""
        return list(self.document["means"])

    @property
    def contrasts(self) -> list[dict[str, Any]]:
        """Every paired difference, with its interval and its verdict."""
        return list(self.document["contrasts"])

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of all the runs, with the settings as the first columns."""
        from ..engine.runs.table import joined_rows

        return joined_rows(self.settings, [(run.params, run.rows) for run in self.runs])

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """The charts by their ids, the main one first."""
        return _figures(self.document["figures"])

    @property
    def figure(self) -> "Figure":
        """Curves for one setting, or a heat map for two."""
        if not self.figures:
            raise ShiftlabError(" ".join(["This grid has nothing to draw.", *self.findings]))
        return next(iter(self.figures.values()))

    def table(self, format: Literal["csv", "markdown", "latex"] = "csv") -> str:
        """Return the table of means with intervals."""
        suffixes = {"csv": "csv", "markdown": "md", "latex": "tex"}
        if format not in suffixes:
            raise ShiftlabError(f"A table's format is csv, markdown or latex, and not {format!r}.")
        return self._get(f"/table.{suffixes[format]}").content.decode("utf-8-sig")

    def csv(self) -> str:
        """Return the rows as CSV."""
        return self._get("/rows.csv").content.decode("utf-8-sig")

    def report(self) -> str:
        """Return one HTML page that opens with no server and no network."""
        return self._get("/report.html").text

    def _get(self, part: str) -> httpx.Response:
        query = {"settings": ",".join(self.settings), "runs": ",".join(run.id for run in self.runs)}
        return self._request("GET", f"/grids{part}", query=query | {"score": self.score})


class Sweep(Grid):
    """A grid of one setting."""

    @property
    def setting(self) -> str:
        return self.settings[0]
