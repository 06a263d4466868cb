"""JupyterLab's server, with settings of its own, as a peer for the window."""

from __future__ import annotations

import http.client
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from harness.client import PATIENCE_S, end

# It would otherwise look for news and for extensions on the web.
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def answers(port: int) -> bool:
    with suppress(ConnectionError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)) as link:
        link.request("GET", "/api")
        return link.getresponse().status == 200
    return False


@contextmanager
def jupyterlab(folder: Path, settings: Path) -> Iterator[str]:
    """Serves a folder. As soon as the server answers, it gives the address to open."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--ServerApp.port_retries=0", *OFFLINE]
    own = {f"JUPYTER_{kind}_DIR": str(settings) for kind in ("CONFIG", "DATA", "RUNTIME")}
    own |= {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(settings)}
    with subprocess.Popen(command, cwd=folder, env=os.environ | own, stderr=subprocess.DEVNULL) as server:
        try:
            while not answers(port):
                assert server.poll() is None, "JupyterLab ended. Install bench/requirements.txt."
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}/lab?token={token}"
        finally:
            kernels = psutil.Process(server.pid).children(recursive=True) if server.poll() is None else []
            server.kill()
            end(kernels)
