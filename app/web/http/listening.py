"""Opening the server's port, and accepting connections on it."""

import asyncio
import errno
import logging
import os
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

from ...errors import ShiftlabError

BACKLOG = 2048
OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)

ProtocolFactory = Callable[[], asyncio.Protocol]

log = logging.getLogger(__name__)


def allow_many_connections() -> None:
    """Raise the limit on open files, since macOS's default of 256 is too low for a class."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(10_240, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


@contextmanager
def listening(host: str, port: int) -> Iterator[list[socket.socket]]:
    """Yield the listening sockets, which share one port. The host ``::`` means IPv4 and IPv6.

    Each family has its own socket. On a dual-stack socket a proxy at 127.0.0.1 would appear as
    ``::ffff:127.0.0.1``, which is not the address that is trusted to name the visitor.
    """
    with ExitStack() as stack:
        listeners = []
        for address in ["0.0.0.0", "::"] if host == "::" else [host]:
            listeners.append(stack.enter_context(_listen(address, port)))
            port = listeners[0].getsockname()[1]
        yield listeners


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ShiftlabError(
                f"Port {port} is in use. Stop what is using it, or choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ShiftlabError(f"Cannot listen on {host}, port {port}: {reason}.") from None


async def accept_connections(listener: socket.socket, new_protocol: ProtocolFactory) -> NoReturn:
    """Give each connection to a new protocol, until this task is cancelled.

    On Windows, asyncio's own server closes its socket for good after any failed accept (CPython
    issue 93821), and one phone that resets its connection early is enough to cause that. The
    selector event loop does not, but on Windows it can hold only 512 sockets.
    """
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    connecting: set[asyncio.Task[None]] = set()
    while True:
        try:
            connection, _address = await loop.sock_accept(listener)
        except OSError as error:
            if exhausted := error.errno in OUT_OF_RESOURCES:
                log.warning("New connections have to wait: %s.", error.strerror)
            # The pause keeps an error that does not go away from occupying the server.
            await asyncio.sleep(1 if exhausted else 0.005)
        else:
            task = asyncio.create_task(_connect(connection, new_protocol))
            connecting.add(task)
            task.add_done_callback(connecting.discard)


async def _connect(connection: socket.socket, new_protocol: ProtocolFactory) -> None:
    try:
        # Without this option, an answer that is written in two parts lags by 40 ms.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        await asyncio.get_running_loop().connect_accepted_socket(new_protocol, connection)
    except OSError:  # The visitor has already gone.
        connection.close()
