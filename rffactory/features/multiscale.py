"""The strongest bursts, found by box sums at every scale, each with its size and its shape in time and frequency.

It suits links whose bursts are small beside the example, down to where no single cell shows them. Traffic over most of
the band, and steady lines, count as floor. Where a burst lies is left out, but for its distance from the strongest.
"""

import math
from typing import Self

import numba
import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import Window
from rffactory.dsp.boxes import HIGH, LOW, SCORE, START, STOP, candidates, over_band, over_time, ranked, strongest
from rffactory.dsp.cells import BLOCK_FRAMES, bin_weights, frame_weights, pool_frames, power_cells
from rffactory.dsp.short_fft import twiddles
from rffactory.dsp.templates import SIZES, TILE_BINS, template_scores
from rffactory.features.base import FeatureParams

POINTS = 24  # in each profile of a burst
TIME_ZOOMS, BAND_ZOOMS = (3, 9), (1, 5)  # the frames, or the bins, in a point
FACTS = ("score", "level", "frames", "bins", "cut", "covered", "wait", "apart")
PROFILE_VALUES = POINTS * len(TIME_ZOOMS + BAND_ZOOMS)
VALUES = len(FACTS) + 2 * len(SIZES) ** 2 + PROFILE_VALUES
SURE, CLEAR = 7.0, 10.0  # scores at which a burst is surely there, and at which its shape shows


class Params(FeatureParams):
    n_fft: int = Field(0, ge=0, description="Samples in a frame, a power of 2. 0: near half the root of `length`.")
    bursts: int = Field(16, ge=1, le=256, description="How many are described. Those that an example lacks are zero.")
    sink_lines: bool = Field(True, description="Count as floor what is on most of the time. Not for bursts that long.")

    def resolved(self, window: Window) -> Self:
        n_fft = self.n_fft or max(2 ** round(math.log2(window.length) / 2 - 1), 16)
        if n_fft.bit_count() != 1 or not 16 <= n_fft <= window.length // 8:
            raise ValueError(f"n_fft is {n_fft}, but must be a power of 2 from 16 to an eighth of the length")
        return self.model_copy(update={"n_fft": n_fft})


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    profiles = [f"time x{zoom}" for zoom in TIME_ZOOMS] + [f"band x{zoom}" for zoom in BAND_ZOOMS]
    sizes = [f"{length * BLOCK_FRAMES}x{width * TILE_BINS}" for length in SIZES for width in SIZES]
    templates = [f"{kind} {size}" for size in sizes for kind in ("evidence", "match")]
    values = [*FACTS, *templates, *(f"{profile} {point}" for profile in profiles for point in range(POINTS))]
    return {"burst": np.arange(params.bursts), "value": np.array(values)}


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    out = np.zeros((len(iq), params.bursts, VALUES), np.float32)
    whole = iq.shape[1] // params.n_fft * params.n_fft
    for row, own in zip(iq.cpu().numpy(), out, strict=True):
        frames = np.ascontiguousarray(row[:whole], np.complex64).reshape(-1, params.n_fft)
        cells, levels = power_cells(frames, twiddles(params.n_fft))  # no taper, which would waste half of the energy
        by_frame, floor = frame_weights(levels)
        blocks = pool_frames(cells, by_frame, floor)
        by_bin = bin_weights(blocks) if params.sink_lines else np.ones(params.n_fft, np.float32)
        blocks *= by_bin
        if window.real:
            blocks[:, : params.n_fft // 2] = 0
        boxes = strongest(cells, by_frame, by_bin, ranked(candidates(blocks)), params.bursts)
        _describe(cells, blocks, by_frame, by_bin, floor, boxes, own)
    return torch.from_numpy(out).to(iq.device)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _describe(
    cells: np.ndarray,
    blocks: np.ndarray,
    by_frame: np.ndarray,
    by_bin: np.ndarray,
    floor: float,
    boxes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write a row of `out` for each box: its `FACTS`, two values for each template, and its profiles."""
    means = np.empty(POINTS * max(TIME_ZOOMS[-1], BAND_ZOOMS[-1]), np.float32)
    for number in range(len(boxes)):
        box, own, first = boxes[number], out[number], boxes[0]
        frames, bins = box[STOP] - box[START], box[HIGH] - box[LOW]
        inside = np.empty(int(frames), np.float32)
        over_time(cells, by_frame, by_bin, box, int(box[START]), inside)
        level = max(inside.mean() - 1, 0.01)
        own[0], own[1], own[2], own[3] = np.log1p(box[SCORE]), np.log(level), np.log(frames), np.log(bins)
        own[4] = box[START] == 0 or box[STOP] == len(by_frame)
        own[5] = 1 - by_frame[max(int(box[START]) - 4, 0) : int(box[STOP]) + 4].mean() * floor
        own[6] = np.log1p(abs(box[START] - first[START]))
        own[7] = np.log1p(abs(box[LOW] + box[HIGH] - first[LOW] - first[HIGH]) / 2)
        clear = box[SCORE] ** 2 / (box[SCORE] ** 2 + CLEAR**2)  # fades a shape that is mostly noise
        place, scores = len(FACTS), template_scores(blocks, box)
        best = max(scores.max(), 1.0)
        for score in scores.flat:
            own[place], own[place + 1] = score**2 / (score**2 + SURE**2), clear * (score / best) ** 2
            place += 2
        for edge, zooms in ((START, TIME_ZOOMS), (LOW, BAND_ZOOMS)):
            span = means[: POINTS * zooms[-1]]
            start = int(box[edge] + box[edge + 1] - len(span)) // 2
            if edge == START:
                over_time(cells, by_frame, by_bin, box, start, span)
            else:
                over_band(cells, by_frame, by_bin, box, start, span)
            for zoom in zooms:
                for point in range(POINTS):
                    at = (len(span) - POINTS * zoom) // 2 + point * zoom
                    own[place], place = clear * np.arcsinh(2 * (span[at : at + zoom].mean() - 1) / level), place + 1
