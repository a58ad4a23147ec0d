"""Parts by kind. Ours is a file in its package, imported when first asked for; a user's is a class."""

import pkgutil
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from rffactory.core.errors import InputError, Key, SettingError, no_such
from rffactory.core.fingerprint import OF_PLUGIN
from rffactory.core.plugins import load_installed, source_hash
from rffactory.core.settings import fold

Part = TypeVar("Part", bound=type)


@dataclass(frozen=True, eq=False)
class Registry:
    noun: str
    package: str
    needs: tuple[str, ...]
    """What a part defines."""
    base: str | None = None
    """The class in the package's `base` that a part's `Params` derive from."""
    added: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Plugins' parts, each with the hash of its source."""
    _imported: dict[str, Any] = field(default_factory=dict)

    def kinds(self) -> tuple[str, ...]:
        load_installed()
        return (*self.added, *_kinds(self.package))

    def find(self, name: object, key: Key = ()) -> str:
        """The kind that `name` means."""
        if fold(name) not in self.kinds():
            if self is SIGNALS and (family := _family_of(fold(name))):
                raise SettingError(key, f"{name!r} is one of a family. Write {family[0]}, with `order: {family[1]}`.")
            hint = "" if len(key) > 1 else " If it is a plugin's, name the plugin with --plugin or rf.load_plugin."
            raise SettingError(key, no_such(self.noun, name, self.kinds()) + hint)
        return fold(name)

    def module_name(self, kind: str) -> str:
        """What stands for its code in a fingerprint."""
        kind = self.find(kind)
        return OF_PLUGIN + self.added[kind][1] if kind in self.added else f"{self.package}.{kind}"

    def __getitem__(self, kind: str) -> Any:
        if module := self._imported.get(kind):
            return module
        if (kind := self.find(kind)) in self.added:
            return self.added[kind][0]
        return self._imported.setdefault(kind, import_module(f"{self.package}.{kind}"))

    def add(self, kind: str, part: Any) -> None:
        title = f"the {self.noun} {part.__name__}"
        if kind in _kinds(self.package):
            raise InputError(f"{title} would replace our own {kind!r}. Give it another name.")
        if kind in self.added and (other := self.added[kind][0].__module__) != part.__module__:
            raise InputError(f"{title} has the name of one in {other.removeprefix('rffactory_plugin_')}. Rename one.")
        if self.base:
            base = getattr(import_module(f"{self.package}.base"), self.base)
            part.Params = getattr(part, "Params", base)
            if not issubclass(part.Params, base):
                raise InputError(f"{title} has Params that do not derive from rf.{self.base}.")
        if missing := [name for name in self.needs if not hasattr(part, name)]:
            raise InputError(f"{title} does not define {' or '.join(missing)}. Add that.")
        file = Path(getattr(sys.modules.get(part.__module__), "__file__", None) or "")
        self.added[kind] = part, source_hash(file) if file.is_file() else ""


def register(noun: str, kind: str | None = None) -> Callable[[Part], Part]:
    """Make a class a `signal`, `impairment`, `reader`, `feature` or `model`. Its kind is its name in snake case."""
    registries = {registry.noun: registry for registry in REGISTRIES}
    if noun not in registries:
        raise InputError(f'{no_such("part", noun, registries)} Write @rf.register("signal"), say.')

    def add(part: Part) -> Part:
        registries[noun].add(fold(kind or re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", part.__name__)), part)
        return part

    return add


def _family_of(name: str) -> tuple[str, str] | None:
    """Of a name such as `qpsk`, `16qam` or `qam64`."""
    name = {"bpsk": "2psk", "qpsk": "4psk"}.get(name, name)
    found = re.fullmatch(r"(\d*)_?(a?psk|qam|g?fsk|ask)_?(\d*)", name)
    return (found[2], found[1] or found[3]) if found and (found[1] or found[3]) else None


@cache
def _kinds(package: str) -> tuple[str, ...]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return tuple(found.name for found in modules if found.name != "base" and not found.ispkg)


SIGNALS = Registry("signal", "rffactory.signals", ("generate",), "SignalParams")
IMPAIRMENTS = Registry("impairment", "rffactory.channel", ("apply",), "ImpairmentParams")
READERS = Registry("reader", "rffactory.recordings.readers", ("SUFFIXES", "read"))
FEATURES = Registry("feature", "rffactory.features", ("axes", "compute"), "FeatureParams")
MODELS = Registry("model", "rffactory.models", ("build",), "NetworkParams")
REGISTRIES = (SIGNALS, IMPAIRMENTS, READERS, FEATURES, MODELS)
