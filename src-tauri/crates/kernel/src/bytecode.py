"""Compiles the worker. Each file is checked before it gets its name, since on a full disk Python cuts it short."""

import importlib.util
import marshal
import os
import pathlib
import py_compile

HEADER_BYTES = 16

for source in pathlib.Path("python/assay_worker").rglob("*.py"):
    target = importlib.util.cache_from_source(str(source))
    draft = pathlib.Path(f"{target}.{os.urandom(8).hex()}")
    try:
        py_compile.compile(str(source), cfile=str(draft), doraise=True)
        marshal.loads(draft.read_bytes()[HEADER_BYTES:])
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
