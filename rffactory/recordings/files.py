"""Finding captures, and opening each with its reader."""

import glob
import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from rffactory.core.errors import InputError, no_such
from rffactory.core.paths import user_path
from rffactory.core.registry import READERS
from rffactory.core.settings import validate
from rffactory.recordings.faults import empty, reading
from rffactory.recordings.formats.digital_rf import PROPERTIES, read_channel
from rffactory.recordings.formats.plugged import read_plugged
from rffactory.recordings.readers.sigmf import META, samples_file
from rffactory.recordings.readers.text import SUFFIXES as TEXT_SUFFIXES
from rffactory.recordings.readers.text import is_capture
from rffactory.recordings.recording import Recording, Stated

# What people keep beside their captures.
_NOTES = {".md", ".txt", ".rst", ".log", ".json", ".yaml", ".yml", ".xml", ".ini", ".xlsx", ".pdf", ".html", ".toml"}
_NOTES |= {".docx", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".py", ".ipynb", ".sh", ".grc", ".db", ".sha256", ".md5"}
_NOTES |= {".xls", ".ods", ".odt", ".doc", ".rtf", ".pptx", ".htm", ".bmp", ".heic", ".webp", ".mp4", ".mov", ".gpx"}
_NOTES |= {".m", ".bat", ".cfg", ".conf", ".url", ".lnk", ".pyc", ".sha1", ".sha512", ".sigmf-collection"}
_NOTE_NAMES = {"readme", "license", "licence", "copying", "notes", "makefile", "sha256sums", "md5sums", "icon\r"}
_UNFINISHED = {".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp"}
_CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_DIGITAL_METADATA = re.compile(r"dmd_properties\.h5|(metadata|tmp\.\w+)@[\d.]+\.h5")
# Read as bare samples, these would give plausible nonsense.
_PACKED = {".zip", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".7z", ".rar", ".tar", ".coco", ".sigmfz"}
_UNKNOWN = {".pkl", ".pickle", ".pth", ".flac", ".mp3", ".ogg", ".w64", ".tdms", ".parquet", ".sdriq", ".ziq"}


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
    return open_stated(user_path(path), validate(Stated, given | {"variable": variable, "channel": channel}))


def open_stated(path: Path, stated: Stated) -> Recording:
    with reading(path):
        recording = read_channel(path, stated) if (path / PROPERTIES).is_file() else _read_file(path, stated)
        # Sets of rows come in many thousands of files, and their readers have already looked inside.
        if recording.rows is None:
            recording[:1]
    return recording


def _read_file(path: Path, stated: Stated) -> Recording:
    if path.is_symlink() and not path.exists():
        raise InputError(f"{path}: it is a link to {path.readlink()}, which is missing. Mend the link, or remove it.")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, not a capture. Give one of the files in it.")
    if not path.is_file():
        cause = "this is not an ordinary file" if path.exists() else "there is no such file"
        raise InputError(f"{path}: {cause}. Check the path.")
    suffix = path.suffix.lower()
    if suffix in _PACKED:
        raise InputError(f"{path}: {suffix} files cannot be read in place. Unpack it, and give what it holds.")
    kind = next((kind for kind in READERS.kinds() if suffix in READERS[kind].SUFFIXES), "")
    if not kind and suffix in _UNKNOWN | _NOTES:
        raise InputError(f"{path}: {suffix} files cannot be read. Save the capture as SigMF or as raw interleaved IQ.")
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise empty(path)
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer, not the capture. Fetch it with `git lfs pull`.")
    return read_plugged(kind, path, stated) if kind in READERS.added else READERS[kind or "raw"].read(path, stated)


def find_captures(pattern: str, folder: Path) -> list[Path]:
    """One path for each recording that a file, folder or glob names, relative to `folder`."""
    named = folder / user_path(pattern)
    if os.path.lexists(named) and not named.is_dir():
        return [named]
    if named.is_dir():
        roots = [named]
    else:
        matches = glob.glob(str(user_path(pattern)), root_dir=folder, recursive=True)  # noqa: PTH207
        roots = [folder / match for match in matches if _CLUTTER.isdisjoint(Path(match).parts)]
    if not roots:
        hint = ""
        if named.parent.is_dir() and not glob.has_magic(pattern):
            hint = f" In {named.parent} {no_such('file or folder', named.name, _few_names(named))}"
        raise InputError(f"nothing matches {named}. Paths are relative to the recipe.{hint}")
    found = {path for root in roots for path in _visible_files(root, ())}
    described = {samples_file(path) for path in found if path.suffix.lower() == META}
    channels = {path.parent for path in found if path.name == PROPERTIES}
    captures = sorted(
        path
        for path in found - described
        if _may_be_capture(path) and not (path.name.startswith("rf@") and path.parent.parent in channels)
    )
    if not captures:
        raise InputError(f"{named} holds no captures. Put SigMF, raw IQ, WAV, NumPy, MATLAB or HDF5 files in it.")
    return captures


def _may_be_capture(path: Path) -> bool:
    name, suffix = path.name.lower(), path.suffix.lower()
    if suffix in _NOTES or name in _NOTE_NAMES or name.startswith(("readme.", "~$")) or name.endswith("~"):
        return False
    if suffix in _UNFINISHED:
        return False
    if suffix in TEXT_SUFFIXES:
        return is_capture(path)
    return not _DIGITAL_METADATA.fullmatch(name)


def _visible_files(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, but not in circles. A folder that cannot be listed would hide captures, so it is a fault."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises where it may not look)
        yield path
    elif (real := path.resolve()) not in above:
        with reading(path):
            inside = list(path.iterdir())
        for child in inside:
            is_build = os.path.exists(child / "stages" / "lock")  # noqa: PTH110 (as above)
            if not child.name.startswith(".") and child.name not in _CLUTTER and not is_build:
                yield from _visible_files(child, (*above, real))


def _few_names(beside: Path) -> list[str]:
    names = [path.name for path in beside.parent.iterdir() if not path.name.startswith(".")]
    return get_close_matches(beside.name, names, n=12, cutoff=0)
