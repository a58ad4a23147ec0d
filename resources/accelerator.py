"""What networks train on."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import dagster as dg
import torch
from pydantic import Field

from rffactory.core.errors import InputError
from rffactory.core.locks import taking_turns
from rffactory.core.memory import keep_freed_memory


class Accelerator(dg.ConfigurableResource):
    device: str = Field("", description="cpu, cuda or cuda:N. Default: RFFACTORY_DEVICE, or CUDA if there is one.")

    def torch_device(self) -> torch.device:
        """The chosen device, or an error if this machine lacks it."""
        keep_freed_memory()  # here, since whatever trains, or times a training, asks for its device first
        gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
        name = (self.device or os.environ.get("RFFACTORY_DEVICE") or ("cuda" if gpus else "cpu")).strip().lower()
        if name in ("cuda", "gpu"):
            name = "cuda:0"
        if name not in ("cpu", *gpus):
            raise InputError(f"this machine has no device {name!r}. Choose from {', '.join(['cpu', *gpus])}.")
        return torch.device(name)

    @contextmanager
    def held(self) -> Iterator[torch.device]:
        """The device. A GPU is held against every other run on this machine, and its memory is given back after."""
        device = self.torch_device()
        with _lock_of(device) if device.type == "cuda" else nullcontext():
            try:
                yield device
            except torch.OutOfMemoryError:
                raise InputError(f"{device} ran out of memory. Lower the model's `batch_size`.") from None
            finally:
                torch.cuda.empty_cache()


def _lock_of(gpu: torch.device) -> AbstractContextManager[None]:
    # Named by the GPU's own id, since its number depends on CUDA_VISIBLE_DEVICES.
    name = f"rffactory-gpu-{torch.cuda.get_device_properties(gpu).uuid}.lock"
    return taking_turns(Path(tempfile.gettempdir(), name), f"another run on {gpu}")
