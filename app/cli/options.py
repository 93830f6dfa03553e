"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

DataDir = Annotated[
    Path | None,
    Option(help="Where runs, uploads and the cache are kept. Default: your user's data folder."),
]
Workers = Annotated[
    int | None, Option(help="Worker processes. Default: one a core, and at most four.")
]
AccessKey = Annotated[str | None, Option(metavar="KEY", help="The key that visitors need.")]
Scheduler = Annotated[
    str | None, Option(metavar="tcp://HOST:PORT", help="Train on this Dask cluster instead.")
]
Plugins = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of further labs, methods and lessons.")
]
Server = Annotated[
    str | None, Option(metavar="URL", help="Use this server instead of training here.")
]
Language = Annotated[Literal["en", "zh"], Option()]
