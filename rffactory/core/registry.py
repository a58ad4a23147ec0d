"""Parts by kind. A kind is a file in its package, imported when first asked for."""

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType

from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.settings import fold


@dataclass(frozen=True)
class Registry:
    noun: str
    package: str

    def kinds(self) -> tuple[str, ...]:
        return _kinds(self.package)

    def find(self, name: object, key: Key = ()) -> str:
        """The kind that `name` means."""
        if fold(name) not in self.kinds():
            raise SettingError(key, no_such(self.noun, name, self.kinds()))
        return fold(name)

    def module_name(self, kind: str) -> str:
        return f"{self.package}.{self.find(kind)}"

    def __getitem__(self, kind: str) -> ModuleType:
        return _module(self, kind)


@cache
def _module(registry: Registry, kind: str) -> ModuleType:
    return import_module(registry.module_name(kind))


@cache
def _kinds(package: str) -> tuple[str, ...]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return tuple(found.name for found in modules if found.name != "base" and not found.ispkg)


SIGNALS = Registry("signal", "rffactory.signals")
IMPAIRMENTS = Registry("impairment", "rffactory.channel")
READERS = Registry("reader", "rffactory.recordings.readers")
FEATURES = Registry("feature", "rffactory.features")
MODELS = Registry("model", "rffactory.models")
REGISTRIES = (SIGNALS, IMPAIRMENTS, READERS, FEATURES, MODELS)
