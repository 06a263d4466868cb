"""Runs the scripts beside it in turns, so that each keeps its variables while another one runs."""

from __future__ import annotations

import pathlib
import subprocess
import sys

TURNS = ["SCRIPTS_IN_TURN"]
PAUSED = b"PAUSED_LINE"


def take_turn(script: str, running: dict[str, subprocess.Popen[bytes]]) -> None:
    is_new = script not in running
    if is_new:
        program = "Rscript" if script.endswith(".R") else sys.executable
        folder = pathlib.Path(__file__).resolve().parent
        running[script] = subprocess.Popen([program, script], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process = running[script]
    if process.stdin and not is_new:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for line in process.stdout or ():
        if line.rstrip().endswith(PAUSED):
            return
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
    if process.wait() != 0:
        sys.exit(f"{script} failed.")


def main() -> None:
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for script in TURNS:
            take_turn(script, running)
    finally:
        for process in running.values():
            process.kill()


if __name__ == "__main__":
    main()
