"""The names of a recipe and of its features, models, views, sweeps and embeddings."""

import re
from collections.abc import Mapping
from typing import Any

from rffactory.core.errors import Key, SettingError

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def check_name(name: str, key: Key) -> str:
    """A name that becomes a folder and part of a Dagster key."""
    if not _NAME.fullmatch(name):
        raise SettingError(key, f"{name!r} cannot be a name. Use up to 64 letters, digits, `_` and `-`.")
    return name


def as_identifier(name: str) -> str:
    """Names that agree in this form would share a folder on some disk, or an op in Dagster."""
    return name.lower().replace("-", "_")


def named(text: dict[str, Any], section: str) -> list[tuple[str, Any, Key]]:
    """The name, settings and key of each entry of `section`."""
    entries = text.get(section, {})
    if not isinstance(entries, Mapping):
        raise SettingError((section,), "needs a line for each entry, as `name: {settings}`, and no `-` before it.")
    seen: dict[str, str] = {}
    for name in entries:
        if seen.setdefault(as_identifier(check_name(name, (section, name))), name) != name:
            raise SettingError((section, name), f"is too like {seen[as_identifier(name)]!r}. Rename one.")
    return [(name, settings, (section, name)) for name, settings in entries.items()]
