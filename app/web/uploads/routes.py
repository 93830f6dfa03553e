"""Uploading a table, and asking how it was read.

``POST /datasets?kind=&filename=`` takes the file's bytes, a zip or a form of several files, with
the `UploadOptions` as query parameters. Its 422 has `errors: [{setting, message}]` for each fault
and each open question, and the members of a `Preview`.
"""

import sys
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from ...data.datasets import Datasets
from ...data.tables import AXES, MAX_BYTES, FileShape, Kind, Shift, Unit, Upload
from ...data.uploads.reading.answers import described
from ...data.uploads.reading.options import Layout, Repeats, checked_options
from ...data.uploads.store import UNKNOWN
from ...errors import Refusal
from ...i18n import phrase
from ..http.openapi import problems
from ..http.readers import is_owner, make_owner, owners
from .received_files import received_table

NOT_OWNER = phrase(
    "upload.not_owner",
    "Only whoever uploaded this table, or the lecturer, can choose whether its rows are shared.",
)
# Of what is known about an upload, this much holds nothing from its rows.
NO_ROWS = (
    *("id", "kind", "filename", "encoding", "row_count", "columns", "roles", "shape", "units"),
    *("unlabelled", "unusable", "features"),
)

router = APIRouter(tags=["datasets"], strict_content_type=False)


Column = Annotated[
    str | None, Field(max_length=1000, description="A column's name, in any letter case.")
]
Columns = Annotated[
    list[Annotated[str, Field(max_length=1000)]] | None,
    Field(max_length=10, description="A column's name. Repeat it to join several columns."),
]
ColumnUnit = Annotated[
    Unit | None, Field(description="The unit of numbers without a % sign; else it is inferred.")
]


class UploadOptions(BaseModel):
    kind: Kind
    filename: str = Field("", max_length=1000, description="Shown to whoever has the link.")
    encoding: str | None = Field(None, max_length=40, description="Such as gb18030; else detected.")
    text_column: Columns = None
    label_column: Column = None
    source_column: Column = None
    prediction_column: Column = None
    name_column: Columns = None
    id_column: Column = None
    ood_column: Column = None
    group_column: Column = None
    id_unit: ColumnUnit = None
    ood_unit: ColumnUnit = None
    test_set_column: Columns = None
    accuracy_column: Column = None
    shift: Shift | None = Field(
        None, description="Makes two sources of texts that have none. `none` keeps them as one."
    )
    shift_column: Column = None
    sheet: str | None = Field(
        None, max_length=1000, description="A sheet or a Markdown table, by name or from 1."
    )
    header: bool | None = Field(None, description="Whether the table has one; else detected.")
    repeats: Repeats | None = Field(
        None, description="What a model's rows are if they differ in a column such as severity."
    )
    share_rows: bool | None = Field(
        None, description="Lets everyone who has the id read the rows. A new upload is private."
    )

    def for_reader(self, sent_name: str) -> dict[str, Any]:
        layout = Layout(
            sheet=self.sheet, header=self.header, shift=self.shift, repeats=self.repeats
        )
        return {
            "kind": self.kind,
            "filename": self.filename or sent_name,
            "encoding": self.encoding,
            "columns": {name: value for name, value in self if name.endswith("_column")},
            "units": self.model_dump(include=set(AXES.values())),
            "layout": layout,
        }


class Question(BaseModel):
    setting: str = Field(description="The query parameter that answers it.")
    question: str
    candidates: list[str] = Field(description="Values for that parameter, the likeliest first.")


class Preview(BaseModel):
    """How a file reads if each question has its likeliest answer. A fault leaves some of it empty.

    The members that a `Dataset` has too mean the same.
    """

    questions: list[Question] = Field(description="An upload is refused until these are answered.")
    comparison: str | None = Field(description="One sentence on what a run will compare.")
    unusable: str | None = Field(description="Why the file cannot be read, or used in a run.")
    first_rows: list[dict[str, str]] = Field([], description="The file's own, as it has them.")
    test_sets: list[str] = Field([], description="The columns that a long table's tests became.")
    shape: FileShape
    encoding: str | None
    row_count: int = 0
    columns: list[str] = []
    roles: dict[str, str | None] = {}
    preview: list[dict[str, str | float | None]] = []
    units: dict[str, Unit] = {}
    warnings: list[str] = []


