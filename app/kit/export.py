"""A trained model as plain arrays, with its tests. See docs/explore/take-away.md."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ml.arrays import Array, Labels
from ..ml.network import Network
from .trial import Weights


class Sparse(NamedTuple):
    """The cells of a matrix that are not zero."""

    rows: Labels
    columns: Labels
    values: Array


@dataclass(frozen=True)
class Exported:
    """tests: for each accuracy, by its column, what the network receives and the right answers.
    classes: the answer that each output stands for, if not its own index.
    more: whatever else is needed to use the model on new examples.
    """

    net: Network
    tests: Mapping[str, tuple[Array | Sparse, NDArray[Any]]]
    classes: NDArray[Any] | None = None
    more: Weights = field(default_factory=dict)

    def arrays(self, columns: Collection[str]) -> Weights:
        """The file's contents, with the tests that are among `columns`."""
        tests = {name: test for name, test in self.tests.items() if name in columns}
        arrays: dict[str, NDArray[Any]] = {
            "layers": np.array(len(self.net.W)),
            "classes": np.arange(self.net.sizes[-1]) if self.classes is None else self.classes,
            "tests": np.array(list(tests)),
        }
        for layer, (W, b) in enumerate(zip(self.net.W, self.net.b, strict=True)):
            arrays |= {f"W{layer}": W, f"b{layer}": b}
        for test, (x, y) in tests.items():
            if isinstance(x, Sparse):
                arrays |= {f"{test}.rows": x.rows, f"{test}.columns": x.columns}
            arrays |= {f"{test}.x": x.values if isinstance(x, Sparse) else x, f"{test}.y": y}
        return {**arrays, **self.more}


def lines(names: Iterable[str]) -> NDArray[np.str_]:
    """Names as one string. An array of strings would pad each to the length of the longest."""
    return np.array("\n".join(names))


def npz(arrays: Weights) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()
