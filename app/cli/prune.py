"""``shiftlab prune``."""

import time
from typing import Annotated

from typer import Option

from ..settings import MEGABYTE, server_settings
from .options import DataDir


def prune(
    older_than: Annotated[
        float | None,
        Option(
            metavar="DAYS",
            min=0,
            help="Also remove finished runs and uploads this old. Their links stop working.",
        ),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Make room: empty the trial cache and remove failed runs. Safe while a server is running."""
    from ..runs import pruning

    before = 0 if older_than is None else time.time() - older_than * 24 * 3600
    pruned = pruning.prune(server_settings(data_dir=data_dir), before, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    print(f"{verb} {pruned.models} cached models, {pruned.runs} runs and {pruned.uploads} uploads.")
    print(f"Stored runs and uploads take {pruned.bytes_used / MEGABYTE:.1f} MB.")
    if not pruned.shrunk:
        print("The disk is too full to shrink runs.db. New runs will use the room inside it.")
    if older_than is None:
        print("To remove finished runs and uploads too, add --older-than DAYS.")
