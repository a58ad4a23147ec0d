"""Class-balanced training batches. Each is a function of its number, so training can resume at any."""

import math
import tempfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from rffactory.core.seeds import stream
from rffactory.dataset.batch import Loaded, Variation, finish_features, load_features, load_fresh
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.models.base import DetectorParams
from rffactory.recipe.schema import ModelSpec
from rffactory.training.augment import augment, mirrored
from rffactory.training.boxes import box_targets
from rffactory.training.card import has_bare_carrier
from rffactory.training.predictions import features_of

HELD_CPU_BYTES = 2**30
HELD_GPU_SHARE = 0.25


@dataclass
class _Loader(torch.utils.data.Dataset):
    """What the CPU does for a batch, perhaps in another process."""

    dataset: Dataset
    spec: ModelSpec
    pools: list[np.ndarray]
    """The rows of each output."""
    n_classes: int
    variation: Variation
    _orders: dict[int | str, tuple[int, np.ndarray]] = field(default_factory=dict)

    def chosen(self, step: int) -> tuple[range, list[int], np.ndarray]:
        """The outputs take turns, and each goes through all its rows before it repeats one."""
        size, rows, targets = self.spec.params.batch_size, [], []
        for draw in (draws := range(step * size, (step + 1) * size)):
            targets.append(target := self._nth("outputs", len(self.pools), draw))
            rows.append(int(self.pools[target][self._nth(target, len(self.pools[target]), draw // len(self.pools))]))
        return draws, rows, np.array(targets)

    def _nth(self, name: int | str, size: int, place: int) -> int:
        """Of an endless run of shuffles of `size` things."""
        turn, place = divmod(place, size)
        if self._orders.get(name, [None])[0] != turn:
            self._orders[name] = turn, stream(self.dataset.design.seed, "order", name, turn).permutation(size)
        return int(self._orders[name][1][place])

    def __getitem__(self, step: int) -> tuple[Loaded | torch.Tensor, np.ndarray]:
        draws, rows, targets = self.chosen(step)
        if not self.spec.params.fresh_noise:
            return load_features(self.dataset, self.spec.features, rows), self.wanted(rows, targets)
        silent = None if self.spec.pretrains else targets >= self.n_classes
        return load_fresh(self.dataset, rows, draws, self.variation, silent), self.wanted(rows, targets)

    def wanted(self, rows: list[int], targets: np.ndarray) -> np.ndarray:
        """What the network should say of those rows."""
        if not isinstance(self.spec.params, DetectorParams):
            return targets
        silent = (targets >= self.n_classes) & self.spec.params.fresh_noise
        return box_targets(self.dataset, self.dataset.feature(self.spec.features), rows, silent)


class Batches:
    def __init__(
        self, dataset: Dataset, rows: np.ndarray, targets: np.ndarray, model: Model, spec: ModelSpec, loaders: int = 0
    ) -> None:
        """`loaders` are processes that read and render ahead of the device."""
        self.dataset, self.rows, self.model, self.spec, self.device = dataset, np.sort(rows), model, spec, model.device
        pools = [rows[targets == target] for target in range(len(model.classes))]
        # Empty air is any row with its signal left out. Pre-training has no classes, and so this one pool.
        pools += [rows] * (max(model.card.task.outputs, 1) - len(pools))
        self._loader = _Loader(dataset, spec, pools, len(model.classes), _variation(dataset, spec))
        self._processes = loaders
        self._held = None if spec.params.fresh_noise else self._hold()

    def _hold(self) -> torch.Tensor | None:
        """All the rows' features, in order of row, if there is room: on the GPU, or else in a mapped file."""
        shape = len(self.rows), *self.model.feature.shape
        n_bytes, is_cuda = 4 * math.prod(shape), self.device.type == "cuda"
        if n_bytes > (HELD_GPU_SHARE * torch.cuda.mem_get_info(self.device)[0] if is_cuda else HELD_CPU_BYTES):
            return None
        if self.device.type != "cpu":
            return features_of(self.model, self.dataset, self.spec.features, self.rows)
        if self.dataset.is_stored(f"features/{self.spec.features}"):
            return None
        with tempfile.TemporaryFile() as file:
            for own in np.array_split(self.rows, n_bytes // 2**23 + 1):
                file.write(features_of(self.model, self.dataset, self.spec.features, own).numpy().data)
            file.flush()
            return torch.from_numpy(np.memmap(file, np.float32, "c", shape=shape))

    def over(self, steps: range) -> Generator[tuple[torch.Tensor, torch.Tensor]]:
        """Features and their targets, on the device."""
        augmentations = self.spec.params.augment
        for step, (features, targets) in zip(steps, self._features(steps), strict=True):
            if augmentations:
                features = augment(features, augmentations, stream(self.dataset.design.seed, "augment", step))
            wanted = torch.as_tensor(targets).to(self.device, non_blocking=True)
            if self.model.detects and self.spec.params.mirror:
                features, wanted = mirrored(features, wanted, stream(self.dataset.design.seed, "mirror", step))
            yield features, wanted

    def _features(self, steps: range) -> Iterator[tuple[torch.Tensor, np.ndarray]]:
        if self._held is not None:
            for _, rows, targets in map(self._loader.chosen, steps):
                yield self._held[np.searchsorted(self.rows, rows)], self._loader.wanted(rows, targets)
            return
        ahead = torch.utils.data.DataLoader(
            self._loader,
            batch_size=None,
            sampler=steps,
            num_workers=self._processes,
            pin_memory=self.device.type == "cuda",
            multiprocessing_context="spawn" if self._processes else None,
            generator=torch.Generator(),  # or it would draw from the one that dropout uses
        )
        for loaded, targets in ahead if self._processes else map(self._loader.__getitem__, steps):
            yield finish_features(self.dataset, self.spec.features, loaded, self.device), targets


def _variation(dataset: Dataset, spec: ModelSpec) -> Variation:
    receiver = spec.params.vary_receiver
    if receiver is None:
        receiver = any(label and source.clean for label, source in dataset.design.recorded())
    return Variation(
        spec.params.displace, receiver, spurs=receiver and not has_bare_carrier(dataset), ignored=spec.ignore
    )
