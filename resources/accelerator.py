"""What networks train on."""

import ctypes
import platform

import dagster as dg
import torch
from pydantic import Field


class Accelerator(dg.ConfigurableResource):
    device: str = Field("", description="A torch device, such as cpu or cuda:1. Default: CUDA if there is one.")

    def torch_device(self) -> torch.device:
        device = torch.device(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if device.type == "cpu" and platform.libc_ver()[0] == "glibc":
            _keep_freed_memory()
        return device


def _keep_freed_memory() -> None:
    """By default each large tensor goes back to the system, and faulting its pages in again takes a fifth of a step."""
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
    ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)