class Dataset(BaseModel):
    """An uploaded table, and how it was read."""

    id: str = Field(description="The value for the `dataset` setting. Whoever has it can run it.")
    kind: Kind
    filename: str
    encoding: str | None = Field(description="How the bytes were decoded; null for xlsx, Parquet.")
    row_count: int = Field(description="The rows that were kept.")
    columns: list[str] = Field(description="The table's column names, in order.")
    roles: dict[str, str | None] = Field(
        description="The column taken for each query parameter: `text_column`, `label_column` and "
        "`source_column`, or `name_column`, `id_column`, `ood_column` and `group_column`, or for "
        "features `label_column`, `source_column` and `prediction_column`. The last two and "
        "`group_column` may be null; send one empty to have none. `test_set_column`, "
        "`accuracy_column` and `shift_column` are here if they were used."
    )
    preview: list[dict[str, str | float | None]] = Field(
        description="The first rows that were kept, by column name. An accuracy is a fraction, "
        "or null where it is missing; every other cell is text. Empty unless you may read rows."
    )
    shape: FileShape | None = Field(
        description="How the table came out of the files; null for an upload stored without it."
    )
    units: dict[str, Unit] = Field(description="The unit that each column of accuracies is in.")
    unlabelled: dict[str, int] = Field(description="How many texts each unlabelled source has.")
    features: list[str] = Field(description="The columns of features that were kept.")
    warnings: list[str] = Field(description="What to check or to mend, in `?lang=`.")
    unusable: str | None = Field(
        description="Why no run can use the table, such as too few texts, or null if one can. "
        "It is also among the `warnings`."
    )

    share_rows: bool = Field(description="Whether everyone who has the id may read the rows.")
    owned: bool = Field(description="Whether you uploaded it, or are the lecturer.")
    owner_key: str | None = Field(
        None, description="Given to whoever uploads. It is the value of `Shiftlab-Owner`."
    )

    @classmethod
    def of(cls, upload: Upload, request: Request, owner_key: str | None = None) -> Self:
        shared = owners(request.app).is_shared(upload.id)
        owned = bool(owner_key) or is_owner(request, upload.id)
        fields = upload.described()
        if not (shared or owned):
            fields = {"preview": [], "warnings": []} | {name: fields[name] for name in NO_ROWS}
        return cls(**fields, share_rows=shared, owned=owned, owner_key=owner_key)


class Sharing(BaseModel):
    model_config = {"extra": "forbid", "strict": True}

    share_rows: bool


_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": _BINARY}}}
_FILES = {
    "requestBody": {
        "required": True,
        "description": "A CSV, TSV, JSON, Markdown, Parquet or xlsx file, or several in a zip or a "
        f"form, of up to {MAX_BYTES // 2**20} MB.",
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": _FORM},
        },
    }
}


@router.post(
    "/datasets",
    status_code=201,
    responses={200: {"model": Dataset, "description": "The same upload was already stored"}},
    openapi_extra=_FILES,
    # The framework's refusal would be plain text that does not say what the limit is.
    max_body_size=sys.maxsize,
)
async def upload_dataset(
    request: Request,
    response: Response,
    options: Annotated[UploadOptions, Query()],
) -> Dataset:
    """Upload a table of `texts`, of `features` for `shift`, or of `accuracies` for `model-table`.

    A column has a role if its heading names it, or if only one reading makes sense. Otherwise the
    422 lists the open `questions`, each with its `candidates`.
    """
    datasets: Datasets = request.app.state.datasets
    async with received_table(request) as (name, data):
        store = partial(datasets.upload, data, check_quota=request.app.state.check_quota)
        upload, new = await run_in_threadpool(store, **options.for_reader(name))
    response.status_code = 201 if new else 200
    key = await run_in_threadpool(make_owner, request, response, upload.id)
    if new or options.share_rows is not None:
        await run_in_threadpool(owners(request.app).share, upload.id, bool(options.share_rows))
    return Dataset.of(upload, request, key)


@router.post("/datasets/preview", openapi_extra=_FILES, max_body_size=sys.maxsize)
async def preview_dataset(request: Request, options: Annotated[UploadOptions, Query()]) -> Preview:
    """Read a table as an upload would, and store nothing."""
    datasets: Datasets = request.app.state.datasets
    async with received_table(request) as (name, data):
        checked = checked_options(**options.for_reader(name))
        return Preview(**described(await run_in_threadpool(datasets.read, data, checked)))


@router.get("/datasets/{id}", responses={404: {"description": "There is no such upload"}})
def get_dataset(request: Request, id: str) -> Dataset:
    """How an upload was read. Uploads are never listed: only the id leads to one."""
    return Dataset.of(_found(request, id), request)


@router.patch("/datasets/{id}", responses=problems(404, 413, 422, 507), max_body_size=1024)
def share_dataset(request: Request, id: str, asked: Sharing) -> Dataset:
    """Share an upload's rows with everyone who has its id, or make them private again."""
    upload = _found(request, id)
    if not is_owner(request, id):
        raise Refusal(403, NOT_OWNER())
    owners(request.app).share(id, asked.share_rows)
    return Dataset.of(upload, request)


def _found(request: Request, id: str) -> Upload:
    datasets: Datasets = request.app.state.datasets
    if (upload := datasets.describe(id)) is None:
        raise Refusal(404, UNKNOWN())
    return upload
