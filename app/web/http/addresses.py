"""The addresses that the server writes into pages and answers."""

from ipaddress import ip_address

from fastapi import Request

from ...settings import ServerSettings
from .lan_address import lan_address

EVERYWHERE = ("0.0.0.0", "::")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return f".{host}".endswith(".localhost")


def web_address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def own_addresses(settings: ServerSettings, port: int) -> list[str]:
    """Return the addresses of a server with these settings. The first works on this computer."""
    hosts = [{"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)]
    if is_loopback(hosts[0]):
        hosts.append("localhost")
    if settings.host in EVERYWHERE:
        hosts += ["127.0.0.1", lan_address()]
    return [*(web_address(host, port) for host in hosts), *filter(None, [settings.public_url])]


def root(request: Request) -> str:
    """Return the path prefix, such as ``/shiftlab``. It is empty if there is none."""
    return str(request.scope.get("root_path", ""))


def public_base(request: Request) -> str:
    """Return the server's absolute address, in a form that others can open."""
    settings: ServerSettings = request.app.state.settings
    if settings.public_url:
        return settings.public_url
    url = request.base_url
    host = url.hostname or ""
    if settings.host in EVERYWHERE and (is_loopback(host) or host in EVERYWHERE):
        return web_address(lan_address(), url.port or 80) + root(request)
    return f"{url.scheme}://{url.netloc}{root(request)}"


def is_private(settings: ServerSettings) -> bool:
    """Say whether the server is set up for this computer alone."""
    return is_loopback(settings.host) and not settings.public_url


def loopback_only(request: Request) -> bool:
    return is_private(request.app.state.settings)
