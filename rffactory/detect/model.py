"""A model folder: saved, loaded and run."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from rffactory.core.documents import file_hash, read_document, write_document, write_whole
from rffactory.core.errors import InputError, SettingError
from rffactory.core.paths import user_path
from rffactory.core.registry import MODELS
from rffactory.core.settings import validate
from rffactory.detect.capture import Capture, as_capture
from rffactory.detect.card import Card, checked_weight_count, feature_of
from rffactory.detect.novelty import Familiar, embedded, limit_for, unit
from rffactory.detect.pooling import Hearing
from rffactory.detect.result import Found, Prediction
from rffactory.detect.scenes import SceneHearing
from rffactory.detect.windows import Windows
from rffactory.features.base import Feature
from rffactory.models.blocks.classical import Fitted
from rffactory.models.blocks.detector import Cells, Detector, distinct
from rffactory.recordings.recording import Recording

CARD, WEIGHTS = "model.json", "weights.safetensors"
_FAMILIAR = [f"familiar:{name}" for name in Familiar._fields]
MAX_CARD_BYTES = 10_000_000


@dataclass(frozen=True)
class Model:
    card: Card
    network: torch.nn.Module
    familiar: Familiar | None = None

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

    @property
    def detects(self) -> bool:
        """Whether it gives boxes."""
        return isinstance(self.network, Detector)

    @cached_property
    def feature(self) -> Feature:
        return feature_of(self.card)

    def logits(self, features: torch.Tensor) -> np.ndarray:
        """(batch, *feature shape) to (batch, outputs)."""
        with torch.inference_mode():
            return self.network.eval()(features.to(self.device)).cpu().numpy()

    def output_shape(self, batch: int) -> tuple[int, ...]:
        return self.logits(torch.zeros(batch, *self.feature.shape)).shape

    def embed(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits, and the values by which a signal is found familiar; both on the CPU."""
        logits, layers = embedded(self.network, features.to(self.device))
        return logits.cpu(), torch.cat(layers, dim=1).cpu()

    def judge(self, features: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The logits, and the offsets from what is familiar."""
        logits, embeddings = self.embed(features)
        return logits.numpy(), self.offsets(embeddings)

    def offsets(self, embeddings: torch.Tensor) -> np.ndarray:
        return self.familiar.offsets(embeddings).numpy() if self.familiar else np.zeros((len(embeddings), 0))

    def is_strange(self, offsets: np.ndarray) -> np.ndarray:
        """Which single windows or boxes lie so far from every class that they are `unknown`."""
        return np.linalg.norm(offsets, axis=1) > limit_for(self.card.unknown_beyond, 1)

    def find(self, features: torch.Tensor) -> list[Found]:
        """A detector's boxes in each picture."""
        assert isinstance(self.network, Detector)
        with torch.no_grad():
            cells = Cells(*(own.cpu() for own in self.network.eval().cells(features.to(self.device))))
        return [self._found(cells.at(place)) for place in range(len(features))]

    def _found(self, cells: Cells) -> Found:
        card, (origin, step) = self.card, self.feature.pixels
        logits, boxes, embeddings = distinct(cells)
        is_named = torch.tensor([place not in card.empty_outputs for place in range(card.task.outputs)])
        best, classes = logits.double().masked_fill(~is_named, -math.inf).max(-1)
        odds = best - logits.scatter(1, classes[:, None], -math.inf).logsumexp(-1)
        confidences, order = (card.box_odds[0] * odds + card.box_odds[1]).sigmoid().sort(descending=True, stable=True)
        (low, high), lasts = card.window.band, card.window.duration
        edges = (origin + step * boxes[order].numpy()).clip([0, 0, low, low], [lasts, lasts, high, high])
        values = unit(embeddings[order])
        return Found(
            boxes=edges,
            classes=classes[order].numpy(),
            confidences=confidences.numpy(),
            embeddings=values.numpy(),
            is_strange=self.is_strange(self.offsets(values)),
            logits=cells.least_empty().numpy(),
        )

    def predict(
        self, iq: np.ndarray | Recording, sample_rate: float | str | None = None, *, false_alarms: float | None = None
    ) -> Prediction:
        """Classify a capture of any gain, rate and length. An open recording brings its own rate.

        `false_alarms` is how many an hour of background may raise: by default 6, or one in a hundred short captures.
        """
        return self.hear(as_capture(iq, sample_rate, self.card), false_alarms).prediction()

    def hear(self, capture: Capture, false_alarms: float | None) -> Hearing:
        """The scores of each of a capture's windows."""
        if not self.classes:
            raise InputError(
                "this model is only pre-trained, and has no classes. Use a model that has it as its `start`."
            )
        if false_alarms is not None and not 0 < false_alarms < math.inf:
            raise InputError(f"false alarms an hour must be over 0, but are {false_alarms}.")
        windows = Windows(capture, self.card)
        if self.detects:
            return SceneHearing(windows, lambda iq: self.find(self.feature(torch.from_numpy(iq))), false_alarms)
        return Hearing(windows, lambda iq: self.judge(self.feature(torch.from_numpy(iq))), false_alarms)

    def with_card(self, **changes: object) -> "Model":
        return replace(self, card=self.card.model_copy(update=changes))

    def save(self, folder: Path) -> None:
        weights = {name: value.cpu().contiguous() for name, value in self.network.state_dict().items()}
        weights |= dict(zip(_FAMILIAR, self.familiar or (), strict=False))
        write_whole(folder / WEIGHTS, save(weights))
        write_document(folder / CARD, self.card.model_dump() | {"weights_hash": file_hash(folder / WEIGHTS)})


def load_model(folder: str | os.PathLike[str], *, closed_set: bool = False) -> Model:
    """Load a model folder. It holds JSON and safetensors only, so loading runs no code from it.

    With `closed_set`, a signal that is unlike every class gets the nearest, and not `unknown`.
    """
    path = user_path(folder)
    if not (path / CARD).is_file():
        near = sorted(str(card.parent) for pattern in ("*", "models/*") for card in path.glob(f"{pattern}/model.json"))
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else "Give a folder like data/<recipe>/models/<name>."
        raise InputError(f"{path}: not a model folder: it has no model.json. {hint}")
    card, weights_hash, n_weights = _read_card(path / CARD)
    with suppress(OSError, SafetensorError, RuntimeError, IndexError):
        intact = weights_hash in (None, file_hash(path / WEIGHTS))
        if intact and n_weights < (path / WEIGHTS).stat().st_size:  # no vast network is built for a small file
            model = _with_weights(card, path)
            # A classical model takes any shapes from the file, so only running it shows whether they fit.
            if not isinstance(model.network, Fitted) or model.output_shape(1) == (1, card.task.outputs):
                return model.with_card(unknown_beyond=[]) if closed_set else model
    raise InputError(f"{path}: {WEIGHTS} is missing, damaged or another model's. Copy the whole folder again.")


def _read_card(path: Path) -> tuple[Card, str | None, float]:
    """With the hash of its weights, and roughly their number."""
    if path.stat().st_size > MAX_CARD_BYTES:
        raise InputError(f"{path}: over {MAX_CARD_BYTES:,} bytes, so it is no model's. Copy the folder again.")
    try:
        document = read_document(path)
        card = validate(Card, document, beside=["weights_hash"])
        return card, document.get("weights_hash"), checked_weight_count(card)
    except SettingError as error:
        raise InputError(f"{path}: {error}") from None


def _with_weights(card: Card, folder: Path) -> Model:
    model, weights = Model.untrained(card), load_file(folder / WEIGHTS)
    if all(name in weights for name in _FAMILIAR):
        model = replace(model, familiar=Familiar(*map(weights.pop, _FAMILIAR)))
    model.network.load_state_dict(weights)
    return model
