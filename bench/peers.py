"""Jupyter's kernels and the bare interpreters, on the same Python and R as Assay's kernels."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from harness.client import PATIENCE_S

RSCRIPT = os.environ.get("ASSAY_RSCRIPT", "Rscript")

JUPYTER = {
    "python": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
    "r": [RSCRIPT, "-e", "IRkernel::main()", "{connection_file}"],
}
# The least that a kernel could be: it runs each line that it is sent, and answers with an empty one.
PYTHON_LOOP = "import sys\nfor line in sys.stdin: exec(line); print(flush=True)"
R_LOOP = "f <- file('stdin', 'r'); while (length(s <- readLines(f, 1))) { eval(str2lang(s)); writeLines('') }"
BARE = {
    "python": [sys.executable, "-c", PYTHON_LOOP],
    "r": [RSCRIPT, "-e", R_LOOP],
}


@dataclass(frozen=True)
class Peer:
    pid: int
    run: Callable[[str], None]


@contextmanager
def jupyter(language: str) -> Iterator[Peer]:
    # A kernel spec of our own, since an installed one may name another interpreter.
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "peer", "kernel.json")
        spec.parent.mkdir()
        spec.write_text(json.dumps({"argv": JUPYTER[language], "display_name": language, "language": language}))
        manager = KernelManager(kernel_name="peer", kernel_spec_manager=KernelSpecManager(kernel_dirs=[folder]))
        manager.start_kernel(cwd=folder, stderr=subprocess.DEVNULL, env={**os.environ, "IPYTHONDIR": folder})
        client = manager.client()

        def run(code: str) -> None:
            reply = client.execute_interactive(code, output_hook=lambda _: None, timeout=PATIENCE_S)
            assert reply["content"]["status"] == "ok", reply["content"]

        try:
            client.start_channels()
            client.wait_for_ready(timeout=PATIENCE_S)
            yield Peer(manager.provisioner.pid, run)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


@contextmanager
def bare(language: str) -> Iterator[Peer]:
    with subprocess.Popen(BARE[language], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def run(code: str) -> None:
            assert process.stdin and process.stdout
            process.stdin.write(code.encode() + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline()
            assert answer, f"bare {language} ended"

        yield Peer(process.pid, run)
