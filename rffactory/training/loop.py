"""The training loop."""

import copy
import math
import time
from dataclasses import dataclass, field

import numpy as np
import torch

from rffactory.core.errors import InputError
from rffactory.core.progress import progress
from rffactory.detect.model import Model
from rffactory.models.base import NetworkParams
from rffactory.training.batches import Batches
from rffactory.training.predictions import balanced_accuracy, predict_rows

DEFAULT_EXAMPLES = 40_000
WARM_UP = 0.1


@dataclass
class History:
    """One value per epoch. The validation lists are empty when there is no validation split."""

    train_loss: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    val_balanced_accuracy: list[float] = field(default_factory=list)
    best_epoch: int = 0
    seconds: float = 0.0


def train(model: Model, params: NetworkParams, batches: Batches, val: np.ndarray, *, title: str) -> History:
    """Leaves `model` at the epoch with the best validation score or, with no validation rows, at the last."""
    network, history, began = model.network, History(), time.monotonic()
    epochs = params.epochs or min(max(round(DEFAULT_EXAMPLES / len(batches.rows)), 8), 60)
    steps = math.ceil(len(batches.rows) / params.batch_size)
    groups = [
        {"params": [weight for weight in network.parameters() if (weight.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in ((True, params.weight_decay), (False, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, lr=params.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _rate_factor((step + 0.5) / (epochs * steps)))
    best, best_weights, note = (-math.inf, -math.inf), network.state_dict(), ""
    with progress(title, epochs * steps) as advance:
        for epoch in range(1, epochs + 1):
            network.train()
            total = torch.zeros((), device=batches.device)
            for _ in range(steps):
                features, targets = batches.next()
                loss = torch.nn.functional.cross_entropy(network(features), targets)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                schedule.step()
                total += loss.detach()
                advance(f"epoch {epoch} of {epochs}{note}")
            history.train_loss.append(float(total) / steps)
            if not math.isfinite(history.train_loss[-1]):
                raise InputError(f"{title}: the loss is not finite in epoch {epoch}. Lower `learning_rate`.")
            score = (float(epoch), 0.0)
            if len(val):
                table = predict_rows(model, batches.dataset, batches.spec.features, val)
                history.val_loss.append(float(table["loss"].mean()))
                history.val_balanced_accuracy.append(balanced_accuracy(table))
                score = (history.val_balanced_accuracy[-1], -history.val_loss[-1])
                note = f", validation {score[0]:.3f}"
            if score > best:
                best, best_weights, history.best_epoch = score, copy.deepcopy(network.state_dict()), epoch
    network.load_state_dict(best_weights)
    history.seconds = time.monotonic() - began
    return history


def _rate_factor(done: float) -> float:
    return done / WARM_UP if done < WARM_UP else (1 + math.cos(math.pi * (done - WARM_UP) / (1 - WARM_UP))) / 2
