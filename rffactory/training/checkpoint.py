"""The state of a training at the end of an epoch, from which a killed run goes on."""

import io
import time
from pathlib import Path
from typing import Any

import torch

from rffactory.core.documents import write_whole

MOST_SHARE = 0.05  # of the training's time


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path, self._due = path, 0.0

    def load(self) -> dict[str, Any] | None:
        return torch.load(self.path, "cpu", weights_only=True) if self.path.exists() else None

    def save(self, state: dict[str, Any]) -> None:
        """Unless the epochs are so short that saving each would slow them."""
        if (began := time.monotonic()) >= self._due:
            torch.save(state, content := io.BytesIO())
            write_whole(self.path, content.getbuffer())
            self._due = began + (time.monotonic() - began) / MOST_SHARE
