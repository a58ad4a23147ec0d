"""A recipe as plain data, with `extends` applied, and where each key came from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rffactory.core.errors import InputError, Key, SettingError, no_such
from rffactory.core.paths import user_path
from rffactory.core.settings import as_mapping, fold
from rffactory.recipe.yaml_text import MAX_BYTES, parse_yaml

BUNDLED = Path(__file__).parents[1] / "pipelines" / "recipes"
SUFFIXES = (".yaml", ".yml")
MAX_ENTRIES = 256
MAX_PARENTS = 16
MERGED = ("classes", "features", "models", "views", "sweeps")
"""The sections whose entries a child recipe merges with its parent's."""
SELECTORS = ("kind", "simulate", "recordings", "components", "background")
"""The keys that say what kind of thing an entry is."""
_PATHS = ("recordings", "labels", "plugins")


@dataclass
class Draft:
    file: Path
    text: dict[str, Any]
    origins: dict[Key, str]

    @property
    def folder(self) -> Path:
        """What paths are relative to. A bundled recipe has none of its own, so those given to it start from here."""
        return Path.cwd() if self.file.parent == BUNDLED else self.file.absolute().parent

    def locate(self, error: SettingError) -> InputError:
        key = tuple(fold(part) if isinstance(part, str) else part for part in error.key)
        known = (self.origins[key[:size]] for size in range(len(key), 0, -1) if key[:size] in self.origins)
        return InputError(f"{next(known, self.file)}: {error}")

    def check_size(self) -> None:
        for section in ("features", "models", "views", "sweeps", "embeddings"):
            if isinstance(entries := self.text.get(section), dict) and len(entries) > MAX_ENTRIES:
                cause = f"has {len(entries):,} entries, over the limit of {MAX_ENTRIES}. Divide them among recipes."
                raise self.locate(SettingError((section,), cause))


def recipe_files(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in files if path.name[0] != "." and path.stem not in ("dagster", "workspace"))


def find_recipe(name: str, folder: Path = Path()) -> Path:
    """A recipe file, or a bundled recipe by name."""
    bundled = {path.stem: path for path in recipe_files(BUNDLED)}
    path = folder / user_path(name)
    if not os.path.isfile(path) and name in bundled:  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return bundled[name]
    for candidate in (path, *(Path(f"{path}{suffix}") for suffix in SUFFIXES)):
        if os.path.isfile(candidate):  # noqa: PTH113
            return candidate
    raise InputError(f"{name}: no such recipe file, and {no_such('bundled recipe', name, bundled)}")


def read_draft(file: Path, children: tuple[Path, ...] = ()) -> Draft:
    try:
        with file.open("rb") as stream:
            data, lines = parse_yaml(stream.read(MAX_BYTES + 1), str(file))
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}.") from None
    draft = Draft(file, {}, {key: f"{file}:{line}" for key, line in lines.items()})
    try:
        if not isinstance(data, dict):
            raise SettingError((), "a recipe is a list of `name: value` lines, with sample_rate, length and classes.")
        draft.text = as_mapping(data, ())
        if (parent := draft.text.pop("extends", None)) is not None:
            _inherit(draft, str(parent), (*children, file.resolve()))
    except SettingError as error:
        raise draft.locate(error) from None
    draft.text = {name: value for name, value in draft.text.items() if value is not None}
    draft.check_size()
    return draft


def _inherit(draft: Draft, name: str, children: tuple[Path, ...]) -> None:
    try:
        file = find_recipe(name, draft.file.parent)
    except InputError as error:
        raise SettingError(("extends",), str(error)) from None
    if file.resolve() in children:
        raise SettingError(("extends",), f"{file} leads back to this recipe. Break the circle.")
    if len(children) > MAX_PARENTS:
        raise SettingError(("extends",), f"makes a chain of over {MAX_PARENTS} parents. Merge some of them.")
    parent = read_draft(file, children)
    text = _rebased(parent.text, parent.folder, draft.folder)
    text.pop("name", None)
    for section, value in draft.text.items():
        if section in MERGED and value and isinstance(value, dict) and isinstance(text.get(section), dict):
            merged = {entry: _overlay(text[section].get(entry), new, (section, entry)) for entry, new in value.items()}
            value = {entry: new for entry, new in (text[section] | merged).items() if new is not None}
        text[section] = value
    draft.text, draft.origins = text, parent.origins | draft.origins


def _overlay(old: object, new: object, key: Key) -> object:
    """An entry keeps the settings that it inherits, unless it becomes another kind of thing."""
    old = {"kind": old} if isinstance(old, str) else old
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    old, new = as_mapping(old, key), as_mapping(new, key)
    if any(
        name not in old or (name in ("kind", "simulate") and old[name] != new[name]) for name in new.keys() & SELECTORS
    ):
        return new
    return {name: value for name, value in (old | new).items() if value is not None}


def _rebased(data: Any, old: Path, new: Path, *, is_path: bool = False) -> Any:
    """`data` with its recordings' paths, which are relative to `old`, made relative to `new`."""
    if isinstance(data, dict):
        return {name: _rebased(value, old, new, is_path=fold(name) in _PATHS) for name, value in data.items()}
    if isinstance(data, list):
        return [_rebased(item, old, new, is_path=is_path) for item in data]
    if is_path and isinstance(data, str) and not data.startswith("~"):
        return str(Path(os.path.relpath(old.resolve(), new.resolve()), data))
    return data
