"""``shiftlab prepare`` and ``shiftlab export``."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shlex import quote
from typing import Annotated

from typer import Argument, Exit, Option

from ..client.client import Client
from ..errors import ShiftlabError
from .connection import connect, progress_bar
from .options import AccessKey, DataDir, Language, Plugins, Scheduler, Server, Workers

Target = Annotated[
    str,
    Argument(
        metavar="LESSON_OR_LINK",
        help="A lesson's name, address or .md file, or a /lab/ or /r/ link in quotes.",
    ),
]
Minutes = Annotated[
    float | None,
    Option(help="The most work to do, as estimated for one core. Default: 10. At most 60."),
]
DryRun = Annotated[bool, Option("--dry-run", help="Only say what it would cost.")]


def prepare(
    target: Target,
    minutes: Minutes = None,
    dry_run: DryRun = False,
    server: Server = None,
    lang: Language = "en",
    access_key: AccessKey = None,
    workers: Workers = None,
    data_dir: DataDir = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Compute what a class can reach from a lesson or a link. Run it again to resume."""
    with (
        _explained(server),
        connect(server, access_key, lang, workers, data_dir, scheduler, plugins) as to,
    ):
        _print_cost(to, target, minutes, dry_run)
        with progress_bar("Preparing") as progress:
            prepared = to.prepare(target, minutes=minutes, progress=progress)
    print(prepared["summary"])
    if not server and "://" in target:
        print("The runs are in the data folder here. For the link's own server, add --server.")


def export(
    target: Target,
    folder: Annotated[Path, Argument(help="A new or empty folder, or an earlier export.")],
    minutes: Minutes = None,
    dry_run: DryRun = False,
    server: Server = None,
    lang: Language = "en",
    access_key: AccessKey = None,
    workers: Workers = None,
    data_dir: DataDir = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Prepare a lesson or a link, and write it as a static site that opens in --lang."""
    with (
        _explained(server),
        connect(server, access_key, lang, workers, data_dir, scheduler, plugins) as to,
    ):
        _print_cost(to, target, minutes, dry_run)
        with progress_bar("Preparing") as progress:
            site = to.export(target, folder, minutes=minutes, progress=progress)
    print(f"{folder} now holds a site with {site['runs']} of the {site['combinations']:,} runs.")
    print(f"Put it on any web server. To try it: python3 -m http.server -d {quote(str(folder))}")


@contextmanager
def _explained(server: str | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        state = "The server carries on." if server else "What is done is kept."
        print(f"{state} Run the same command to pick it up again.", file=sys.stderr)
        raise Exit(130) from None
    except OSError as error:
        raise ShiftlabError(f"{error.filename or 'Writing failed'}: {error.strerror}.") from None


def _print_cost(client: Client, target: str, minutes: float | None, dry_run: bool) -> None:
    print(client.estimate(target, minutes=minutes)["summary"], flush=True)
    if dry_run:
        raise Exit
