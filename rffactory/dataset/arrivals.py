"""What a sensor needs to know of a recipe's captures, without reading them."""

from pathlib import Path

import psutil

from rffactory.core.fingerprint import fingerprint
from rffactory.dataset.sources import Opened
from rffactory.recipe.schema import Recipe


def files_of(recipe: Recipe, opened: dict[str, list[Opened]]) -> list[Path]:
    """The captures, their metadata, and the tables that list them."""
    recordings = [file.recording for files in opened.values() for file in files]
    named = (
        recipe.folder / Path(one).expanduser() for _, source in recipe.design.recorded() for one in source.patterns
    )
    paths = {*filter(Path.is_file, named), *(path for one in recordings for path in (one.named, *one.files))}
    return sorted(path.absolute() for path in paths)


def state_of(files: list[Path]) -> str:
    """Changes when one is added, removed or written."""
    return fingerprint([(str(path), (status := path.stat()).st_size, status.st_mtime_ns) for path in files])


def being_written(files: list[Path]) -> str | None:
    """One that a process on this machine has open for writing, such as a copy that has stalled."""
    wanted = {str(path.resolve()) for path in files}
    held = (file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ())
    return next((file.path for file in held if file.path in wanted and getattr(file, "mode", "w") != "r"), None)
