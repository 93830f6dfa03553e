"""Which host names a server that listens on loopback answers to.

Any web site can point its own name at 127.0.0.1, and its pages can then read a local server as if
it were their own (DNS rebinding). Such a request still carries the site's name in its Host header.
"""

import re
from fnmatch import fnmatchcase

from ..settings import ServerSettings
from .addresses import is_loopback, is_private


def host_name(header: str) -> str:
    """Return the name or address in a Host header, without its port, brackets or final dot."""
    return re.sub(r":\d*$", "", header.lower()).strip("[]").removesuffix(".")


def answers_to(settings: ServerSettings, name: str) -> bool:
    return (
        not is_private(settings)
        or is_loopback(name)
        or any(fnmatchcase(name, pattern) for pattern in settings.allowed_host)
    )
