"""A table and a plot that need no packages. Assay shows matplotlib figures and pandas tables in the same way."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

Points = Sequence[tuple[float, float]]

COLOURS = ["#0072b2", "#009e73", "#d55e00", "#cc79a7"]  # Okabe and Ito's, which colour-blind readers can tell apart.
WIDTH, HEIGHT = 560, 380
LEFT, RIGHT, TOP, BOTTOM = 62, 536, 22, 322


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __repr__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join("  ".join(text.rjust(width) for text, width in zip(line, widths)) for line in lines)

    def _repr_html_(self) -> str:
        def line(tag: str, texts: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        return f'<table class="dataframe"><thead>{line("th", self.header)}</thead><tbody>{body}</tbody></table>'


@dataclass
class Plot:
    """Measured points and a curve for each group, on axes that start at zero."""

    x: str
    y: str
    legend: str
    groups: list[tuple[str, Points, Points]] = field(default_factory=list)

    def add(self, label: str, points: Points, curve: Points) -> None:
        self.groups.append((label, points, curve))

    def __repr__(self) -> str:
        return f"<Plot of {self.y} against {self.x}>"

    def _repr_svg_(self) -> str:
        everything = [point for _, points, curve in self.groups for point in (*points, *curve)]
        xs, ys = (ticks(max(values)) for values in zip(*everything))

        def across(x: float) -> float:
            return round(LEFT + (RIGHT - LEFT) * x / xs[-1], 1)

        def up(y: float) -> float:
            return round(BOTTOM - (BOTTOM - TOP) * y / ys[-1], 1)

        parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="white"/>']
        for y in ys:
            parts += [stroke(f"M{LEFT} {up(y)}H{RIGHT}", "#e8eaed"), words(LEFT - 9, up(y) + 4, f"{y:g}", "end")]
        for x in xs:
            parts += [stroke(f"M{across(x)} {BOTTOM}v5", "#5f6672"), words(across(x), BOTTOM + 21, f"{x:g}")]
        parts += [stroke(f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}", "#5f6672"), words((LEFT + RIGHT) / 2, HEIGHT - 14, self.x)]
        parts.append(f'<g transform="rotate(-90)">{words(-(TOP + BOTTOM) / 2, 22, self.y)}</g>')

        key_x, key_y = RIGHT - 90, BOTTOM - 20 * len(self.groups) - 16
        parts.append(words(key_x, key_y, self.legend, "start"))
        for index, (label, points, curve) in enumerate(self.groups):
            colour, row = COLOURS[index % len(COLOURS)], key_y + 20 * index + 16
            parts.append(stroke("M" + "L".join(f"{across(x)} {up(y)}" for x, y in curve), colour, 2))
            parts += [dot(across(x), up(y), colour) for x, y in points]
            parts += [stroke(f"M{key_x} {row}h24", colour, 2), dot(key_x + 12, row, colour)]
            parts.append(words(key_x + 32, row + 4, label, "start"))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="13">{"".join(parts)}</svg>'
        )


def ticks(highest: float) -> list[float]:
    """Round numbers from zero to at least `highest`."""
    unit = 10.0 ** math.floor(math.log10(highest / 7))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 7 >= highest)
    return [step * index for index in range(math.ceil(highest / step) + 1)]


def stroke(path: str, colour: str, width: float = 1) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3.8" fill="{colour}" fill-opacity="0.8" stroke="white" stroke-width="0.8"/>'


def words(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="#2b303a">{escape(text)}</text>'
