"""RF Factory: declarative datasets and models for radio machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rffactory.core.errors import InputError
    from rffactory.dataset.dataset import open_dataset
    from rffactory.detect.model import load_model
    from rffactory.dsp.emd import emd
    from rffactory.exports.export import export
    from rffactory.recordings.files import open_recording
    from rffactory.signals.base import simulate

__all__ = ["InputError", "emd", "export", "load_model", "open_dataset", "open_recording", "simulate"]

# Imported on first use, so that the command line starts without NumPy or PyTorch.
_HOMES = {
    "InputError": "core.errors",
    "emd": "dsp.emd",
    "export": "exports.export",
    "load_model": "detect.model",
    "open_dataset": "dataset.dataset",
    "open_recording": "recordings.files",
    "simulate": "signals.base",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("rf-factory")
    if name not in _HOMES:
        raise AttributeError(f"module 'rffactory' has no attribute {name!r}")
    return getattr(import_module(f"rffactory.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
