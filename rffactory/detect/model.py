"""A model folder: saved, loaded and run."""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError, SettingError
from rffactory.core.registry import FEATURES, MODELS
from rffactory.core.settings import validate
from rffactory.detect.capture import as_capture
from rffactory.detect.card import Card
from rffactory.detect.pooling import predict_capture
from rffactory.detect.result import Prediction
from rffactory.features.base import Feature
from rffactory.recordings.recording import Recording


@dataclass(frozen=True)
class Model:
    card: Card
    network: torch.nn.Module

    @classmethod
    def untrained(cls, card: Card) -> "Model":
        module = MODELS[card.kind]
        return cls(card, module.build(validate(module.Params, card.settings), card.task))

    @property
    def classes(self) -> list[str]:
        return self.card.classes

    @property
    def device(self) -> torch.device:
        return next(chain(self.network.parameters(), self.network.buffers())).device

    @cached_property
    def feature(self) -> Feature:
        card = self.card
        return Feature(
            card.feature_kind, validate(FEATURES[card.feature_kind].Params, card.feature_settings), card.window
        )

    def logits(self, features: torch.Tensor) -> np.ndarray:
        """(batch, *feature shape) to (batch, outputs)."""
        with torch.inference_mode():
            return self.network.eval()(features.to(self.device)).cpu().numpy()

    def predict(self, iq: np.ndarray | Recording, sample_rate: float | str | None = None) -> Prediction:
        """Classify a capture of any gain, rate and length. An open recording brings its own rate."""
        if not self.classes:
            raise InputError(
                "this model is only pre-trained, and has no classes. Use a model that has it as its `start`."
            )
        capture = as_capture(iq, sample_rate, self.card)
        return predict_capture(capture, self.card, lambda batch: self.logits(self.feature(torch.from_numpy(batch))))

    def save(self, folder: Path) -> None:
        weights = {name: value.cpu().contiguous() for name, value in self.network.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")
        write_document(folder / "model.json", self.card.model_dump())


def load_model(folder: str | os.PathLike[str]) -> Model:
    """Load a model folder. It holds JSON and safetensors only, so loading runs no code from it."""
    path = Path(folder).expanduser()
    if not (path / "model.json").is_file():
        near = sorted(str(card.parent) for pattern in ("*", "models/*") for card in path.glob(f"{pattern}/model.json"))
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else "Give a folder like data/<recipe>/models/<name>."
        raise InputError(f"{path}: not a model folder: it has no model.json. {hint}")
    try:
        model = Model.untrained(validate(Card, read_document(path / "model.json")))
    except SettingError as error:
        raise InputError(f"{path / 'model.json'}: {error}") from None
    try:
        model.network.load_state_dict(load_file(path / "weights.safetensors"))
    except (OSError, SafetensorError, RuntimeError):
        raise InputError(
            f"{path}: weights.safetensors is missing, damaged or another model's. Copy the whole folder again."
        ) from None
    return model
