"""Real proxies and a TLS site on loopback, for testing outgoing HTTP.

A proxy relays every request to one port on loopback, whichever host it is asked for. So a test can
use `HOST`, a name that is not loopback and that nobody has to look up.
"""

import os
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer

import trustme

HOST = "campus.test"


def set_proxies(monkeypatch, **variables):
    """Makes `variables` the only proxy settings in the environment."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


class Relay(StreamRequestHandler):
    rbufsize = 0

    def relay(self, already_read=b""):
        with socket.create_connection(("127.0.0.1", self.server.target)) as target:
            target.sendall(already_read)
            other_side = {target: self.connection, self.connection: target}
            with suppress(ConnectionError):
                while True:
                    ready = select.select(other_side, [], [])[0][0]
                    if not (data := ready.recv(65536)):
                        return
                    other_side[ready].sendall(data)


class Socks5(Relay):
    def handle(self):
        self.connection.recv(257)
        self.wfile.write(b"\x05\x00")
        self.server.asked.append(self.connection.recv(262)[5:-2].decode())
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self.relay()


class HttpProxy(Relay):
    def handle(self):
        head = self.connection.recv(65536)
        if not head[:1].isalpha():
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            return
        method, address, _ = head.split(b" ", 2)
        self.server.asked.append(address.decode())
        if method == b"CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.relay()
        else:
            self.relay(head.replace(address, b"/" + address.split(b"/", 3)[3], 1))


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello")


@contextmanager
def listening(handler, scheme="http", context=None):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.daemon_threads = True
        server.port = server.server_address[1]
        server.url = f"{scheme}://127.0.0.1:{server.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def proxy(scheme, target):
    """A "socks5" or "http" proxy at `.url`. What it was asked for is listed in `.asked`."""
    with listening({"socks5": Socks5, "http": HttpProxy}[scheme], scheme) as server:
        server.target, server.asked = target, []
        yield server


@contextmanager
def campus_certificate(folder):
    """An HTTPS site at `.port`, certified by an unknown authority whose file is `.authority`."""
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(HOST, "127.0.0.1").configure_cert(context)
    with listening(Hello, "https", context) as server:
        server.authority = str(folder / "authority.pem")
        authority.cert_pem.write_to_path(server.authority)
        yield server
