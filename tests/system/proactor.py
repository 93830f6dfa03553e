"""Run the ``shiftlab`` command on the event loop that Windows uses.

The loop is CPython's own. Only the completion port beneath it is imitated, with `select`.
"""

import asyncio
import select
from asyncio.proactor_events import BaseProactorEventLoop


class CompletionPort:
    def __init__(self):
        self.pending = []

    def set_loop(self, loop):
        self.loop = loop

    def _when_readable(self, sock, operation):
        future = self.loop.create_future()
        self.pending.append((sock, operation, future))
        return future

    def accept(self, listener):
        def finish():
            connection, _ = listener.accept()
            # As on Windows, this fails if the visitor has reset the connection.
            return connection, connection.getpeername()

        return self._when_readable(listener, finish)

    def recv(self, sock, size):
        return self._when_readable(sock, lambda: sock.recv(size))

    def recv_into(self, sock, buffer):
        return self._when_readable(sock, lambda: sock.recv_into(buffer))

    def send(self, sock, data):
        sock.sendall(data)
        future = self.loop.create_future()
        future.set_result(len(data))
        return future

    def select(self, timeout):
        self.pending = [entry for entry in self.pending if not entry[2].done()]
        readable, _, _ = select.select([entry[0] for entry in self.pending], [], [], timeout)
        for sock, operation, future in self.pending:
            if sock in readable:
                try:
                    future.set_result(operation())
                except OSError as error:
                    future.set_exception(error)
        return []

    def close(self):
        pass


def new_event_loop():
    loop = BaseProactorEventLoop(CompletionPort())
    loop.call_soon(loop._loop_self_reading)
    return loop


if __name__ == "__main__":
    from shiftlab.cli import main

    asyncio.events.new_event_loop = new_event_loop
    main()
