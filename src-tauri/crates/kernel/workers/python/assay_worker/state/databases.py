"""Saves the in-memory database that `duckdb.sql(...)` uses, which no variable holds."""

from __future__ import annotations

import os
from typing import Any

from .. import imports

_COPY = "assay_snapshot"
_SETTINGS = "SELECT name, value FROM duckdb_settings()"
_TEMPORARY_TABLES = "SELECT table_name FROM duckdb_tables() WHERE temporary"
_DATABASES = (
    "SELECT database_name, path, readonly FROM duckdb_databases() WHERE NOT internal AND database_name != 'memory'"
)


def read_duckdb(duckdb: Any) -> dict[str, Any]:
    """Copies the tables. Running their statements again would depend on files that may have changed."""
    with duckdb.connect() as fresh:
        defaults = dict(fresh.execute(_SETTINGS).fetchall())
    settings = {name: value for name, value in duckdb.sql(_SETTINGS).fetchall() if value != defaults.get(name, value)}
    attached = duckdb.sql(_DATABASES).fetchall()
    if names := [name for name, path, _ in attached if not path]:
        raise ValueError(f"it has another database in memory, {names[0]}")
    temporary = [name for (name,) in duckdb.sql(_TEMPORARY_TABLES).fetchall()]
    with _scratch_folder() as folder:
        path = os.path.join(folder, "copy.duckdb")
        duckdb.sql(f"ATTACH {_quote_text(path)} AS {_COPY}")
        try:
            duckdb.sql(f"COPY FROM DATABASE memory TO {_COPY}")
            duckdb.sql(f"CREATE SCHEMA {_COPY}.{_COPY}_temporary")
            for name in map(_quote_identifier, temporary):
                duckdb.sql(f"CREATE TABLE {_COPY}.{_COPY}_temporary.{name} AS FROM temp.{name}")
        finally:
            duckdb.sql(f"DETACH {_COPY}")
        with open(path, "rb") as file:
            return {"file": file.read(), "settings": settings, "attached": attached, "temporary": temporary}


def write_duckdb(duckdb: Any, saved: dict[str, Any]) -> None:
    with _scratch_folder() as folder:
        path = os.path.join(folder, "copy.duckdb")
        with open(path, "wb") as file:
            file.write(saved["file"])
        duckdb.sql(f"ATTACH {_quote_text(path)} AS {_COPY}")
        try:
            for name in map(_quote_identifier, saved["temporary"]):
                duckdb.sql(f"CREATE TEMP TABLE {name} AS FROM {_COPY}.{_COPY}_temporary.{name}")
            duckdb.sql(f"DROP SCHEMA {_COPY}.{_COPY}_temporary CASCADE")
            duckdb.sql(f"COPY FROM DATABASE {_COPY} TO memory")
        finally:
            duckdb.sql(f"DETACH {_COPY}")
    for name, path, is_read_only in saved["attached"]:
        duckdb.sql(f"ATTACH {_quote_text(path)} AS {_quote_identifier(name)}{' (READ_ONLY)' if is_read_only else ''}")
    for name, value in saved["settings"].items():
        duckdb.sql(f"SET {_quote_identifier(name)} = {_quote_text(value)}")


def _scratch_folder() -> Any:
    with imports.standard:
        import tempfile
    return tempfile.TemporaryDirectory()


def _quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
