"""The command: runs the chosen groups, and prints their figures as Markdown."""

from __future__ import annotations

import argparse
import os
import sys

from bench import report
from bench.measures import GROUPS, HEADLESS, USUAL
from bench.product import Product, serving
from bench.sampling import Row


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Exits with 1 if a target is missed.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(GROUPS)} (default: all but the huge ones)"
    )
    names = parser.parse_args().names or list(USUAL)
    if unknown := [name for name in names if name not in GROUPS]:
        parser.error(f"there is no group {unknown[0]!r}; choose from {', '.join(GROUPS)}")
    if sys.platform != "linux" and (windowed := [name for name in names if name not in HEADLESS]):
        parser.error(f"{windowed[0]!r} drives the window, which is possible only on Linux")

    # Users do not set these. One has every start compile its modules again, and the other slows bare Python's output.
    for variable in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(variable, None)

    print(report.machine(), report.HEADER, sep="\n\n", flush=True)
    rows: list[Row] = []
    sandboxes: set[str] = set()
    for name in names:
        with serving() as app:
            product = Product(app, sandboxes)
            for row in GROUPS[name](product):
                print(report.line(row), flush=True)
                rows.append(row)
    print(f"\nSandbox: {', '.join(sorted(sandboxes)) or 'not noted'}. {report.verdict(rows)}")
    if "none" in sandboxes:
        print("The targets are set for kernels in a sandbox, and these ran without one.")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
