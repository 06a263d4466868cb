"""Shows matplotlib's figures: each once, and closed by the cell's end."""

from __future__ import annotations

import io
import sys
import weakref
from typing import Any

from .. import cell, display, imports

MAX_PIXELS = 4096
# `%config InlineBackend.figure_format` sets this.
vector = False
_shown: weakref.WeakSet[Any] = weakref.WeakSet()


def render(figure: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Twice as dense as its size on the page, for sharp screens."""
    if _is_blank(figure):
        return {}, {}
    # Even a figure that fails to draw has had its turn.
    _shown.add(figure)
    dpi = min(max(figure.dpi, 200), MAX_PIXELS / max(figure.get_size_inches()))
    file = io.BytesIO()
    try:
        figure.savefig(file, format="svg" if vector else "png", dpi=dpi, bbox_inches="tight")
    finally:
        figure.stale = False
    image = file.getvalue()
    with imports.standard:
        from .recent_figures import keep
    number = keep(figure)
    ours = {"assay": {"figure": number}} if number else {}
    if vector:
        return {"image/svg+xml": image}, ours
    width, height = (round(int.from_bytes(image[at : at + 4], "big") * 100 / dpi) for at in (16, 20))
    return {"image/png": image}, {"image/png": {"width": width, "height": height}, **ours}


def show_open() -> None:
    """Shows the open figures that are new or have changed, and closes them all."""
    registry = sys.modules["matplotlib._pylab_helpers"].Gcf
    try:
        for _, manager in sorted(registry.figs.items()):
            figure = manager.canvas.figure
            if not _is_blank(figure) and (figure.stale or figure not in _shown):
                display.display(figure)
    finally:
        if registry.figs:
            registry.destroy_all()


def _is_blank(figure: Any) -> bool:
    """Every figure has one child, its background."""
    return len(figure.get_children()) <= 1


def follow_cells() -> None:
    if show_open not in cell.after:
        cell.after.append(show_open)
        cell.before.append(_shown.clear)
