"""Which host names the server answers to.

Any web site can point its own name at this machine, and its pages can then read the server as if
it were their own (DNS rebinding). Such a request still carries the site's name in its Host header.
"""

import re
import socket
from fnmatch import fnmatchcase
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from ...settings import ServerSettings
from .addresses import is_loopback, is_private


def host_name(header: str) -> str:
    """Return the name or address in a Host header, without its port, brackets or final dot."""
    return re.sub(r":\d*$", "", header.lower()).strip("[]").removesuffix(".")


def answers_to(settings: ServerSettings, name: str) -> bool:
    if is_loopback(name) or any(fnmatchcase(name, pattern) for pattern in settings.allowed_host):
        return True
    if is_private(settings):
        return False
    public = (urlsplit(settings.public_url or "").hostname or settings.host).removesuffix(".")
    return _is_address(name) or name in (settings.host, public) or _is_this_machine(name)


def _is_address(name: str) -> bool:
    """No site can rebind an address, and a router or a container may put any in front of us."""
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_this_machine(name: str) -> bool:
    own = socket.gethostname().lower()
    short = own.partition(".")[0]
    # Finding the full name can take seconds, so it waits until a request seems to use it.
    return name in (own, short, f"{short}.local") or (
        name.startswith(f"{short}.") and name == _full_name(own)
    )


@cache
def _full_name(own: str) -> str:
    return socket.getfqdn(own).lower()
