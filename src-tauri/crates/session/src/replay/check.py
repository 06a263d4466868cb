"""Runs an exported script as a person would, from a cell of a replay's kernel."""

import json
import os
import subprocess
import sys

prepended: dict[str, str] = json.loads("PREPENDED")
environment = {name: value for name, value in os.environ.items() if name not in ("MPLBACKEND", "PYTHONHASHSEED")}
for name, folder in prepended.items():
    environment[name] = os.pathsep.join(filter(None, [folder, environment.get(name)]))
quiet = subprocess.DEVNULL
done = subprocess.run(
    [sys.executable, "reproduce.py"], env=environment, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE
)
if done.returncode:
    raise RuntimeError(done.stderr.decode(errors="replace").strip()[-1000:])
