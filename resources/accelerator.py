"""What networks train on."""

import dagster as dg
import torch
from pydantic import Field

from rffactory.core.memory import keep_freed_memory


class Accelerator(dg.ConfigurableResource):
    device: str = Field("", description="A torch device, such as cpu or cuda:1. Default: CUDA if there is one.")

    def torch_device(self) -> torch.device:
        keep_freed_memory()
        return torch.device(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
