"""``shiftlab prune``."""

import time
from contextlib import closing
from typing import Annotated

from typer import BadParameter, Option

from ..settings import MEGABYTE, server_settings
from .options import DataDir, Plugins


def prune(
    older_than: Annotated[
        float | None,
        Option(
            metavar="DAYS",
            min=0,
            help="Also remove finished runs and uploads this old, unless a class or a lesson needs "
            "them. Their links stop working.",
        ),
    ] = None,
    classes: Annotated[
        bool,
        Option(
            "--classes",
            help="With --older-than, also remove classes that have been idle that long, with "
            "their students and answers.",
        ),
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    data_dir: DataDir = None,
    plugins: Plugins = None,
) -> None:
    """Make room: empty the trial cache and remove failed runs. Safe while a server is running."""
    from ..data.datasets import Datasets
    from ..engine.plugins.loading import load_for
    from ..engine.storage import pruning
    from ..engine.storage.run_store import RunStore
    from ..labs.registry import LABS
    from ..teaching.classroom.keeping import Keeper

    if classes and older_than is None:
        raise BadParameter("it needs --older-than DAYS", param_hint="--classes")
    before = 0 if older_than is None else time.time() - older_than * 24 * 3600
    settings = server_settings(data_dir=data_dir, plugins=plugins)
    loaded, of_plugins = load_for(settings), set[str]()
    keeper = Keeper(Datasets(settings.data_dir), LABS, before, loaded.lessons)

    def spare() -> set[str]:
        if classes:
            keeper.prune_classes(dry_run=dry_run)
        if older_than is None:
            return set()
        # Without the plug-ins, nobody can tell which of their runs a class or a lesson needs.
        if settings.plugins is None or loaded.problems:
            with closing(RunStore(settings.data_dir, LABS)) as runs:
                of_plugins.update(runs.of_absent_plugins(before))
        return keeper.needed() | of_plugins

    pruned = pruning.prune(settings, before, dry_run=dry_run, spare=spare)
    verb = "Would remove" if dry_run else "Removed"
    print(f"{verb} {pruned.models} cached models, {pruned.runs} runs and {pruned.uploads} uploads.")
    if classes:
        print(f"{verb} {len(keeper.removed)} classes.")
    if of_plugins:
        print(
            f"Kept {len(of_plugins)} runs whose lab or method is not installed. To prune those "
            "too, add --plugins DIR with the server's plug-ins, or with an empty folder."
        )
    print(f"Stored runs and uploads take {pruned.bytes_used / MEGABYTE:.1f} MB.")
    if not pruned.shrunk:
        print("The disk is too full to shrink runs.db. New runs will use the room inside it.")
    if older_than is None:
        print("To remove finished runs and uploads too, add --older-than DAYS.")
