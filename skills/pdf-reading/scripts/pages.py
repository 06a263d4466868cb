"""The text of a PDF by page, and a search that survives line breaks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping

import pypdf


def read_pdf(path: str, pages: Iterable[int] | None = None, layout: bool = False, password: str = "") -> dict[int, str]:
    """Text by page number, from 1. With `layout`, spaces keep the text where it stands on the page."""
    reader = pypdf.PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(password):
        raise ValueError(f"{path} needs a password. Ask the user for it, or for an unlocked copy.")
    every = range(1, len(reader.pages) + 1)
    texts = {}
    for number in every if pages is None else pages:
        if number not in every:
            raise ValueError(f"{path} has pages 1 to {len(every)}, and no page {number}.")
        page = reader.pages[number - 1]
        text = page.extract_text(extraction_mode="layout" if layout else "plain") if "/Contents" in page else ""
        # Only ligatures are expanded: normalising everything would turn 10⁵ into 105.
        texts[number] = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return texts


def pages_without_text(pages: Mapping[int, str]) -> list[int]:
    """Pages with little more than a page number: scans, figures or blanks."""
    return [number for number, text in pages.items() if len("".join(text.split())) < 20]


def search_pdf(pages: Mapping[int, str], pattern: str, context: int = 150) -> list[tuple[int, str]]:
    """The page and passage of each match of a regular expression, in any case. Matches do not span pages."""
    passages = []
    for number, text in pages.items():
        # A hyphen at the end of a line may or may not belong to the word, so the second reading keeps it.
        for hyphen in ("", "-"):
            flat = " ".join(re.sub(r"(?<=[^\W\d])[-\xad] *\n\s*(?=[a-z])", hyphen, text).split())
            if matches := list(re.finditer(pattern, flat, re.IGNORECASE)):
                passages += [(number, flat[max(0, m.start() - context) : m.end() + context]) for m in matches]
                break
    return passages
