"""Assay's Python worker. Modules that `loop` imports at its top run at every start: they import next to nothing."""

WORKER_VERSION = "1"
HOST_VERSION = "1"
