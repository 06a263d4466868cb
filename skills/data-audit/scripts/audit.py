"""Finds the usual faults of a table. It changes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pandas as pd

_MISSING_WORDS = ("na", "n/a", "#n/a", "nan", "null", "none", "nd", "n.d.", "missing", "unknown", "-", "--", ".", "?")
_MISSING_NUMBERS = (-99999, -9999, -999.9, -999, -99.9, -99, -9, -1, 99, 999, 999.9, 9999, 99999)


def audit_table(table: pd.DataFrame, key: Sequence[str] | str = ()) -> pd.DataFrame:
    """One row for each finding: the column, the problem, how many rows have it, and examples."""
    key = [key] if isinstance(key, str) else list(key)
    table = table.reset_index(drop=True)
    copies = table.duplicated()
    found = [("", "duplicate rows", table.index.to_series()[copies].map("index {}".format))]
    if key:
        keys = table.loc[~copies, key]
        repeated = keys[keys.duplicated(keep=False)].to_numpy()
        found.append((", ".join(key), "repeated key", pd.Series([" ".join(map(str, row)) for row in repeated])))
    for name, column in table.items():
        found += [(str(name), problem, cells) for problem, cells in _column_faults(column)]
    rows = [(name, what, len(cells), cells.unique()[:5].tolist()) for name, what, cells in found if len(cells)]
    return pd.DataFrame(rows, columns=["column", "problem", "rows", "examples"])


def _column_faults(column: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    typed = column.astype("string").fillna("")
    text = typed.str.strip()
    yield "empty", text[text == ""]
    coded = text.str.lower().isin(_MISSING_WORDS)
    yield "possible missing code", text[coded]
    text = text[(text != "") & ~coded]
    if len(text) > 1 and text.nunique() == 1:
        yield "constant", text
    yield "day and month in unknown order", text[text.str.fullmatch(r"(0?[1-9]|1[0-2])[/.](0?[1-9]|1[0-2])[/.]\d{2,4}")]

    censored = text.str.match(r"[<>≤≥]=?\s*(-?\d|LO[DQ])", case=False)
    commas = text.str.fullmatch(r"-?\d[\d.]*,[\d,.]*\d")
    numbers = pd.to_numeric(text.astype(object), errors="coerce").astype(float)
    numeric = numbers.notna() | censored | commas
    if numeric.sum() > len(text) / 2:
        yield "censored", text[censored]
        yield "comma in a number", text[commas]
        yield "text among numbers", text[~numeric]
        yield "leading zeros", text[text.str.fullmatch(r"0\d+")]
        yield from _number_faults(numbers.dropna())
    else:
        labels = typed[text.index]
        spellings = labels.groupby(text.str.casefold().str.replace(r"[\s_]+", " ", regex=True)).transform("nunique")
        yield "labels that differ in case or spacing", labels[spellings > 1]


def _number_faults(numbers: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    suspect = numbers.isin(_MISSING_NUMBERS)
    rest = numbers[~suspect]
    # Within the range of the other values, 99 is just a number.
    coded = suspect & ~numbers.between(rest.min(), rest.max())
    yield "possible missing code", numbers[coded]
    numbers = numbers[~coded]
    low, high = numbers.quantile([0.25, 0.75])
    if high > low:
        yield "extreme value", numbers[~numbers.between(low - 3 * (high - low), high + 3 * (high - low))]
