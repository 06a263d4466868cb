"""The `help` query: the documentation of a name, found without running the user's code."""

from __future__ import annotations

import inspect
import keyword
import re
import types
from contextlib import suppress
from typing import Any

from .. import imports
from ..channel import Frame
from . import introspect, lookup, signatures
from .context import Context

MAX_TEXT = 200_000
_REQUEST = re.compile(r"\s*(?:help\(\s*(?P<quote>['\"]?)(?P<called>.*?)(?P=quote)\s*\)|\?*(?P<marked>.*?)\?*)\s*")


def answer(request: Frame) -> Frame | None:
    code = request["code"]
    if request.get("cursor") is None:
        topic = _REQUEST.fullmatch(code.strip()[:1000])
        return _describe((topic["called"] or topic["marked"] or "").strip(), "??" in code) if topic else None
    context = Context(code, request["cursor"])
    candidates = context.callees()
    if not context.string and not context.in_comment:
        candidates.insert(0, context.before + re.split(r"\W", code[context.cursor :][:200])[0])
    return next(filter(None, (_describe(text) for text in candidates if re.search(r"\w\Z", text[-1:]))), None)


def _describe(text: str, with_source: bool = False) -> Frame | None:
    """Describes the expression that the text ends with."""
    written = re.split(r"[^\w.]", text[-200:])[-1].lstrip(".") or text[-200:]
    if keyword.iskeyword(written):
        return _describe_keyword(written)
    if written[:1].isdigit():
        return None
    name = written.rpartition(".")[2]
    value = lookup.trailing_value(text)
    if text.endswith(f".{name}") and (owner := lookup.trailing_value(text[: -len(name) - 1])) is not lookup.UNKNOWN:
        stored = lookup.static_attribute(owner, name)
        if value is lookup.UNKNOWN or type(stored) in (property, types.GetSetDescriptorType):
            value = stored
    if value is lookup.UNKNOWN:
        return None
    signature = signatures.label(name, value) if callable(value) else None
    return {"name": written, "signature": signature, "text": _text(value, with_source)[:MAX_TEXT]}


def _text(value: Any, with_source: bool) -> str:
    parts = [signatures.docstring(value)]
    if introspect.has_type(value, type):
        initializer = lookup.attribute(value, "__init__")
        if type(initializer) is types.FunctionType:
            parts.append(signatures.docstring(initializer))
    elif lookup.kind_of(value) == "variable":
        parts.insert(0, f"{introspect.type_name(value)}: {introspect.preview(value)}")
    function = value.__func__ if type(value) is types.MethodType else value
    if (with_source or not any(parts)) and type(function) in (types.FunctionType, type):
        with suppress(OSError, TypeError):
            return inspect.getsource(function)
    return "\n\n".join(filter(None, parts))


def _describe_keyword(word: str) -> Frame | None:
    """Reads the section of the language's reference, which some builds of Python leave out."""
    with imports.standard, suppress(ImportError, KeyError):
        from pydoc import Helper
        from pydoc_data.topics import topics

        entry: Any = Helper.keywords[word]
        while isinstance(entry, str):
            entry = Helper.keywords.get(entry) or Helper.topics[entry]
        return {"name": word, "signature": None, "text": topics[entry[0]]}
    return None
