"""``shiftlab data``: fetch the public data sets, and upload tables."""

from collections.abc import Mapping
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..data.bundles import bundled
from ..data.lecturer_key import key_for_command
from ..data.uploads.owners import Owners
from ..errors import ApiError, SettingsError, ShiftlabError
from ..i18n import _, listed
from ..settings import ServerSettings, server_settings
from .options import AccessKey, DataDir

app = typer.Typer(help="Fetch the public data sets, or upload a table.", no_args_is_help=True)

PREVIEW_ROWS = 5
# These columns make the table, and so are not in its preview.
SHAPE_ROLES = ("test_set_column", "accuracy_column", "shift_column")


class Kind(StrEnum):
    texts = "texts"
    accuracies = "accuracies"
    features = "features"


class Unit(StrEnum):
    percent = "percent"
    fraction = "fraction"


class Shift(StrEnum):
    length = "length"
    date = "date"
    column = "column"
    random = "random"
    none = "none"


class Repeats(StrEnum):
    models = "models"
    test_sets = "test_sets"
    average = "average"


SHAPE = "The table's shape, if it was not understood"
Columns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Repeat it to join several.",
        rich_help_panel="Columns, if the headings do not make them clear",
    ),
]
ColumnUnit = Annotated[
    Unit | None, typer.Option(rich_help_panel="Units, if the numbers do not make them clear")
]
Column = Annotated[
    str | None,
    typer.Option(metavar="NAME", rich_help_panel="Columns, if the headings do not make them clear"),
]


