"""Class-balanced training batches."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
import torch
from numpy.random import Generator

from rffactory.dataset.dataset import Dataset
from rffactory.dataset.fresh import fresh_mixed
from rffactory.detect.model import Model
from rffactory.dsp.receiver import through_any_receiver
from rffactory.recipe.schema import ModelSpec
from rffactory.training.traits import has_bare_carrier


class Batches:
    """An endless supply. The outputs take turns, and each goes through all its rows before it repeats one."""

    def __init__(
        self, dataset: Dataset, rows: np.ndarray, model: Model, spec: ModelSpec, rng: Generator, device: torch.device
    ) -> None:
        self.dataset, self.rows, self.model, self.spec, self.device = dataset, rows, model, spec, device
        by_output = [rows[dataset.targets[rows] == target] for target in range(len(model.classes))]
        by_output += [rows] * (model.card.task.outputs - len(by_output))  # empty air: any row, with its signal left out
        self._rows = [_shuffled_forever(own, rng) for own in by_output]
        self._outputs = _shuffled_forever(np.arange(len(by_output)), rng)
        self._draws = count()
        self._alter_noise = _receiver_variation(dataset, spec.params.vary_receiver)

    def next(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Features and their targets, on the device."""
        targets = np.array([next(self._outputs) for _ in range(self.spec.params.batch_size)])
        rows = [next(self._rows[target]) for target in targets]
        if self.spec.params.fresh_noise:
            draws, silent = [next(self._draws) for _ in rows], targets >= len(self.model.classes)
            iq = fresh_mixed(
                self.dataset, rows, draws, silent=silent, alter_noise=self._alter_noise, device=self.device
            )
            features = self.model.feature(iq)
        else:
            features = torch.from_numpy(self.dataset.features[self.spec.features][rows]).to(self.device)
        return features, torch.from_numpy(targets).to(self.device)


def _receiver_variation(dataset: Dataset, asked: bool | None) -> Callable[[np.ndarray, Generator], np.ndarray] | None:
    if not (any(label and source.clean for label, source in dataset.design.recorded()) if asked is None else asked):
        return None
    spurs = not has_bare_carrier(dataset)
    return lambda noise, rng: through_any_receiver(noise, rng, spurs=spurs) if rng.random() < 0.5 else noise


def _shuffled_forever(items: np.ndarray, rng: Generator) -> Iterator[int]:
    while True:
        yield from rng.permutation(items).tolist()
