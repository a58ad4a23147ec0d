"""Finding captures, and opening each with its reader."""

import glob
import os
from difflib import get_close_matches
from pathlib import Path

from rffactory.core.errors import InputError, no_such
from rffactory.core.registry import READERS
from rffactory.core.settings import validate
from rffactory.recordings.recording import Recording, Stated

# What people keep beside their captures.
_NOTES = {".md", ".txt", ".rst", ".log", ".json", ".yaml", ".yml", ".xml", ".ini", ".csv", ".xlsx", ".pdf", ".html"}
_NOTES |= {".docx", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".py", ".ipynb", ".sh", ".grc", ".db", ".sha256", ".md5"}
_NOTE_NAMES = {"readme", "license", "licence", "notes", "makefile"}
# Read as bare samples, these would give plausible nonsense.
_CONTAINERS = {".wav", ".npy", ".npz", ".mat", ".h5", ".hdf5", ".pt", ".sigmf", ".zip", ".gz", ".xz", ".zst", ".tar"}


def open_recording(
    path: str | os.PathLike[str],
    sample_rate: float | str | None = None,
    datatype: str | None = None,
    center_frequency: float | str | None = None,
    variable: str | None = None,
    channel: int | None = None,
) -> Recording:
    """Open a capture without reading it. Slices are complex64, with integers scaled to ±1."""
    given = {"sample_rate": sample_rate, "datatype": datatype, "center_frequency": center_frequency}
    given |= {"variable": variable, "channel": channel}
    return open_stated(Path(path).expanduser(), validate(Stated, given))


def open_stated(path: Path, stated: Stated) -> Recording:
    if not path.is_file():
        raise InputError(f"{path}: {'this is a folder, not a capture' if path.is_dir() else 'there is no such file'}.")
    suffix = path.suffix.lower()
    reader = next((READERS[kind] for kind in READERS.kinds() if suffix in READERS[kind].SUFFIXES), None)
    if reader is None and suffix in _CONTAINERS | _NOTES:
        raise InputError(f"{path}: {suffix} files cannot be read. Save the capture as SigMF or as raw interleaved IQ.")
    try:
        recording = (reader or READERS["raw"]).read(path, stated)
        recording[:1]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    return recording


def find_captures(pattern: str, folder: Path) -> list[Path]:
    """The captures that a file, folder or glob names, relative to `folder`. A SigMF pair counts once."""
    named = folder / Path(pattern).expanduser()
    if named.is_file():
        return [named]
    matches = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    roots = [named] if named.is_dir() else [folder / match for match in matches]
    if not roots:
        hint = ""
        if named.parent.is_dir() and not glob.has_magic(pattern):
            hint = f" In {named.parent} {no_such('file or folder', named.name, _few_names(named))}"
        raise InputError(f"nothing matches {named}. Paths are relative to the recipe.{hint}")
    found = {path for root in roots for path in (_visible_files(root) if root.is_dir() else [root])}
    captures = sorted(
        path
        for path in found
        if path.suffix.lower() not in _NOTES
        and path.name.lower() not in _NOTE_NAMES
        and not any(path != meta and meta in found for meta in map(path.with_suffix, (".sigmf-meta", ".SIGMF-META")))
    )
    if not captures:
        raise InputError(f"{named} holds no captures. Put SigMF or raw IQ files in it.")
    return captures


def _visible_files(folder: Path) -> list[Path]:
    below = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207 (unlike Path.glob, it skips hidden names)
    return [folder / name for name in below if not (folder / name).is_dir()]


def _few_names(beside: Path) -> list[str]:
    names = [path.name for path in beside.parent.iterdir() if not path.name.startswith(".")]
    return get_close_matches(beside.name, names, n=12, cutoff=0)
