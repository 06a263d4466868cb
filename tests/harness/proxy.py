"""A reverse proxy on loopback, which stands in for JupyterHub or an ssh tunnel, and whose connections can be broken."""

from __future__ import annotations

import re
import socket
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread


class Proxy:
    """Passes what is asked for under `prefix` on to `port`. With `strips`, the prefix is taken off the path."""

    def __init__(self, port: int, prefix: str = "/", strips: bool = False) -> None:
        self.target, self.prefix, self.strips = port, prefix, strips
        self.requests: list[str] = []  # The request line and the headers of each.
        self.strays: list[str] = []  # The paths outside the prefix that were asked for.
        self.is_down = False
        self.drops_requests = False
        self.drops_replies = False
        self._open: set[socket.socket] = set()
        relay = self._relay

        class Handler(StreamRequestHandler):
            rbufsize = 0

            def handle(self) -> None:
                head = b"".join(iter(lambda: self.rfile.readline().replace(b"\r\n", b"\n").lstrip(b"\n"), b""))
                with suppress(OSError):
                    relay(self.connection, head.decode("latin-1"))

        self._server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        self.port: int = self._server.server_address[1]
        Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def cut(self) -> None:
        """Ends every connection, and takes no new one until `restore`."""
        self.is_down = True
        for one in list(self._open):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def restore(self) -> None:
        self.is_down = self.drops_requests = self.drops_replies = False

    def close(self) -> None:
        self.cut()
        self._server.shutdown()
        self._server.server_close()

    def _relay(self, client: socket.socket, head: str) -> None:
        if self.is_down or not head:
            return
        self.requests.append(head)
        path = head.split(" ")[1]
        if not path.startswith(self.prefix.rstrip("/")):
            self.strays.append(path)
            client.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            return
        if self.strips:
            head = head.replace(self.prefix, "/", 1)
        if not re.search(r"(?im)^upgrade:", head):
            # One request for each connection, so that only its start needs rewriting.
            head = re.sub(r"(?im)^connection:.*\n", "", head) + "Connection: close\n"
        with socket.create_connection(("127.0.0.1", self.target)) as server:
            self._open |= {client, server}
            server.sendall((head + "\n").replace("\n", "\r\n").encode("latin-1"))
            Thread(target=self._copy, args=[client, server, "drops_requests"], daemon=True).start()
            self._copy(server, client, "drops_replies")
            self._open -= {client, server}

    def _copy(self, source: socket.socket, target: socket.socket, switch: str) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not getattr(self, switch):
                    target.sendall(data)
            target.shutdown(socket.SHUT_WR)
