"""What the commands that train share: a client, with or without a server, and a progress bar."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from ..client.client import Client, OnProgress
from ..data.lecturer_key import key_for_command
from ..settings import server_settings


def connect(
    server: str | None,
    access_key: str | None,
    lang: str,
    workers: int | None,
    data_dir: Path | None,
    scheduler: str | None,
    plugins: Path | None,
) -> AbstractContextManager[Client]:
    settings = server_settings(
        workers=workers, data_dir=data_dir, scheduler=scheduler, plugins=plugins
    )
    if server:
        return Client(server, key_for_command(settings.data_dir, server) or access_key, lang=lang)
    from ..client.local import local_client

    return local_client(settings, lang)


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress]:
    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
