"""Faults that the user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

Key = tuple[str | int, ...]


class InputError(ValueError):
    """Bad input: the message gives the place, the cause and the fix."""


class SettingError(InputError):
    """A bad value at `key`. The recipe loader adds the file and line."""

    def __init__(self, key: Key, cause: str) -> None:
        super().__init__(key, cause)
        self.key = key
        self.cause = cause

    def __str__(self) -> str:
        return f"{dotted(self.key)}: {self.cause}" if self.key else self.cause


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def no_such(noun: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is unknown, with the nearest valid name and the whole choice."""
    names = sorted(valid)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choice = f" Choose from {', '.join(names)}." if names else ""
    return f"there is no {noun} called {name!r}.{hint}{choice}"


def raise_together(problems: list[str]) -> None:
    """Report every problem at once, so that one attempt finds them all."""
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
