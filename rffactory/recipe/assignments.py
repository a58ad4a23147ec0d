"""`--set KEY=VALUE`."""

import copy
from difflib import get_close_matches
from typing import Any

from rffactory.core.errors import InputError, Key, dotted, no_such
from rffactory.core.settings import fold
from rffactory.recipe.draft import MERGED, SELECTORS, Draft
from rffactory.recipe.keys import KEYS
from rffactory.recipe.yaml_text import MAX_DEPTH, MAX_TEXT, parse_yaml


def apply_setting(draft: Draft, assignment: str) -> None:
    """Apply `KEY=VALUE`: a dotted key, with numbers for places in lists, and a YAML value. `null` removes the key.

    `--KEY=VALUE` is the same, for a key that has an option of its own.
    """
    origin = assignment if assignment.startswith("--") else f"--set {assignment}"
    path, equals, source = assignment.removeprefix("--").partition("=")
    if not equals or not path.strip():
        raise InputError(f"{origin}: write KEY=VALUE, such as models.best.epochs=5.")
    parts = path.strip().replace("[", ".").replace("]", "").split(".")
    if len(parts) > MAX_DEPTH or len(path) > MAX_TEXT:
        raise InputError(f"--set {path[:80]}…: no key is so long. Write one such as models.best.epochs.")
    for section in MERGED if fold(parts[0]) not in KEYS else ():
        if isinstance(entries := draft.text.get(section), dict) and parts[0] in entries:
            raise InputError(f"{origin}: {parts[0]} is under `{section}`. Write {section}.{path.strip()}.")
    last = fold(parts[-1]) if fold(parts[-1]).isidentifier() else "value"  # some keys' values are always text
    value = next(iter(parse_yaml(f"{last}: {source}", origin)[0].values()))
    key: Key = ()
    parent: Any = draft.text
    for part in parts:
        place = _place(parent, part, key, origin)
        key = (*key, fold(place) if isinstance(place, str) else place)
        if len(key) == len(parts):
            break
        child = parent[place] if isinstance(parent, list) else parent.get(place)
        if child is None:
            is_entry = len(key) == 2 and key[0] in MERGED and fold(parts[-1]) not in SELECTORS
            if is_entry and (near := get_close_matches(part, parent, 1, 0.7)):
                raise InputError(
                    f"{origin}: {key[0]} has no {part!r}. Did you mean {near[0]!r}? To add it, set it whole."
                )
            child, draft.origins[key] = {}, origin
        # A copy, since a YAML alias may share the original with another key.
        parent[place] = {"kind": child} if isinstance(child, str) and len(key) == 2 else copy.copy(child)
        parent = parent[place]
    if value is not None:
        parent[place] = value
    elif isinstance(parent, list) or place in parent:
        del parent[place]
    else:
        raise InputError(f"{origin}: nothing to remove: {no_such('key', place, parent)}")
    draft.origins = {known: where for known, where in draft.origins.items() if known[: len(key)] != key}
    draft.origins[key] = origin
    draft.check_size()


def _place(parent: object, part: str, key: Key, origin: str) -> Any:
    """The index or name in `parent` that `part` means."""
    if isinstance(parent, list):
        if not part.isdecimal() or int(part) >= len(parent):
            raise InputError(f"{origin}: {dotted(key)} is a list of {len(parent)}. Give a place in it, from 0.")
        return int(part)
    if not isinstance(parent, dict):
        raise InputError(f"{origin}: {dotted(key)} is a single value, with no {part!r} in it. Set it whole.")
    if part in parent:
        return part
    return next((name for name in parent if fold(name) == fold(part)), part if key else fold(part))
