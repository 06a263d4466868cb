"""Asks an object for each of its representations."""

from __future__ import annotations

import sys

from . import pretty
from .jsonable import is_instance_of, mime_data, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from .display import Bundle

METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/pdf": "_repr_pdf_",
    "application/json": "_repr_json_",
    "application/javascript": "_repr_javascript_",
}
# The formatters that libraries registered through the shell, by MIME type and then by class or (module, name).
printers: dict[str, dict[object, Callable[..., Any]]] = {}


def bundle(value: object, include: Collection[str] | None, exclude: Collection[str] | None) -> tuple[Bundle, Bundle]:
    """Returns the data and metadata by MIME type.

    A rich format that fails is reported and left out. A failing `repr` is the cell's error.
    """
    data: Bundle = {}
    metadata: Bundle = {}

    def wanted(mime: str) -> bool:
        return mime not in data and (not include or mime in include) and mime not in (exclude or ())

    def add(rendered: Any, mime: str | None = None) -> None:
        content, details = rendered if isinstance(rendered, tuple) and len(rendered) == 2 else (rendered, None)
        if content is not None:
            data.update(mime_data({mime: content} if mime else content))
            metadata.update(plain({mime: details} if mime else details) if details else {})

    if is_instance_of(value, "matplotlib.figure", "Figure"):
        from .adapters import figures

        add(figures.render(value))
    elif show := _method(value, "_ipython_display_"):
        show()
        return {}, {}
    if get_bundle := _method(value, "_repr_mimebundle_"):
        _report_failure_of(value, "_repr_mimebundle_", lambda: add(get_bundle(include=include, exclude=exclude)))
    for mime in filter(wanted, {**METHODS, **printers}):
        # Pillow offers both PNG and JPEG, and the second would only double the notebook's size.
        if mime != "text/plain" and not (mime == "image/jpeg" and "image/png" in data):
            _report_failure_of(value, METHODS.get(mime, mime), lambda: add(_render(value, mime), mime))  # noqa: B023
    if wanted("text/plain"):
        data["text/plain"] = pretty.text(value, _printer(value, "text/plain") or _own_printer(value))
    return {m: v for m, v in data.items() if (not include or m in include) and m not in (exclude or ())}, metadata


def _render(value: object, mime: str) -> Any:
    if printer := _printer(value, mime):
        return printer(value)
    method = _method(value, METHODS[mime]) if mime in METHODS else None
    return method() if method else None


def _printer(value: object, mime: str) -> Callable[..., Any] | None:
    if known := printers.get(mime):
        for kind in type(value).__mro__:
            if printer := known.get(kind) or known.get((kind.__module__, kind.__name__)):
                return printer
    return None


def _own_printer(value: object) -> Callable[..., Any] | None:
    method = _method(value, "_repr_pretty_")
    return (lambda _, page, cycle: method(page, cycle)) if method else None


def _method(value: object, name: str) -> Callable[..., Any] | None:
    """Returns the display method, if any. Classes are skipped, as are mocks and proxies that claim every attribute."""
    try:
        if isinstance(value, type):
            return None
        if not hasattr(type(value), name) and hasattr(value, "_ipython_canary_method_should_not_exist_"):
            return None
        method = getattr(value, name, None)
    except Exception:
        return None
    return method if callable(method) else None


def _report_failure_of(value: object, method: str, step: Callable[[], None]) -> None:
    try:
        step()
    except NotImplementedError:
        pass
    except Exception as error:
        print(f"{type(value).__name__}.{method} failed: {type(error).__name__}: {error}", file=sys.stderr)
