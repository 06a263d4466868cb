"""Draws a copy of a kept figure at an exact size. Its text keeps its size in points."""

from __future__ import annotations

import base64
import io
import sys
from typing import Any

from ..adapters import recent_figures
from ..channel import Frame

MAX_BYTES = 64 << 20
# In inches.
MARGIN = 0.03
_EXPORT_STYLE = {"pdf.fonttype": 42, "pdf.use14corefonts": False, "svg.fonttype": "none", "svg.image_inline": True}
_SPACING = ("left", "right", "bottom", "top", "wspace", "hspace")


def answer(request: Frame) -> Frame | None:
    revived = recent_figures.revive(request["number"])
    if revived is None:
        return None
    figure, style = revived
    matplotlib, width, height = sys.modules["matplotlib"], request["width"], request["height"]
    file = io.BytesIO()
    with matplotlib.rc_context():
        dict.update(matplotlib.rcParams, {**style, **_EXPORT_STYLE})
        drawn = _fit(figure, width, height, style)
        corner = (drawn.x0 + (drawn.width - width) / 2, drawn.y0 + (drawn.height - height) / 2)
        page = matplotlib.transforms.Bbox.from_bounds(*corner, width, height)
        figure.savefig(file, format=request["format"], dpi=request["dpi"], bbox_inches=page)
    if file.tell() > MAX_BYTES:
        raise ValueError("the file would be larger than 64 MiB.")
    is_cut = drawn.width > width + MARGIN or drawn.height > height + MARGIN
    notes = ["Some text does not fit, and is cut off. Choose a larger size, or smaller fonts."] if is_cut else []
    return {"base64": base64.b64encode(file.getvalue()).decode(), "notes": notes}


def _fit(figure: Any, width: float, height: float, style: dict[str, Any]) -> Any:
    """Sizes the figure so that all that it draws, a legend outside it too, fills the page. Returns those bounds."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas: Any = FigureCanvasAgg(figure)
    page, size = (width, height), [width, height]
    respace = _may_respace(figure, style)
    for _ in range(6):
        figure.set_size_inches(size)
        if respace:
            figure.tight_layout(pad=0.4)
        canvas.draw()
        drawn = figure.get_tightbbox(canvas.get_renderer())
        spare = [whole - 2 * MARGIN - used for whole, used in zip(page, drawn.size)]
        if all(abs(length) < MARGIN for length in spare):
            break
        # Axes of a fixed shape never fill both ways, and a long title never fits.
        size = [min(max(old + more, whole / 3), whole * 1.3) for old, more, whole in zip(size, spare, page)]
    return drawn


def _may_respace(figure: Any, style: dict[str, Any]) -> bool:
    """Whether its panels may move apart to make room for their labels: not if the user or an engine places them."""
    if figure.get_constrained_layout() or figure.legends or len(figure.axes) < 2:
        return False
    grids = [getattr(axes, "get_subplotspec", lambda: None)() for axes in figure.axes]
    if not all(
        grid and not grid.get_topmost_subplotspec().get_gridspec().locally_modified_subplot_params() for grid in grids
    ):
        return False
    was_tightened = type(getattr(figure, "_layout_engine", None)).__name__ == "PlaceHolderLayoutEngine"
    return was_tightened or all(getattr(figure.subplotpars, it) == style[f"figure.subplot.{it}"] for it in _SPACING)
