"""Class-balanced training batches."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from numpy.random import Generator

from rffactory.dataset.batch import AlterNoise, batch_features, fresh_parts
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.dsp.receiver import through_any_receiver
from rffactory.recipe.schema import ModelSpec
from rffactory.training.augment import augment
from rffactory.training.card import has_bare_carrier
from rffactory.training.predictions import features_of

HELD_CPU_BYTES = 2**29
HELD_GPU_SHARE = 0.25


class Batches:
    """An endless supply. The outputs take turns, and each goes through all its rows before it repeats one."""

    def __init__(
        self, dataset: Dataset, rows: np.ndarray, targets: np.ndarray, model: Model, spec: ModelSpec, rng: Generator
    ) -> None:
        self.dataset, self.rows, self.model, self.spec, self.device = dataset, np.sort(rows), model, spec, model.device
        self._rng, self._draws = rng, count()
        self._alter_noise = _receiver_variation(dataset, spec.params.vary_receiver)
        by_output = [rows[targets == target] for target in range(len(self.model.classes))]
        # Empty air is any row with its signal left out. Pre-training has no classes, and so this one pool.
        by_output += [rows] * (max(self.model.card.task.outputs, 1) - len(by_output))
        self._rows = [_shuffled_forever(own, self._rng) for own in by_output]
        self._outputs = _shuffled_forever(np.arange(len(by_output)), self._rng)
        self._held = None if spec.params.fresh_noise else self._hold()

    def _hold(self) -> torch.Tensor | None:
        """All the rows' features, in order of row, if there is room for them on the device."""
        cuda = self.device.type == "cuda"
        room = HELD_GPU_SHARE * torch.cuda.mem_get_info(self.device)[0] if cuda else HELD_CPU_BYTES
        if 4 * len(self.rows) * math.prod(self.model.feature.shape) > room:
            return None
        return features_of(self.model, self.dataset, self.spec.features, self.rows)

    def next(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Features and their targets, on the device."""
        params = self.spec.params
        targets = np.array([next(self._outputs) for _ in range(params.batch_size)])
        rows = [next(self._rows[target]) for target in targets]
        if params.fresh_noise:
            draws = [next(self._draws) for _ in rows]
            silent = None if self.spec.pretrains else targets >= len(self.model.classes)
            parts = fresh_parts(
                self.dataset,
                rows,
                draws,
                self.device,
                silent=silent,
                displace=params.displace,
                alter_noise=self._alter_noise,
            )
            features = self.model.feature(parts.mixed())
        elif self._held is not None:
            features = self._held[np.searchsorted(self.rows, rows)]
        else:
            features = batch_features(self.dataset, self.spec.features, rows, self.device)
        return augment(features, params.augment, self._rng), torch.from_numpy(targets).to(self.device)


def _receiver_variation(dataset: Dataset, asked: bool | None) -> AlterNoise | None:
    if not (any(label and source.clean for label, source in dataset.design.recorded()) if asked is None else asked):
        return None
    spurs = not has_bare_carrier(dataset)
    return lambda noise, rng: through_any_receiver(noise, rng, spurs=spurs) if rng.random() < 0.5 else noise


def _shuffled_forever(items: np.ndarray, rng: Generator) -> Iterator[int]:
    while True:
        yield from rng.permutation(items).tolist()
