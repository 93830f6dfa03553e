"""``shiftlab list`` and ``shiftlab run``."""

import json
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..errors import ShiftlabError
from ..results import Run, Sweep
from ..settings import server_settings
from .connection import connect, progress_bar
from .options import AccessKey, DataDir, Language, Scheduler, Server, Workers
from .tables import print_experiments, print_rows, print_settings


def list_experiments(
    experiment: Annotated[
        str | None, Argument(help="Show this one's settings and presets.")
    ] = None,
) -> None:
    """List the experiments, or one experiment's settings."""
    from ..data.datasets import Datasets
    from ..labs.registry import EXPERIMENTS
    from ..web.descriptions import describe
    from ..web.lookups import experiment_called

    if experiment is None:
        print_experiments(EXPERIMENTS.values())
    else:
        print_settings(
            describe(experiment_called(experiment), Datasets(server_settings().data_dir))
        )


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
        str | None, Option(metavar="NAME=V1,V2,...", help="Run once for each value.")
    ] = None,
    format: Annotated[Literal["table", "json", "csv", "html"], Option()] = "table",
    server: Server = None,
    lang: Language = "en",
    access_key: AccessKey = None,
    workers: Workers = None,
    data_dir: DataDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Run an experiment and print its result. Needs no server."""
    from ..labs.links import from_text, parse

    pairs = [_pair("--set", text) for text in sets or []]
    swept = _pair("--sweep", sweep) if sweep else None
    with connect(server, access_key, lang, workers, data_dir, scheduler) as client:
        info = client.experiment(experiment)
        settings = parse(pairs, info["schema"])
        # Let the server refuse unknown names now. Otherwise a name such as "timeout" would be taken
        # for an option of `Client.run`.
        if unknown := settings.keys() - info["schema"]["properties"].keys():
            client.resolve(experiment, **{name: settings[name] for name in unknown})
        result: Run | Sweep
        with progress_bar("Training") as progress:
            if swept:
                field = info["schema"]["properties"].get(swept[0], {})
                values = [from_text(text, field) for text in swept[1].split(",") if text.strip()]
                result = client.sweep(experiment, swept[0], values, progress=progress, **settings)
            else:
                result = client.run(experiment, progress=progress, **settings)
        _print(result, format, info["columns"])


def _print(result: Run | Sweep, format: str, columns: dict[str, Any]) -> None:
    if format == "table":
        print_rows(result, columns)
        return
    if format == "json":
        document = result.document if isinstance(result, Run) else [r.document for r in result.runs]
        text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    else:
        text = result.csv() if format == "csv" else result.report()
    # Writing bytes keeps a redirected file in UTF-8, with its line ends unchanged, on Windows too.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
