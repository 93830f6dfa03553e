"""``shiftlab list`` and ``shiftlab run``."""

import json
import sys
from typing import Annotated, Any, Literal, cast

from typer import Argument, Option

from ..client.results import Grid, Run, Sweep
from ..errors import ShiftlabError
from ..settings import server_settings
from .connection import connect, progress_bar
from .options import AccessKey, DataDir, Language, Plugins, Scheduler, Server, Workers
from .tables import print_experiments, print_grid, print_rows, print_settings


def list_experiments(
    experiment: Annotated[
        str | None, Argument(help="Show this one's settings and presets.")
    ] = None,
    plugins: Plugins = None,
) -> None:
    """List the experiments, or one experiment's settings."""
    from ..data.datasets import Datasets
    from ..engine.plugins.loading import load_for
    from ..labs.registry import LABS
    from ..web.labs.descriptions import describe

    settings = server_settings(plugins=plugins)
    load_for(settings)
    if experiment is None:
        print_experiments(LABS.values())
    else:
        print_settings(describe(LABS[experiment], Datasets(settings.data_dir)))


def _pair(flag: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ShiftlabError(f"{flag} takes NAME=VALUE, and “{text}” has no equals sign.")
    return name.strip(), value


def run(
    experiment: Annotated[str, Argument(help="See “shiftlab list”.")],
    sets: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A setting, such as sizes=8,16. Repeatable."),
    ] = None,
    sweep: Annotated[
        str | None, Option(metavar="NAME=V1,V2,...", help="Run the grid of one setting.")
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="NAME=V1,V2,...", help="Run each combination. Give it once or twice."),
    ] = None,
    score: Annotated[str, Option(metavar="COLUMN", help="The accuracy that a grid compares.")] = "",
    format: Annotated[
        Literal["table", "json", "csv", "html", "markdown", "latex"], Option()
    ] = "table",
    server: Server = None,
    lang: Language = "en",
    access_key: AccessKey = None,
    workers: Workers = None,
    data_dir: DataDir = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Run an experiment and print its result. Needs no server."""
    from ..engine.requests.links import parse

    pairs = [_pair("--set", text) for text in sets or []]
    swept = _pair("--sweep", sweep) if sweep else None
    vary = dict(_pair("--grid", text) for text in grid or [])
    if vary and swept:
        raise ShiftlabError("Give --grid or --sweep, and not both.")
    if len(vary) < len(grid or []):
        raise ShiftlabError("--grid names the same setting twice.")
    if not (vary or swept) and (score or format in ("markdown", "latex")):
        raise ShiftlabError("--score, --format markdown and --format latex need --grid or --sweep.")
    with connect(server, access_key, lang, workers, data_dir, scheduler, plugins) as client:
        info = client.experiment(experiment)
        settings = parse(pairs, info["schema"])
        # Let the server refuse unknown names now. Otherwise a name such as "timeout" would be taken
        # for an option of `Client.run`.
        if unknown := settings.keys() - info["schema"]["properties"].keys():
            client.resolve(experiment, **{name: settings[name] for name in unknown})
        result: Run | Grid
        with progress_bar("Training") as progress:
            if swept:
                result = client.sweep(experiment, *swept, progress=progress, **settings).scored(
                    score
                )
            elif vary:
                result = client.grid(experiment, vary, progress=progress, **settings).scored(score)
            else:
                result = client.run(experiment, progress=progress, **settings)
        if withheld := (result.runs[0] if isinstance(result, Grid) else result).withheld:
            print(withheld, file=sys.stderr)
        _print(result, format, info["columns"])


def _print(result: Run | Grid, format: str, columns: dict[str, Any]) -> None:
    if format == "table":
        if isinstance(result, Grid):
            print_grid(result)
        else:
            print_rows(result, columns)
        return
    if format == "json":
        document = (
            [r.document for r in result.runs] if isinstance(result, Sweep) else result.document
        )
        text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    elif format == "html":
        text = result.report()
    elif isinstance(result, Run) or (isinstance(result, Sweep) and format == "csv"):
        text = result.csv()
    else:
        text = result.table(cast(Any, format))
    # Writing bytes keeps a redirected file in UTF-8, with its line ends unchanged, on Windows too.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
