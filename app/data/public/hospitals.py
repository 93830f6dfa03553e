"""Heart disease in four hospitals, diagnosed by Janosi, Steinbrunn, Pfisterer and Detrano
(doi:10.24432/C52P4X). The constants need no download.
"""

from collections.abc import Mapping

import numpy as np

from ..features import Features

FILES = {
    "cleveland": "heart/processed.cleveland.data",
    "hungary": "heart/processed.hungarian.data",
    "switzerland": "heart/processed.switzerland.data",
    "long_beach": "heart/processed.va.data",
}
CLASSES = ("healthy", "ill")
COUNTS = {
    "cleveland": [164, 139],
    "hungary": [188, 106],
    "switzerland": [8, 115],
    "long_beach": [51, 149],
}
# The files have three more columns, which are mostly missing outside Cleveland.
COLUMNS = [
    "age", "sex", "chest_pain", "blood_pressure", "cholesterol",
    "high_sugar", "ecg", "heart_rate", "angina", "st_depression",
]  # fmt: skip
CATEGORIES = {"chest_pain": [4, 3, 2, 1], "ecg": [0, 2, 1]}


def hospitals(files: Mapping[str, bytes]) -> Features:
    """An unmeasured cholesterol stays as the files write it, which is 0."""
    parts = [
        np.genfromtxt(files[path].decode().splitlines(), delimiter=",") for path in FILES.values()
    ]
    table = np.vstack(parts)
    x, categories = table[:, : len(COLUMNS)], {}
    for name, values in CATEGORIES.items():
        place = COLUMNS.index(name)
        categories[place] = list(map(str, values))
        x[:, place] = [values.index(v) if v in values else np.nan for v in x[:, place]]
    return Features(
        x,
        COLUMNS,
        categories,
        labels=(table[:, -1] > 0).astype(np.int64),
        sources=np.repeat(np.arange(len(parts)), list(map(len, parts))),
        class_names=CLASSES,
        source_names=tuple(FILES),
        rows=np.arange(1, len(x) + 1),
        predictions=np.empty(0, np.int64),
    )
