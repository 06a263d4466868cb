"""Starts the worker. Python never caches this file as bytecode, so all the real work is in the package."""

import sys

if getattr(sys.flags, "safe_path", False) or sys.flags.isolated:
    sys.path.insert(0, __file__[: -len("/main.py")])

from assay_worker.loop import serve

serve()
