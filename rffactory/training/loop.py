"""The training loop."""

import copy
import math
import time
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch

from rffactory.core.errors import InputError
from rffactory.core.progress import progress
from rffactory.core.seeds import stream
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.models.base import Autoencoder, NetworkParams
from rffactory.models.blocks.detector import Detector
from rffactory.training.batches import Batches
from rffactory.training.checkpoint import Checkpoint
from rffactory.training.predictions import predict_rows
from rffactory.training.scores import main_score


@dataclass
class History:
    """The lists have a value per epoch, or none where there was nothing to measure."""

    labelled: int = 0
    """The rows whose labels were used, validation included."""
    guessed: int = 0
    """The rows that its teacher labelled."""
    train_loss: list[float] = field(default_factory=list)
    train_accuracy: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    val_score: list[float] = field(default_factory=list)
    """Balanced accuracy, or a detector's mean average precision."""
    best_epoch: int = 0
    seconds: float = 0.0
    inference_s: float = 0.0
    """From one test example's feature to its scores."""

    def judge(self, predictions: pd.DataFrame) -> bool:
        """Add an epoch's validation. Returns whether it is the best so far."""
        if "loss" in predictions:
            self.val_loss.append(float(predictions["loss"].mean()))
        self.val_score.append(main_score(predictions))
        losses = self.val_loss or self.train_loss
        scores = [(score, -loss) for score, loss in zip(self.val_score, losses, strict=True)]
        self.best_epoch = scores.index(max(scores)) + 1
        return self.best_epoch == len(scores)


def _optimizer(network: torch.nn.Module, params: NetworkParams) -> torch.optim.Optimizer:
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": params.weight_decay},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=params.learning_rate, betas=params.betas, fused=True)


def rate_at(done: float, params: NetworkParams) -> float:
    """The learning rate when a share `done` of training is over."""
    if done < params.warm_up:
        return params.learning_rate * done / params.warm_up
    cosine = (1 + math.cos(math.pi * (done - params.warm_up) / (1 - params.warm_up))) / 2
    return params.final_rate + (params.learning_rate - params.final_rate) * cosine


def learn_from(network: torch.nn.Module, features: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Add a batch's gradients. Returns its loss and its accuracy, which is 0 unless it is a classifier."""
    mixed = features.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(features.device.type, torch.bfloat16, enabled=mixed):
        if isinstance(network, Autoencoder):
            loss, right = network.loss(features), features.new_zeros(())
        elif isinstance(network, Detector):
            loss, right = network.loss(features, targets), features.new_zeros(())
        else:
            logits = network(features)
            loss = torch.nn.functional.cross_entropy(logits, targets)
            right = (logits.argmax(1) == targets).float().mean()
    loss.backward()
    return torch.stack([loss.detach(), right])


def train(
    model: Model, batches: Batches, judged_on: Dataset, val: np.ndarray, checkpoint: Checkpoint, *, title: str
) -> History:
    """Leaves `model` at the epoch with the best score on the `val` rows or, with none, at the last."""
    network, spec, params, began = model.network, batches.spec, batches.spec.params, time.monotonic()
    epochs, steps = params.epochs_for(len(batches.rows)), math.ceil(len(batches.rows) / params.batch_size)
    optimizer, history, best_weights, note = _optimizer(network, params), History(), {}, ""
    if saved := checkpoint.load():
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best_weights = History(**saved["history"]), saved["best"]
    done = len(history.train_loss)
    with (
        progress(title, (epochs - done) * steps) as advance,
        closing(batches.over(range(done * steps, epochs * steps))) as supply,
    ):
        for epoch in range(done + 1, epochs + 1):
            torch.manual_seed(stream(judged_on.design.seed, "epoch", epoch).integers(2**32))
            network.train()
            totals = torch.zeros(2, device=batches.device)
            for step in range((epoch - 1) * steps, epoch * steps):
                for group in optimizer.param_groups:
                    group["lr"] = rate_at((step + 0.5) / (epochs * steps), params)
                optimizer.zero_grad()
                totals += learn_from(network, *next(supply))
                optimizer.step()
                advance(f"epoch {epoch} of {epochs}{note}")
            loss, accuracy = (totals / steps).tolist()
            if not math.isfinite(loss):
                raise InputError(f"{title}: the loss is not finite in epoch {epoch}. Lower `learning_rate`.")
            history.train_loss.append(loss)
            if not (spec.pretrains or model.detects):
                history.train_accuracy.append(accuracy)
            note = f", loss {loss:.3f}"
            if len(val):
                if history.judge(predict_rows(model, judged_on, spec.features, val)):
                    best_weights = copy.deepcopy(network.state_dict())
                note = f", validation {history.val_score[-1]:.3f}"
            if epoch < epochs:
                state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "best": best_weights}
                seconds = history.seconds + time.monotonic() - began
                checkpoint.save(state | {"history": vars(history) | {"seconds": seconds}})
    if best_weights:
        network.load_state_dict(best_weights)
    history.best_epoch = history.best_epoch or epochs
    return history
