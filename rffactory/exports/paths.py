"""Keeping the user's own folders out of what is handed to others."""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from rffactory.core.settings import fold
from rffactory.dataset.dataset import Dataset

_PATH_KEYS = ("recordings", "labels", "plugins")


def path_hider(dataset: Dataset) -> Callable[[str], str]:
    """A function that takes out of a text the folder that all the recordings share, and the home folder.

    Recordings that differ keep names that differ. Case is ignored, since a group may be a folder in lower case.
    """
    folders = {path.parent for entry in dataset.catalog.files.values() if (path := Path(entry.name)).is_absolute()}
    shared = Path(os.path.commonpath(folders) if folders else "/")
    hidden = [(rf"{re.escape(str(shared))}(/|$)", "")] if shared.name else []
    hidden += [(rf"{re.escape(str(Path.home()))}(?![\w.-])", "~")] if Path.home().name else []

    @cache
    def hide(text: str) -> str:
        for pattern, shown in hidden:
            text = re.sub(rf"(?<![\w.-]){pattern}", shown, text, flags=re.IGNORECASE)
        return text

    return hide


def with_bare_names(recipe: Any, *, is_path: bool = False) -> Any:
    """A recipe's text, with each path that leads out of the recipe's folder cut to its last part."""
    if isinstance(recipe, dict):
        return {key: with_bare_names(value, is_path=fold(key) in _PATH_KEYS) for key, value in recipe.items()}
    if isinstance(recipe, list):
        return [with_bare_names(item, is_path=is_path) for item in recipe]
    return Path(recipe).name if is_path and str(recipe).startswith(("/", "~", "../")) else recipe
