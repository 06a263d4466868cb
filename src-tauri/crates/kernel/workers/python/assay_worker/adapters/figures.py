"""Shows each matplotlib figure once, and closes it by the end of the cell."""

from __future__ import annotations

import io
import sys
import weakref
from typing import Any

from .. import cell, display, imports

MAX_PIXELS = 4096
# Whether figures are SVG rather than PNG. `%config InlineBackend.figure_format` sets this.
vector = False
_shown: weakref.WeakSet[Any] = weakref.WeakSet()


def render(figure: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Renders a figure at twice the density of its displayed size, for high-resolution screens."""
    if _is_blank(figure):
        return {}, {}
    # A figure that fails to draw also counts as shown, so that it is not tried again.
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
    assay_metadata = {"assay": {"figure": number}} if number else {}
    if vector:
        return {"image/svg+xml": image}, assay_metadata
    width, height = (round(int.from_bytes(image[at : at + 4], "big") * 100 / dpi) for at in (16, 20))
    return {"image/png": image}, {"image/png": {"width": width, "height": height}, **assay_metadata}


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
    """Whether the figure has nothing but its background, which is always its first child."""
    return len(figure.get_children()) <= 1


def follow_cells() -> None:
    if show_open not in cell.after:
        cell.after.append(show_open)
        cell.before.append(_shown.clear)
