"""Pictures of captures, with the bursts that were found in them."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rffactory.dataset.catalog import Catalog
from rffactory.dsp.bursts import Burst
from rffactory.recipe.schema import Design
from rffactory.recordings.choose import LIKE_BACKGROUND
from rffactory.recordings.recording import Recording
from rffactory.report.canvas import grid, picture, short
from rffactory.report.spectrograms import draw_spectrogram

MAX_PANELS = 24
MAX_BOXES = 400


def _around(panel: Axes, recording: Recording, middle: int, size: int, kept: list[Burst], dropped: list[Burst]) -> None:
    rate, start = recording.sample_rate, max(min(middle - size // 2, len(recording) - size), 0)
    iq = recording[start : start + size]
    white, red = (
        [box for b in bursts if b.start < start + len(iq) and b.stop > start for box in b.box(rate).in_band(rate)]
        for bursts in (kept, dropped)
    )
    iq, real = np.pad(iq, (0, max(16 - len(iq), 0))), recording.datatype.real
    labels = draw_spectrogram(
        panel, iq, rate, white[:MAX_BOXES], real=real, start_s=start / rate, dropped=red[:MAX_BOXES]
    )
    panel.set(xlabel=labels[0], ylabel=labels[1])


def _strongest(bursts: list[Burst]) -> Burst | None:
    return max(bursts, key=lambda burst: burst.energy, default=None)


@picture
def recordings(design: Design, catalog: Catalog, opened: dict[str, Recording]) -> Figure:
    """A file of each source, with the bursts kept in white and those dropped in red; one with other traffic, if any."""
    sources = design.recorded()[:MAX_PANELS]
    figure, panels = grid(len(sources), columns=3, size=(3.2, 2.2), share=False)
    for panel, (label, source) in zip(panels, sources, strict=True):
        identity, entry = max(
            catalog.in_use(source).items(), key=lambda pair: len(pair[1].dropped.get(LIKE_BACKGROUND, ()))
        )
        kept, main = entry.survey.bursts if label else [], _strongest(entry.survey.bursts)
        size = int(np.clip(4 * design.window.length_at(entry.sample_rate), 2**18, 2**22))
        middle = (main.start + main.stop) // 2 if main else 0
        if entry.rows:
            size, middle = design.window.length, int((entry.rows[-1][0] + 0.5) * design.window.length)
        _around(panel, opened[identity], middle, size, kept, [one for own in entry.dropped.values() for one in own])
        panel.set_title(f"{short(label or 'noise')}: {short(Path(entry.name).name, 18)}")
    return figure


@picture
def capture(recording: Recording, bursts: list[Burst]) -> Figure:
    """As much as a picture can show, and beside it a closer look at the strongest burst."""
    main, wide = _strongest(bursts), min(len(recording), 2**22)
    sizes = [wide, *(size for size in [max(3 * (main.stop - main.start), 4096) if main else wide] if size < wide / 2)]
    figure, panels = grid(len(sizes), columns=1, size=(8.4, 3.2), share=False)
    for panel, size in zip(panels, sizes, strict=True):
        _around(panel, recording, (main.start + main.stop) // 2 if main else 0, size, bursts, [])
    figure.suptitle(short(recording.named.name, 80))
    return figure
