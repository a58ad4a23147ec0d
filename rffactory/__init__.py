"""RF Factory: declarative datasets and models for radio machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rffactory.channel.base import ImpairmentParams
    from rffactory.core.clip import Box, Clip
    from rffactory.core.errors import InputError
    from rffactory.core.plugins import load_plugin
    from rffactory.core.registry import register
    from rffactory.core.units import Decibels, Hertz, Seconds
    from rffactory.dataset.dataset import open_dataset
    from rffactory.detect.model import load_model
    from rffactory.dsp.emd import emd
    from rffactory.exports.export import export
    from rffactory.features.base import FeatureParams
    from rffactory.models.base import NetworkParams
    from rffactory.recordings.files import open_recording
    from rffactory.signals.base import SignalParams, simulate

__all__ = [
    "Box",
    "Clip",
    "Decibels",
    "FeatureParams",
    "Hertz",
    "ImpairmentParams",
    "InputError",
    "NetworkParams",
    "Seconds",
    "SignalParams",
    "emd",
    "export",
    "load_model",
    "load_plugin",
    "open_dataset",
    "open_recording",
    "register",
    "simulate",
]

# Imported on first use, so that the command line starts without NumPy or PyTorch.
_HOMES = {
    "Clip": "core.clip",
    "Box": "core.clip",
    "FeatureParams": "features.base",
    "ImpairmentParams": "channel.base",
    "NetworkParams": "models.base",
    "SignalParams": "signals.base",
    "Hertz": "core.units",
    "Seconds": "core.units",
    "Decibels": "core.units",
    "load_plugin": "core.plugins",
    "register": "core.registry",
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
