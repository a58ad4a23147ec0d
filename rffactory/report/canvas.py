"""What every picture shares: its style, its units and its encoding."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from rffactory.core.units import engineering

P = ParamSpec("P")

MAX_PIXELS = 990  # as wide as the report, and as the Dagster UI's dialog

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers differ too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS) + cycler(marker=list("os^vDPX")),
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a class may be called $5
}


def picture(draw: Callable[P, Figure]) -> Callable[P, bytes]:
    """Make a function that draws a figure return it as PNG."""

    @wraps(draw)
    def png(*args: P.args, **kwargs: P.kwargs) -> bytes:
        with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure = draw(*args, **kwargs)
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=min(110, MAX_PIXELS / figure.get_figwidth()))
        return buffer.getvalue()

    return png


def grid(count: int, *, columns: int, size: tuple[float, float], share: bool = True) -> tuple[Figure, list[Axes]]:
    """`count` panels of `size` inches each."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns + 0.6, size[1] * rows + 0.5), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False, sharex=share, sharey=share).ravel()
    for place in range(count, len(panels)):
        panels[place].remove()
        panels[place - columns].xaxis.set_tick_params(labelbottom=True)
    return figure, list(panels[:count])


def scaled(values: np.ndarray, name: str, unit: str) -> tuple[np.ndarray, str]:
    """`values` in a handy multiple of `unit`, and the axis label that says which."""
    scale, prefix = engineering(float(np.abs(values).max()))
    return values / scale, f"{name} ({prefix}{unit})"


def short(name: str, size: int = 24) -> str:
    return name if len(name) <= size else f"…{name[1 - size :]}"
