"""The ``shiftlab`` command. Each subcommand imports what it needs, so ``--help`` is quick."""

import io
import sys
from importlib.metadata import version

import typer

from ..errors import ShiftlabError
from . import data, prepare, prune, run, serve

app = typer.Typer(
    help="Train small models on demand, to teach when accuracy survives a change in the data. "
    "With no command, serve.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("serve")(serve.serve)
app.command("list")(run.list_experiments)
app.command("run")(run.run)
app.command("prepare")(prepare.prepare)
app.command("export")(prepare.export)
app.command("prune")(prune.prune)
app.add_typer(data.app, name="data")


def main() -> None:
    # A pipe on Windows has an encoding such as GBK or cp1252, which lacks "²" or "ε".
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = sys.argv[1:]
    if args == ["--version"]:
        print(f"shiftlab {version('shiftlab')}")
        return
    if not args or (args[0].startswith("-") and args[0] != "--help"):
        args = ["serve", *args]
    try:
        app(args, prog_name="shiftlab")
    except ShiftlabError as error:
        sys.exit(f"shiftlab: {error}")
