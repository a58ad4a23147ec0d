"""What every picture shares: its style, its layout, its units and its encoding.

Panels are placed at fixed sizes on a sheet with wide margins, and the sheet is then cropped to its ink. No label can be
cut off, and no layout has to be solved, which would take longer than the drawing.
"""

import io
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image, ImageOps

from rffactory.core.units import engineering
from rffactory.report.names import distinct

P = ParamSpec("P")

DPI, MARGIN_INCHES = 110, 2.8
TILE = (3.7, 2.4)
"""The size of a panel that, with its labels, fills half of the report's width, or a phone's."""

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers and dashes differ too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#000000", "#E69F00", "#56B4E9", "#CC79A7"]
MAX_LINES = 2 * len(COLOURS)
_STYLE = {
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(linestyle=["-", "--"]) * (cycler(color=COLOURS) + cycler(marker=list("os^vDPX"))),
    "grid.alpha": 0.3,
    "image.aspect": "auto",
    "image.interpolation_stage": "data",
    "lines.markersize": 4,
    "text.parse_math": False,  # a class may be called $5
}


def picture(draw: Callable[P, Figure]) -> Callable[P, bytes]:
    """Make a function that draws a figure return it as PNG."""

    @wraps(draw)
    def png(*args: P.args, **kwargs: P.kwargs) -> bytes:
        with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            canvas = FigureCanvasAgg(draw(*args, **kwargs))
            canvas.draw()
        sheet = Image.fromarray(np.asarray(canvas.buffer_rgba()))
        ink = ImageOps.expand(sheet.crop(sheet.getbbox()), 4)
        image = Image.new("RGB", ink.size, "white")
        image.paste(ink, mask=ink)
        image.save(buffer := io.BytesIO(), "png", compress_level=1)
        return buffer.getvalue()

    return png


def grid(
    count: int, *, columns: int, size: tuple[float, float], share: bool = True, gap: tuple[float, float] | None = None
) -> tuple[Figure, list[Axes]]:
    """`count` panels of `size` inches each, `gap` apart. If they `share` their axes, only the outer ones show them."""
    columns = min(columns, count)
    step = np.add(size, gap or ((0.26, 0.34) if share else (0.8, 0.8)))
    sheet = step * (columns, -(-count // columns)) - (step - size) + 2 * MARGIN_INCHES
    figure, panels = Figure(figsize=tuple(sheet), dpi=DPI, frameon=False), list[Axes]()
    for place in range(count):
        row, column = divmod(place, columns)
        corner = MARGIN_INCHES + column * step[0], sheet[1] - MARGIN_INCHES - size[1] - row * step[1]
        first = panels[0] if share and panels else None
        panel = figure.add_axes((*corner / sheet, *size / sheet), sharex=first, sharey=first)
        if share:
            panel.xaxis.set_visible(place + columns >= count)
            panel.yaxis.set_visible(column == 0)
        panels.append(panel)
    return figure, panels


def tile(**settings: Any) -> tuple[Figure, Axes]:
    """One panel for curves, with `settings` such as its labels and limits."""
    figure, [panel] = grid(1, columns=1, size=TILE)
    panel.set(**settings)
    panel.grid()
    return figure, panel


def legend(panel: Axes, handles: Iterable[Any], names: Iterable[str], *, letters: int = 54) -> None:
    """Above `panel` and its title, in as many columns as fit a line of that many `letters`."""
    names = distinct(names, 40)
    panel.legend(
        list(handles),
        names,
        loc="lower left",
        bbox_to_anchor=(0, 1 + 0.2 * DPI / panel.bbox.height * bool(panel.get_title())),
        ncols=max(letters // (max(map(len, names)) + 7), 1),
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        labelspacing=0.2,
    )


def scaled(values: np.ndarray, name: str, unit: str) -> tuple[np.ndarray, str]:
    """`values` in a handy multiple of `unit`, and the axis label that says which."""
    scale, prefix = engineering(float(np.abs(values).max()))
    return values / scale, f"{name} ({prefix}{unit})"
