"""The groups of measures, by the names that the command takes. Each gets an app of its own."""

from collections.abc import Callable, Iterator

from bench.measures import cells, flood, growth, memory, sleep, tables
from bench.product import Product
from bench.sampling import Row

GROUPS: dict[str, Callable[[Product], Iterator[Row]]] = {
    "python": cells.python,
    "r": cells.r,
    "memory": memory.idle,
    "growth": growth.many_cells,
    "files": growth.many_files,
    "flood": flood.flushed_lines,
    "tables": tables.first_page,
    "sleep": sleep.large_variables,
}
