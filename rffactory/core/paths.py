"""Paths as users write them."""

import os
from pathlib import Path

from rffactory.core.errors import InputError

MAX_NAME_BYTES, MAX_PATH_BYTES = 255, 2000


def user_path(text: str | os.PathLike[str]) -> Path:
    """With `~` expanded. One that no disk could have is refused here, since `pathlib` raises at any later use."""
    try:
        path = Path(text).expanduser()
        raw = os.fsencode(path)
    except RuntimeError:
        raise InputError(
            f"{text}: there is no such home folder. If a name begins with ~, give its folder too."
        ) from None
    except UnicodeEncodeError:
        raw = b"\0"
    if b"\0" in raw or len(raw) > MAX_PATH_BYTES or max(map(len, raw.split(b"/"))) > MAX_NAME_BYTES:
        raise InputError(f"{os.fspath(text)[:80]!r} is too long for a path, or has a character that none may. Mend it.")
    return path
