"""``shiftlab prune``."""

import time
from contextlib import closing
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
    from ..labs.registry import EXPERIMENTS
    from ..runs.storage import Storage

    settings = server_settings(data_dir=data_dir)
    before = 0 if older_than is None else time.time() - older_than * 24 * 3600
    with closing(Storage(settings, EXPERIMENTS)) as storage:
        models = storage.trials.count()
        # Uploads go first, because deleting a file works even when the disk is full.
        uploads, _ = storage.datasets.prune(before, dry_run)
        if not dry_run:
            storage.trials.clear()
        runs = storage.runs.prune(before, dry_run=dry_run)
        if not dry_run:
            storage.runs.shrink()
        verb = "Would remove" if dry_run else "Removed"
        print(f"{verb} {models} cached models, {runs} runs and {uploads} uploads.")
        print(f"Stored runs and uploads take {storage.used() / MEGABYTE:.1f} MB.")
    if older_than is None:
        print("To remove finished runs and uploads too, add --older-than DAYS.")
