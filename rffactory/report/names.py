"""Names as pictures and pages write them."""

import re
from collections.abc import Iterable

from rffactory.recipe.schema import level_name


def short(name: str, size: int = 24) -> str:
    """`name` without its middle if it is too long, since like names differ at one end or the other."""
    return name if len(name) <= size else f"{name[: (size - 1) // 2]}…{name[-(size // 2) :]}"


def distinct(names: Iterable[str], size: int = 24) -> list[str]:
    """Short forms that differ. Long names lose the words that all start or end with, and at worst get numbers."""
    parts = [re.split(r"(?=[ _-])", name) for name in names]
    if len(parts) > 1 and max(len("".join(own)) for own in parts) > size:
        for end in (0, -1):
            while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
                parts = [own[:-1] if end else own[1:] for own in parts]
        parts = [[own[0].lstrip(" _-"), *own[1:]] for own in parts]
    shown = [short("".join(own), size) for own in parts]
    if len(set(shown)) < len(shown):
        return [f"{number}. {short(name, size - 4)}" for number, name in enumerate(shown, 1)]
    return shown


def words(key: str) -> str:
    """`snr_matches_label` is `SNR matches label`."""
    return key.replace("_", " ").capitalize().replace("Snr", "SNR")


def level_title(level: str) -> str:
    """An SNR, as `metrics.json` names it, with its unit."""
    return level if level == "clean" else f"{level} dB"


def snr_title(snr_db: float) -> str:
    return level_title(level_name(round(snr_db, 1)))
