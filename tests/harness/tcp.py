"""A plain TCP server on loopback."""

import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase


@contextmanager
def serving(talk: Callable[[BufferedIOBase, BufferedIOBase], object]) -> Iterator[int]:
    """A TCP server on which `talk` gets each connection's streams. Yields its port."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            talk(self.rfile, self.wfile)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
