"""Reads Crossref searches, merges duplicates and pools effects. Fetching is left to `web_fetch`."""

from __future__ import annotations

import html
import json
import re
import urllib.parse
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from numpy.typing import ArrayLike


def crossref_url(query: str, rows: int = 10, base: str = "https://api.crossref.org") -> str:
    fields = "DOI,title,author,issued,container-title,type"
    return f"{base}/works?" + urllib.parse.urlencode({"query.bibliographic": query, "rows": rows, "select": fields})


def crossref_works(reply: str) -> list[dict[str, Any]]:
    """The works in the text of a reply to `crossref_url`."""
    try:
        items = json.JSONDecoder().raw_decode(reply, reply.index("{"))[0]["message"]["items"]
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"Not a whole Crossref search. If it was cut, ask for fewer rows: {reply[:200]!r}") from error
    works = []
    for item in items:
        author = (item.get("author") or [{}])[0]
        title = re.sub(r"</?[A-Za-z][^<>]*>", "", " ".join(item.get("title") or []))
        works.append(
            {
                "doi": item["DOI"],
                "title": " ".join(html.unescape(title).split()),
                "first_author": author.get("family") or author.get("name"),
                "year": (item.get("issued", {}).get("date-parts", [[]])[0] or [None])[0],
                "venue": html.unescape((item.get("container-title") or [""])[0]),
                "type": item.get("type"),
            }
        )
    return works


def unique_works(works: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One row for each DOI. Works that only share a title are kept, and marked in `same_title`."""
    unique: dict[object, dict[str, Any]] = {}
    for index, work in enumerate(works):
        doi = re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", (work.get("doi") or "").strip().lower())
        unique.setdefault(doi or index, {**work, "doi": doi})
    titles = [re.sub(r"\W+", "", (work.get("title") or "").casefold()) for work in unique.values()]
    table = pd.DataFrame(list(unique.values())).convert_dtypes()
    return table.assign(same_title=[bool(title) and titles.count(title) > 1 for title in titles])


def pool_effects(effects: ArrayLike, standard_errors: ArrayLike) -> dict[str, float]:
    """Random effects by DerSimonian and Laird, with a Hartung-Knapp 95% interval that never narrows the error."""
    y, se = np.asarray(effects, dtype=float), np.asarray(standard_errors, dtype=float)
    if y.size < 2 or y.shape != se.shape or not np.isfinite(y + se).all() or (se <= 0).any():
        raise ValueError("Give at least 2 effects, each with a positive standard error.")
    fixed, df = se**-2, y.size - 1
    q = np.sum(fixed * (y - np.average(y, weights=fixed)) ** 2)
    tau2 = max(0.0, (q - df) / (fixed.sum() - np.sum(fixed**2) / fixed.sum()))
    weights = 1 / (se**2 + tau2)
    pooled = np.average(y, weights=weights)
    inflation = max(1.0, np.sum(weights * (y - pooled) ** 2) / df)
    reach = scipy.stats.t.ppf(0.975, df) * np.sqrt(inflation / weights.sum())
    return {
        "studies": y.size,
        "effect": float(pooled),
        "low": float(pooled - reach),
        "high": float(pooled + reach),
        "tau2": float(tau2),
        "i2": float((q - df) / q) if q > df else 0.0,
    }
