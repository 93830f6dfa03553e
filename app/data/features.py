"""A table of numbers and categories, with gaps."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .content import Content

_ROW_WISE = ("labels", "sources", "rows", "predictions")


@dataclass(frozen=True, eq=False)
class Features:
    """x: (N, D), with NaN for a gap. A column of categories holds indices into its `categories`.

    columns: the name of each column of `x`.
    categories: by the place of a column, its values, the commonest first.
    labels, sources, class_names, source_names: as in `Texts`.
    rows: each row's place among the file's data rows, from 1.
    predictions: the class that the user's own model gave each row: −1 for none, and the number of
        classes for one that no row has. It is empty if the table has no such column.
    """

    x: NDArray[np.float64]
    columns: list[str]
    categories: dict[int, list[str]]
    labels: NDArray[np.int64]
    sources: NDArray[np.int64]
    class_names: tuple[str, ...]
    source_names: tuple[str, ...]
    rows: NDArray[np.int64]
    predictions: NDArray[np.int64]

    def encode(self) -> bytes:
        """A line of JSON, and then `x` column by column. Uploads are stored in this form."""
        head = {name: value for name, value in vars(self).items() if name != "x"}
        head |= {name: head[name].tolist() for name in _ROW_WISE}
        return json.dumps(head).encode() + b"\n" + self.x.astype("<f8", copy=False).tobytes("F")

    @staticmethod
    def is_in(content: Content) -> bool:
        return content.data.startswith(b'{"columns"')

    @classmethod
    def decode(cls, content: Content) -> Self:
        end = content.data.index(b"\n")
        head = json.loads(content.data[:end])
        return cls(
            np.frombuffer(content.data, "<f8", offset=end + 1).reshape(len(head["columns"]), -1).T,
            head["columns"],
            {int(place): values for place, values in head["categories"].items()},
            class_names=tuple(head["class_names"]),
            source_names=tuple(head["source_names"]),
            **{name: np.array(head[name], np.int64) for name in _ROW_WISE},
        )

    def rows_of(self, source: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.sources == self.source_names.index(source))
