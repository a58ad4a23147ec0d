"""Writing new files so that they appear whole, or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rffactory.core.errors import InputError
from rffactory.core.units import show


@contextmanager
def new_files(paths: Sequence[Path], n_bytes: int) -> Iterator[Path]:
    """Yields a hidden folder beside `paths`. What is written there under their names is moved out in their order."""
    refuse_existing(paths)
    folder = paths[0].parent
    folder.mkdir(parents=True, exist_ok=True)
    if n_bytes > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{paths[0]} needs {show(n_bytes, 'B')}, and its disk has {show(free, 'B')}. "
            "Make room, or write it elsewhere."
        )
    with TemporaryDirectory(prefix=".export-", suffix=".partial", dir=folder) as name:
        yield Path(name)
        refuse_existing(paths)
        for path in paths:
            if (written := Path(name, path.name)).exists():
                written.rename(path)


def refuse_existing(paths: Sequence[Path]) -> None:
    if path := next(filter(os.path.lexists, paths), None):
        raise InputError(f"{path} is there already. Delete it, or give another name.")