@app.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="imagenet, real_reviews, hospitals, pretrained, pyodide or plotly; default: all.",
        ),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Download the data sets, the pretrained model and the libraries, to teach without internet."""
    from ..data.content import PRETRAINED
    from ..data.datasets import Datasets
    from ..data.public.files import LIBRARIES, PUBLIC_SETS

    known = [*PUBLIC_SETS, PRETRAINED, *LIBRARIES]
    if unknown := [name for name in names or () if name not in known]:
        text = _("There is no public data set called {name}. The data sets are {names}.")
        raise ShiftlabError(text.format(name=unknown[0], names=listed(known)))
    settings = server_settings(data_dir=data_dir)
    datasets = Datasets(settings.data_dir, settings.data_mirror, settings.model_dir)
    failures: list[str] = []
    for name in names or known:
        try:
            datasets.fetch(name)
        except ShiftlabError as error:
            # The rest is optional, so it fails the command only if it was asked for by name.
            if name not in PUBLIC_SETS and not (names or failures):
                typer.echo(str(error), err=True)
            else:
                failures.append(str(error))
        else:
            typer.echo(_("{name} is ready in {folder}.").format(name=name, folder=datasets.folder))
    if failures:
        raise ShiftlabError(" ".join(failures))


@app.command()
def upload(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            help="CSV, TSV, JSON, Markdown, Parquet or xlsx. Several files, a folder or a zip hold "
            "one for each source or test set.",
        ),
    ],
    kind: Annotated[Kind, typer.Option(help="What a row is: a text, a model or features.")],
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030; else detected.")] = None,
    text_column: Columns = None,
    label_column: Column = None,
    source_column: Column = None,
    prediction_column: Column = None,
    name_column: Columns = None,
    id_column: Column = None,
    ood_column: Column = None,
    group_column: Column = None,
    test_set_column: Columns = None,
    accuracy_column: Column = None,
    shift_column: Column = None,
    shift: Annotated[
        Shift | None, typer.Option(help="Makes two sources out of one.", rich_help_panel=SHAPE)
    ] = None,
    sheet: Annotated[
        str | None,
        typer.Option(help="A sheet or a Markdown table, by name or number.", rich_help_panel=SHAPE),
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether a row names the columns.", rich_help_panel=SHAPE)
    ] = None,
    repeats: Annotated[
        Repeats | None,
        typer.Option(
            help="What a model's rows are if they differ in a column such as severity.",
            rich_help_panel=SHAPE,
        ),
    ] = None,
    id_unit: ColumnUnit = None,
    ood_unit: ColumnUnit = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Send it here, not to the data folder.")
    ] = None,
    share_rows: Annotated[
        bool, typer.Option("--share-rows", help="Let everyone who has a link read the rows.")
    ] = False,
    access_key: AccessKey = None,
    data_dir: DataDir = None,
) -> None:
    """Store a table and print its id, which is a value for the setting `dataset`."""
    columns: dict[str, Any] = {
        "text_column": text_column,
        "label_column": label_column,
        "source_column": source_column,
        "prediction_column": prediction_column,
        "name_column": name_column,
        "id_column": id_column,
        "ood_column": ood_column,
        "group_column": group_column,
        "test_set_column": test_set_column,
        "accuracy_column": accuracy_column,
        "shift_column": shift_column,
    }
    layout = {"sheet": sheet, "header": header, "shift": shift and shift.value}
    layout["repeats"] = repeats and repeats.value
    units = {"id_unit": id_unit and id_unit.value, "ood_unit": ood_unit and ood_unit.value}
    options: dict[str, Any] = {**columns, **units, **layout, "encoding": encoding}
    settings = server_settings(data_dir=data_dir, access_key=access_key)
    try:
        if server:
            from ..client.client import Client

            given = {name: value for name, value in options.items() if value is not None}
            given |= {"share_rows": True} if share_rows else {}
            key = key_for_command(settings.data_dir, server) or access_key
            with Client(server, key) as client:
                dataset = client.upload(files, kind.value, **given)
        else:
            dataset = _store(files, kind, encoding, columns, units, layout, settings)
            if share_rows:
                Owners(settings.data_dir).share(dataset["id"], True)
    except (SettingsError, ApiError) as error:
        problem = error.problem if isinstance(error, ApiError) else getattr(error, "members", {})
        if problem.get("questions"):
            raise ShiftlabError(_questions(error.errors, problem)) from error
        # The message speaks of "the sources" or "its unit", so the flags for those are added.
        if flags := [_flag(name) for name in error.errors if name in options]:
            raise ShiftlabError(f"{error} ({', '.join(flags)})") from error
        raise
    _report(dataset)
    typer.echo(dataset["id"])


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _questions(errors: Mapping[str, str], problem: Mapping[str, Any]) -> str:
    """Each question on its own line, and then the flags that give the likeliest answers."""
    answers = {one["setting"]: one["candidates"][0] for one in problem["questions"]}
    header = {"true": ["--header"], "false": ["--no-header"]}.get(answers.pop("header", ""), [])
    flags = [*header, *(f"{_flag(name)} {quote(value)}" for name, value in answers.items())]
    lines = [f"{text} ({_flag(name)})" if name != "file" else text for name, text in errors.items()]
    lines.append(_("For the likeliest answers, add: {flags}").format(flags=" ".join(flags)))
    if comparison := problem["comparison"]:
        lines.append(_("That gives: {comparison}").format(comparison=comparison))
    return "\n".join(lines)


def _store(
    files: list[Path],
    kind: Kind,
    encoding: str | None,
    columns: Mapping[str, Any],
    units: Mapping[str, Any],
    layout: Any,
    settings: ServerSettings,
) -> dict[str, Any]:
    from ..engine.storage.storage import Storage

    filename, data = bundled(files)
    with closing(Storage(settings, {})) as storage:
        stored, _new = storage.datasets.upload(
            data, kind.value, filename, encoding, columns, storage.check_quota, units, layout
        )
    return stored.described()


def _report(dataset: Mapping[str, Any]) -> None:
    """Everything that came from the file is `Text`, which rich does not take for markup."""
    shape, used = dataset.get("shape") or {}, dataset["roles"].items()
    roles = {role: column for role, column in used if column and role not in SHAPE_ROLES}
    table = Table()
    for role, column in roles.items():
        flags = ["--shift" if role == "source_column" and shape.get("shift") else _flag(role)]
        if unit := dataset.get("units", {}).get(column):
            flags.append(f"{_flag(role.replace('column', 'unit'))} {unit}")
        table.add_column(Text.assemble(column, *((f"\n{flag}", "dim") for flag in flags)))
    for row in dataset["preview"][:PREVIEW_ROWS]:
        table.add_row(*(Text(_shown(row[column])) for column in roles.values()))
    summary = _("Rows read from {filename} ({encoding}): {count:,}").format(
        filename=dataset["filename"],
        encoding=dataset["encoding"] or shape.get("format", "xlsx"),
        count=dataset["row_count"],
    )
    console = Console(stderr=True)
    console.print(Text(summary), soft_wrap=True)
    understood = {"sheet": shape.get("sheet"), "shift": shape.get("shift")}
    understood |= {role: column for role, column in used if role in SHAPE_ROLES}
    if said := [f"{_flag(name)} {quote(value)}" for name, value in understood.items() if value]:
        console.print(Text(" ".join(said), "dim"), soft_wrap=True)
    console.print(table)
    for warning in dataset["warnings"]:
        console.print(Text(warning, "yellow"), soft_wrap=True)


def _shown(cell: str | float | None) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else f"{cell:.2%}"
