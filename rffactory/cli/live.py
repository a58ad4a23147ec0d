"""`rffactory live`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from rffactory.core.cores import usable_cores
from rffactory.core.memory import keep_freed_memory
from rffactory.core.units import show
from rffactory.detect.alarms import USUAL_PER_HOUR
from rffactory.detect.model import Model, load_model
from rffactory.detect.result import UNKNOWN
from rffactory.dsp.mix import white_noise
from rffactory.live.server import Board, serving
from rffactory.live.sources import open_source
from rffactory.live.watch import watch
from rffactory.recordings.recording import Stated

MOST_THREADS = 4


def run_live(
    folder: Path, name: str, stated: Stated, *, port: int, false_alarms: float | None, closed_set: bool
) -> None:
    model, source = load_model(folder, closed_set=closed_set), open_source(name, stated)
    false_alarms = USUAL_PER_HOUR if false_alarms is None else false_alarms
    keep_freed_memory()
    cores = usable_cores()
    threads = min(cores, MOST_THREADS)  # each hears a second of its own
    torch.set_num_threads(cores // threads)
    _warm_up(model)
    classes = [name for name in model.classes if name not in model.card.background]
    facts = {"model": str(folder), "source": source.name, "sample_rate": source.rate, "classes": [*classes, UNKNOWN]}
    board, warned = Board(facts | {"center_frequency": source.center_frequency}), None
    with serving(board, port) as address, suppress(KeyboardInterrupt):
        _describe_alarm(model, false_alarms)
        print(f"The page is at {address}. Ctrl-C stops it.", file=sys.stderr, flush=True)
        for line, picture in watch(model, source, false_alarms=false_alarms, threads=threads):
            board.add(line, picture)
            print(json.dumps(line), flush=True)
            if line["warning"] and warned != line["state"]:
                print(line["warning"], file=sys.stderr, flush=True)
            warned = line["warning"] and line["state"]


def _describe_alarm(model: Model, false_alarms: float) -> None:
    if background := model.card.background_scores:
        heard, needed_s = show(background.seconds, "s"), background.support(false_alarms)["needed_s"]
        line = f"The alarm is set for {false_alarms:g} false ones an hour, from {heard} of background."
        if background.seconds < needed_s:
            line += f" That rate is extrapolated: to measure it, training would need {needed_s / 60:.3g} min."
        print(line, file=sys.stderr)


def _warm_up(model: Model) -> None:
    """Compiled code is loaded now, and not while the first samples wait."""
    iq = white_noise(3 * max(model.card.window.length, 4096), np.random.default_rng(0))
    iq[: len(iq) // 8] += 10
    model.predict(iq, 2 * model.card.window.sample_rate)
