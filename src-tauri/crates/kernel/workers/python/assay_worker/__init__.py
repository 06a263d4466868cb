"""Assay's Python worker.

Every start runs the modules that `loop` imports at its top, so those import as little as possible.
"""

WORKER_VERSION = "1"
HOST_VERSION = "1"
