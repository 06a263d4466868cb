"""Draws a copy of a kept figure at an exact size. Its text keeps its size in points."""

from __future__ import annotations

import base64
import io
import sys
from typing import Any

from ..adapters import recent_figures
from ..channel import Frame

MAX_BYTES = 64 << 20
# The margin around the figure, in inches.
MARGIN = 0.03
_EXPORT_STYLE = {"pdf.fonttype": 42, "pdf.use14corefonts": False, "svg.fonttype": "none", "svg.image_inline": True}
_SPACING = ("left", "right", "bottom", "top", "wspace", "hspace")


def answer(request: Frame) -> Frame | None:
    copy = recent_figures.load_copy(request["number"])
    if copy is None:
        return None
    figure, style = copy
    matplotlib = sys.modules["matplotlib"]
    width, height = request["width"], request["height"]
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
    """Resizes the figure so that its contents, even a legend outside it, fill the page. Returns their bounds."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas: Any = FigureCanvasAgg(figure)
    page = (width, height)
    size = [width, height]
    may_adjust_spacing = _may_adjust_spacing(figure, style)
    for _ in range(6):
        figure.set_size_inches(size)
        if may_adjust_spacing:
            figure.tight_layout(pad=0.4)
        canvas.draw()
        drawn = figure.get_tightbbox(canvas.get_renderer())
        spare = [whole - 2 * MARGIN - used for whole, used in zip(page, drawn.size)]
        if all(abs(length) < MARGIN for length in spare):
            break
        # Limit the size: axes with a fixed aspect never fill both directions, and a long title never fits.
        size = [min(max(old + more, whole / 3), whole * 1.3) for old, more, whole in zip(size, spare, page)]
    return drawn


def _may_adjust_spacing(figure: Any, style: dict[str, Any]) -> bool:
    """Whether panels may move to make room for labels. They may not if the user or a layout engine placed them."""
    if figure.get_constrained_layout() or figure.legends or len(figure.axes) < 2:
        return False
    grids = [getattr(axes, "get_subplotspec", lambda: None)() for axes in figure.axes]
    if not all(
        grid and not grid.get_topmost_subplotspec().get_gridspec().locally_modified_subplot_params() for grid in grids
    ):
        return False
    was_tightened = type(getattr(figure, "_layout_engine", None)).__name__ == "PlaceHolderLayoutEngine"
    return was_tightened or all(getattr(figure.subplotpars, it) == style[f"figure.subplot.{it}"] for it in _SPACING)
