"""`rffactory live`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from rffactory.core.memory import keep_freed_memory
from rffactory.core.units import show
from rffactory.detect.model import Model, load_model
from rffactory.detect.result import UNKNOWN
from rffactory.dsp.mix import white_noise
from rffactory.live.server import Board, serving
from rffactory.live.sources import open_source
from rffactory.live.watch import watch, waterfall
from rffactory.recordings.recording import Stated


def run_live(folder: Path, source: str, stated: Stated, *, port: int, false_alarms: float, unknown: bool) -> None:
    model, (chunks, rate, real) = load_model(folder, unknown=unknown), open_source(source, stated)
    keep_freed_memory()
    torch.set_num_threads(max(torch.get_num_threads() - 1, 1))  # one core is the reader's
    _warm_up(model)
    classes = [name for name in model.classes if name not in model.card.background]
    facts = {"model": str(folder), "source": "standard input" if source == "-" else source, "sample_rate": rate}
    board = Board(facts | {"classes": [*classes, UNKNOWN], "center_frequency": stated.center_frequency})
    with serving(board, port) as address, suppress(KeyboardInterrupt):
        if background := model.card.background_scores:
            support = background.support(false_alarms)
            print(
                f"The alarm is set for {false_alarms:g} false ones an hour, from {show(background.seconds, 's')} of "
                f"background. To bound that rate takes {support['needed_s'] / 60:.3g} min.",
                file=sys.stderr,
            )
        print(f"The page is at {address}. Ctrl-C stops it.", file=sys.stderr, flush=True)
        for line, block in watch(model, chunks, rate, real=real, false_alarms=false_alarms):
            print(json.dumps(line), flush=True)
            board.add(line, waterfall(block) if block else None)


def _warm_up(model: Model) -> None:
    """Compiled code is loaded now, and not while the first samples wait."""
    iq = white_noise(2 * max(model.card.window.length, 4096), np.random.default_rng(0))
    iq[: len(iq) // 8] += 10
    model.predict(iq, model.card.window.sample_rate)
