"""What networks train on."""

import dagster as dg
import torch
from pydantic import Field


class Accelerator(dg.ConfigurableResource):
    device: str = Field("", description="A torch device, such as cpu or cuda:1. Default: CUDA if there is one.")

    def torch_device(self) -> torch.device:
        return torch.device(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
