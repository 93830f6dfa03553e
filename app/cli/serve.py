"""``shiftlab serve``."""

import threading
import webbrowser
from functools import partial
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote, urlsplit

from typer import Option

from ..settings import ServerSettings, server_settings
from .options import AccessKey, DataDir, Plugins, Scheduler, Workers

if TYPE_CHECKING:
    from ..web.http.lecturer import Lecturer


def serve(
    host: Annotated[
        str | None, Option(help="0.0.0.0 lets your network in; :: adds IPv6. Default: 127.0.0.1.")
    ] = None,
    port: Annotated[int | None, Option(help="0 takes any free port. Default: 8000.")] = None,
    workers: Workers = None,
    data_dir: DataDir = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Open no browser.")] = False,
    no_warm: Annotated[
        bool, Option("--no-warm", help="Do not compute the defaults, lessons and presets.")
    ] = False,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address in links, with any path prefix.")
    ] = None,
    allowed_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further host name to answer to. Repeatable."),
    ] = None,
    access_key: AccessKey = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    cache_mb: Annotated[float | None, Option(help="The trial cache's cap. Default: 500.")] = None,
    quota_mb: Annotated[
        float | None, Option(help="Room for stored runs and uploads. Default: 2000.")
    ] = None,
) -> None:
    """Start the dashboard. Each flag is also a variable, such as SHIFTLAB_DATA_DIR."""
    settings = server_settings(
        host=host,
        port=port,
        workers=workers,
        data_dir=data_dir,
        no_browser=no_browser or None,
        no_warm=no_warm or None,
        public_url=public_url,
        allowed_host=allowed_host or None,
        access_key=access_key,
        scheduler=scheduler,
        plugins=plugins,
        cache_mb=cache_mb,
        quota_mb=quota_mb,
    )
    from ..web import server

    server.serve(settings, partial(_announce, settings))


def _announce(settings: ServerSettings, port: int, lecturer: "Lecturer") -> None:
    from ..kernels import why_numpy
    from ..web.http.addresses import EVERYWHERE, is_loopback, own_addresses, web_address
    from ..web.http.lan_address import lan_address

    everywhere = settings.host in EVERYWHERE
    here = own_addresses(settings, port)[0]
    lines = [f"Shiftlab is running at {here}/  (Ctrl-C stops it)"]
    if settings.public_url or everywhere:
        lines.append(f"Others can open {settings.public_url or web_address(lan_address(), port)}/")
    elif is_loopback(settings.host):
        lines.append("Only this computer can reach it. For a class, add --host 0.0.0.0.")
    if settings.access_key:
        lines.append("Visitors need the access key. The links that Share makes hold it.")
    reason = why_numpy()
    lines.append(
        f"Models train in NumPy, which is slower, because {reason}."
        if reason
        else "Models train on kernels that numba compiled."
    )
    link = f"{settings.public_url or here}/sign-in?token={quote(lecturer.key, safe='')}"
    lines.append(f"Sign in as the lecturer, and show this link to nobody: {link}")
    print("\n".join(lines), flush=True)
    if not settings.no_browser:
        prefix = urlsplit(settings.public_url or "").path
        signed_in = f"{here}{prefix}/sign-in?token={lecturer.ticket}"
        threading.Thread(target=webbrowser.open, args=(signed_in,), daemon=True).start()
