"""Pictures of captures, with the bursts that were found in them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rffactory.dataset.catalog import Catalog
from rffactory.dsp.bursts import Burst
from rffactory.recipe.schema import Design
from rffactory.recordings.choose import LIKE_BACKGROUND
from rffactory.recordings.recording import Recording
from rffactory.report.canvas import grid, picture
from rffactory.report.names import distinct, short
from rffactory.report.spectrograms import Spectrogram

MAX_PANELS, MAX_BOXES = 24, 400
MIN_SAMPLES, MAX_SAMPLES = 2**18, 2**22


@picture
def recordings(design: Design, catalog: Catalog, opened: dict[str, Recording]) -> Figure:
    """Of each source, the file with the most traffic of others. Bursts that are dropped are dashed."""
    sources = design.recorded()[:MAX_PANELS]
    figure, panels = grid(len(sources), columns=2 if len(sources) == 4 else 3, size=(2.2, 1.4), share=False)
    labels = list(dict.fromkeys(label or "noise" for label, _ in sources))
    names = dict(zip(labels, distinct(labels, 20), strict=True))
    for panel, (label, source) in zip(panels, sources, strict=True):
        files = catalog.in_use(source)
        identity = max(files, key=lambda identity: len(files[identity].dropped.get(LIKE_BACKGROUND, ())))
        entry = files[identity]
        if entry.rows:
            size, middle = design.window.length, int((entry.rows[-1][0] + 0.5) * design.window.length)
        else:
            size = int(np.clip(4 * design.window.length_at(entry.sample_rate), MIN_SAMPLES, MAX_SAMPLES))
            middle = _middle(_strongest(entry.survey.bursts))
        kept = entry.survey.bursts if label else []
        _draw_around(panel, opened[identity], middle, size, kept, chain(*entry.dropped.values()))
        panel.set_title(f"{names[label or 'noise']}: {short(Path(entry.name).name, 14)}")
    return figure


@picture
def capture(recording: Recording, bursts: list[Burst]) -> Figure:
    """As much as a picture can show, and under it a closer look at the strongest burst."""
    strongest, widest = _strongest(bursts), min(len(recording), MAX_SAMPLES)
    views = [(short(recording.named.name, 80), widest)]
    if strongest and (close := max(3 * (strongest.stop - strongest.start), 4096)) < widest / 2:
        views.append(("The strongest burst", close))
    figure, panels = grid(len(views), columns=1, size=(8, 2.7), share=False)
    for panel, (title, size) in zip(panels, views, strict=True):
        _draw_around(panel, recording, _middle(strongest), size, bursts, [])
        panel.set_title(title)
    return figure


def _strongest(bursts: list[Burst]) -> Burst | None:
    return max(bursts, key=lambda burst: burst.energy, default=None)


def _middle(burst: Burst | None) -> int:
    return (burst.start + burst.stop) // 2 if burst else 0


def _draw_around(
    panel: Axes, recording: Recording, middle: int, size: int, kept: Iterable[Burst], dropped: Iterable[Burst]
) -> None:
    rate, start = recording.sample_rate, max(min(middle - size // 2, len(recording) - size), 0)
    iq = recording[start : start + size]
    iq = np.pad(iq, (0, max(16 - len(iq), 0)))
    drawn = Spectrogram(panel, iq, rate, real=recording.datatype.real, start_s=start / rate)
    for bursts, dashed in ((dropped, True), (kept, False)):
        seen = [burst for burst in bursts if burst.start < start + len(iq) and burst.stop > start][:MAX_BOXES]
        drawn.outline([box for burst in seen for box in burst.box(rate).in_band(rate)], dashed=dashed)
