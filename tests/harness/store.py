"""Looks at a data folder's store from outside."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from harness.client import until


def query(database: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(sql).fetchall()


def assert_sound(home: Path) -> None:
    database = home / "store/assay.db"
    assert query(database, "PRAGMA integrity_check") == [("ok",)]
    assert query(database, "PRAGMA foreign_key_check") == []


def backups(home: Path) -> list[Path]:
    return sorted((home / "store/backups").glob("*.db"))


def first_backup(home: Path) -> Path:
    """A running app makes one a few seconds after it starts."""
    return until(lambda: backups(home), "the daily backup")[0]


def contents(folder: Path) -> dict[str, bytes]:
    return {os.path.relpath(path, folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
