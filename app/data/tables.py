"""The kinds of table, and what is known about an uploaded one."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from ..i18n import Message, phrase, say
from .bundles import MAX_UNPACKED_BYTES as MAX_UNPACKED_BYTES
from .content import Content

Kind = Literal["texts", "accuracies", "features"]
Unit = Literal["percent", "fraction"]
Shift = Literal["length", "date", "column", "random", "none"]
Format = Literal["csv", "xlsx", "json", "markdown", "parquet"]

ROLES: dict[Kind, tuple[str, ...]] = {
    "texts": ("text_column", "label_column", "source_column"),
    "accuracies": ("name_column", "id_column", "ood_column", "group_column"),
    "features": ("label_column", "source_column", "prediction_column"),
}
# These columns make the table that the roles above are filled from, where a file needs that.
SHAPE_ROLES: dict[Kind, tuple[str, ...]] = {
    "texts": ("shift_column",),
    "accuracies": ("test_set_column", "accuracy_column"),
    "features": (),
}
# This stands between the names of columns that are read as one.
JOINER = " + "
# These two roles are the axes of the chart. Each has an option that sets its unit.
AXES = {"id_column": "id_unit", "ood_column": "ood_unit"}
UPLOAD_ID = r"[0-9a-f]{32}"

# These may rise in a later release but never fall.
MAX_BYTES = 20 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 1024  # This is room for 1,000 features, with their label, source and the like.
MAX_CELLS = 10_000_000  # This limits a table of features, however many of its cells are empty.
MAX_CLASSES = 20
MAX_GROUPS = 50  # This limits the sources of texts, and the groups of models.
MAX_NAME = 120  # The name of a column, class, source, group or model is cut to this length.
MAX_TEXT = 32_767  # A cell in Excel holds this many characters.

# A source needs this many texts to be trained or tested on.
MIN_SOURCE_TEXTS = 20
# A test takes at most half of each class, and needs this many texts.
MIN_TEST_TEXTS = 4
# This stands for the label of each text in a source that has no labels.
UNLABELLED = -1

ONE_SOURCE = phrase(
    "upload.one_source",
    "Every text has the source “{source}”. Measuring a shift takes two or more sources, or a "
    "shift that is made from this one.",
)
TOO_FEW_TEXTS = phrase(
    "upload.too_few_texts",
    "There are too few texts to train and test on. Two sources need at least {fewest} different "
    "texts each, with several of a class, but the largest are “{first}” with {first_count:,} and "
    "“{second}” with {second_count:,}.",
)
TOO_FEW_ROWS = phrase(
    "upload.too_few_rows",
    "There are too few rows to train and test on. A source needs at least {fewest} with labels.",
)


def usable_sources(counts: Mapping[str, Collection[int]]) -> list[str]:
    """Returns the sources that can be trained or tested on, given the size of each class."""
    return [
        source
        for source, sizes in counts.items()
        if sum(sizes) >= MIN_SOURCE_TEXTS and sum(size // 2 for size in sizes) >= MIN_TEST_TEXTS
    ]


@dataclass(frozen=True, eq=False)
class Texts:
    """Texts in the file's order, no two alike (ignoring case and spacing).

    labels, sources: for each text, an index into `class_names` and into `source_names`.
        A source has a label for every text, or else all of its labels are `UNLABELLED`.
    class_names: two or more, sorted.
    source_names: one or more; the first two are the lab's defaults. A source may lack a class.
    rows: each text's place among the file's data rows, from 1. Before format 5 there are none.
    """

    texts: Sequence[str]
    labels: NDArray[np.int64]
    sources: NDArray[np.int64]
    class_names: tuple[str, ...]
    source_names: tuple[str, ...]
    rows: Sequence[int] = ()

    @classmethod
    def decode(cls, content: Content) -> Self:
        stored = json.loads(content.data)
        return cls(
            stored["texts"],
            np.array(stored["labels"], dtype=np.int64),
            np.array(stored["sources"], dtype=np.int64),
            tuple(stored["class_names"]),
            tuple(stored["source_names"]),
            stored.get("rows", ()),
        )

    def encode(self) -> bytes:
        """Uploads are stored in this form, so `decode` must go on reading it."""
        stored = {
            "class_names": self.class_names,
            "source_names": self.source_names,
            "labels": self.labels.tolist(),
            "sources": self.sources.tolist(),
            "texts": self.texts,
            **({"rows": self.rows} if self.rows else {}),
        }
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode()

    def rows_of(self, source: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.sources == self.source_names.index(source))

    def counts(self) -> dict[str, dict[str, int]]:
        """Counts the texts by labelled source and then by class, zeros included."""
        table = np.zeros((len(self.source_names), len(self.class_names)), dtype=np.int64)
        np.add.at(table, (self.sources, self.labels), 1)
        unlabelled = self.unlabelled()
        return {
            source: dict(zip(self.class_names, row, strict=True))
            for source, row in zip(self.source_names, table.tolist(), strict=True)
            if source not in unlabelled
        }

    def unlabelled(self) -> dict[str, int]:
        """Counts the texts of each source that has no labels."""
        sizes = np.bincount(self.sources[self.labels == UNLABELLED]).tolist()
        return {self.source_names[source]: size for source, size in enumerate(sizes) if size}


@dataclass(frozen=True)
class Accuracies:
    """A row for each model, held by column. An upload's columns are read when asked for.

    text: every column that can name or group models, with "" where a cell is empty.
        A column of accuracies is here too, as it was written.
    accuracy: every column of accuracies, as fractions, with None where one is missing.
    roles: the default for name_column, id_column, ood_column and group_column (perhaps None).
    details: for `imagenet`, further facts for hover labels (see `imagenet.DETAILS`).
    """

    row_count: int
    text: Mapping[str, Sequence[str]]
    accuracy: Mapping[str, Sequence[float | None]]
    roles: Mapping[str, str | None]
    details: Mapping[str, Sequence[float | None]] = field(default_factory=dict)


class FileShape(TypedDict):
    """How the table came out of what was sent.

    format: None only in a refusal that came before it was known.
    files: what each file of a zip is called. Of several, the first gives the next three.
    sheets, sheet: a workbook's sheets or a README's tables, and the one that was read.
    header: whether the table names its columns.
    columns: as the files have them, before any were joined, added or widened.
    joined: for a role that was filled from several columns, those columns.
    shifts, shift: the shifts that can be made of these texts, and the one that was.
    """

    format: Format | None
    files: list[str]
    sheets: list[str]
    sheet: str | None
    header: bool
    columns: list[str]
    joined: dict[str, list[str]]
    shifts: list[Shift]
    shift: Shift | None


@dataclass(frozen=True)
class Upload:
    """What is known about an upload without reading its rows.

    encoding: None for a workbook, or for Parquet.
    row_count: the rows that were kept.
    columns: the table's column names, in order and all different.
    roles: the column taken for each of `ROLES[kind]`; None where the table has none.
    preview: the first rows that were kept, by column; accuracies are fractions.
    shape: None before format 3.
    shape_roles: the column taken for each of `SHAPE_ROLES[kind]` that was used.

    Texts and features:
    is_numbered: whether each row's place in the file was kept, which format 5 began.
    features: the columns that a model learns from, in a table of features.
    counts: texts by labelled source and then by class, in the order of `Texts`, zeros included.
    unlabelled: the number of texts in each source that has no labels.
    mean_length: characters in a text.

    Accuracies only:
    accuracy_columns: the keys of `Accuracies.accuracy`.
    units: the unit that each of those was read in. Format 1 did not record it.
    groups: each column with few enough values to group models by, and the rows with each value.
    """

    id: str
    kind: Kind
    filename: str
    encoding: str | None
    row_count: int
    columns: list[str]
    roles: dict[str, str | None]
    preview: list[dict[str, str | float | None]]
    warnings: list[Message]
    shape: FileShape | None = None
    shape_roles: dict[str, str] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    unlabelled: dict[str, int] = field(default_factory=dict)
    mean_length: float = 0.0
    accuracy_columns: list[str] = field(default_factory=list)
    units: dict[str, Unit] = field(default_factory=dict)
    groups: dict[str, dict[str, int]] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    is_numbered: bool = False

    @property
    def public_names(self) -> set[str]:
        """The names of columns, sources, classes and groups, which label everyone's charts."""
        grouped_by = self.roles.get("group_column") or ""
        groups = () if grouped_by == self.roles.get("name_column") else self.groups.get(grouped_by)
        classes = (name for by_class in self.counts.values() for name in by_class)
        return {*self.columns, *self.counts, *self.unlabelled, *classes, *(groups or ())}

    @property
    def unusable(self) -> Message | None:
        """Says why no lab can run on the table, although it was read. It is None if one can."""
        sizes = {source: by_class.values() for source, by_class in self.counts.items()}
        if self.kind == "features" or (self.shape and self.shape["shift"] == "none"):
            return None if usable_sources(sizes) else TOO_FEW_ROWS(fewest=MIN_SOURCE_TEXTS)
        if self.kind != "texts" or len(usable_sources(sizes)) + bool(self.unlabelled) >= 2:
            return None
        totals = Counter({source: sum(sizes[source]) for source in sizes} | self.unlabelled)
        if len(totals) == 1:
            return ONE_SOURCE(source=next(iter(totals)))
        (first, first_count), (second, second_count) = totals.most_common(2)
        return TOO_FEW_TEXTS(
            fewest=MIN_SOURCE_TEXTS,
            first=first,
            first_count=first_count,
            second=second,
            second_count=second_count,
        )

    def described(self) -> dict[str, Any]:
        """Returns the fields as the API gives them, with sentences in the current language."""
        unusable = self.unusable and say(self.unusable)
        warnings = dict.fromkeys(filter(None, [*map(say, self.warnings), unusable]))
        roles = self.roles | self.shape_roles
        return vars(self) | {"roles": roles, "warnings": list(warnings), "unusable": unusable}
