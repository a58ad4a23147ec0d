"""The disk that a recipe's models will take; and their time here, from a few timed passes on random data."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from rffactory.core.registry import MODELS
from rffactory.dataset.splits import split_counts
from rffactory.features.base import Feature
from rffactory.models.base import NetworkParams, Task
from rffactory.recipe.schema import Design, ModelSpec, Recipe
from rffactory.training.card import task_of
from rffactory.training.labels import labelled_counts

TRIAL_VALUES = 2**17
LEARN_PER_FORWARD = 3
UPDATE_BYTE_S = 1e-9  # AdamW on a CPU
_NO_COST = {*NetworkParams.model_fields, "mask", "mask_ratio", "freeze", "drop_path"}
PREDICTION_BYTES = 45
ROW_S, SAMPLE_S = 1.2e-4, 1.5e-8  # drawing one row's noise and mixing it


class _Work(NamedTuple):
    """The rows are each fit's."""

    fits: int
    train: int
    val: int
    scored: int
    """After training, on every view."""


class _Costs(NamedTuple):
    """In seconds."""

    forward: float
    """For an example."""
    update: float
    """For a step."""


def model_bytes(recipe: Recipe) -> dict[str, int]:
    """What each model's weights and predictions will take."""
    sizes, weighed = {}, dict[str, int]()
    for name, spec in recipe.models.items():
        task, work = _task(spec, recipe), _work(spec, recipe.design)
        if isinstance(spec.params, NetworkParams):
            if (shape := _shape(spec, task)) not in weighed:
                weighed[shape] = sum(values.nbytes for values in _without_weights(spec, task).state_dict().values())
            size = weighed[shape]
        else:
            size = work.train * spec.params.row_bytes(task)
        sizes[name] = work.fits * (size + PREDICTION_BYTES * (work.val + work.scored // (1 + len(spec.test_views))))
    return sizes


def model_seconds(recipe: Recipe, device: torch.device) -> dict[str, float]:
    estimates, timed = {}, dict[str, _Costs]()
    renders = {name: _render_s(spec.transform, device) for name, spec in recipe.features.items() if recipe.models}
    for name, spec in recipe.models.items():
        task, work = _task(spec, recipe), _work(spec, recipe.design)
        params, render = spec.params, renders[spec.features]
        if isinstance(params, NetworkParams):
            if (shape := _shape(spec, task)) not in timed:
                timed[shape] = _time_network(spec, task, device)
            (forward, update), epochs = timed[shape], params.epochs_for(work.train)
            step = params.batch_size * (LEARN_PER_FORWARD * forward + render) + update
            steps = epochs * math.ceil(work.train / params.batch_size)
            seconds = steps * step + (epochs * work.val + work.scored) * (forward + render)
        else:
            forward = work.train * _product_s(math.prod(task.axes.values()))
            seconds = (work.train + work.val + work.scored) * (forward + render)
        estimates[name] = work.fits * seconds
    return estimates


def _task(spec: ModelSpec, recipe: Recipe) -> Task:
    return task_of(spec, recipe.design, recipe.features[spec.features].transform)


def _shape(spec: ModelSpec, task: Task) -> str:
    """Equal for networks that cost the same."""
    return f"{spec.kind} {task} {spec.params.model_dump(exclude=_NO_COST)}"


def _without_weights(spec: ModelSpec, task: Task) -> Any:
    with torch.device("meta"):
        return MODELS[spec.kind].build(spec.params, task)


def _work(spec: ModelSpec, design: Design) -> _Work:
    train, val, test, others = _rows(spec, design)
    levels = len(spec.test_on.levels)
    fits = levels if spec.per_snr else 1
    scored = test * (1 + len(spec.test_views)) * (levels if spec.test_each_snr and not spec.per_snr else 1)
    train, scored = (train + others, scored + others) if spec.teacher else (train, scored)
    if spec.folds:
        fits, scored = spec.folds, (every := train + val + test) // spec.folds
        train, val = round(0.8 * (every - scored)), round(0.2 * (every - scored))
    if spec.per_snr == "own_rows":
        train, val, scored = (math.ceil(count / levels) for count in (train, val, scored))
    return _Work(fits, train, val, scored)


def _rows(spec: ModelSpec, design: Design) -> tuple[int, int, int, int]:
    """Those that are trained on, validated on and tested on, and the other training rows."""
    held = [split_counts(design, label) for label in design.classes]
    train, test = (sum(own.get(split, 0) for own in held) for split in ("train", "test"))
    if spec.pretrains:
        return train, 0, 0, 0
    counts = labelled_counts(design, spec.labelled).values()
    labelled, val = (sum(own[split] for own in counts) for split in ("train", "val"))
    return labelled, val, test, train - labelled


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    """The best of a few runs, since the first pays for set-up."""
    times: list[float] = []
    while len(times) < (1 if sum(times) > 5 else 2) or (len(times) < 6 and sum(times) < 0.2):
        began = time.perf_counter()
        work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        times.append(time.perf_counter() - began)
    return min(times)


def _render_s(feature: Feature, device: torch.device) -> float:
    window = feature.window
    count = min(max(TRIAL_VALUES // window.length, 1), 32)
    iq = torch.randn(count, window.length, dtype=torch.float32 if window.real else torch.complex64, device=device)
    if (each := _seconds(lambda: feature(iq[:1]), device)) < 0.01:
        each = _seconds(lambda: feature(iq), device) / count
    return each + ROW_S + SAMPLE_S * window.length


def _time_network(spec: ModelSpec, task: Task, device: torch.device) -> _Costs:
    """Only the forward pass is timed, and the weights are not drawn, so that large networks are planned quickly."""
    network = _without_weights(spec, task)
    weights = [*network.to_empty(device=device).parameters()]
    for values in (*weights, *network.buffers()):
        values.data.fill_(1)
    count = spec.params.batch_size
    if device.type == "cpu":
        count = min(max(TRIAL_VALUES // math.prod(task.axes.values()), 2), count, 32)
    features = torch.rand(count, *task.axes.values(), device=device)
    forward = _seconds(lambda: network.loss(features) if spec.pretrains else network(features), device) / count
    size = sum(weight.nbytes for weight in weights)
    return _Costs(forward, size * UPDATE_BYTE_S if device.type == "cpu" else 0.0)


def _product_s(values: int) -> float:
    """Of two rows. A classical model's work is a product of each row with all those that it keeps."""
    rows = torch.rand(min(max(2**24 // values, 1), 256), values)
    return _seconds(lambda: rows @ rows.T, rows.device) / len(rows) ** 2
