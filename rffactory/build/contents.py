"""The files of a finished stage: listed, verified, and deleted without touching anything beside them."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rffactory.core.documents import PARTIAL, file_hash, read_document
from rffactory.dataset.layout import MANIFEST, SCRATCH, Listed


def list_files(folder: Path, hashes: dict[str, str]) -> dict[str, Listed]:
    """All but the scratch folder and what a killed writer left. Those in `hashes` are not read again."""
    files = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name.endswith(PARTIAL):
            path.unlink(missing_ok=True)
        elif path.is_file() and not name.startswith(f"{SCRATCH}/"):
            status = path.stat()
            files[name] = Listed(
                bytes=status.st_size, hash=hashes.get(name) or file_hash(path), written_ns=status.st_mtime_ns
            )
    return files


def is_intact(folder: Path, files: dict[str, Listed]) -> bool:
    """A file is read only if its time has changed, as in a copy, and then gets its time back."""
    for name, listed in files.items():
        path = folder / name
        if not path.is_file() or (status := path.stat()).st_size != listed["bytes"]:
            return False
        if status.st_mtime_ns != listed["written_ns"]:
            if file_hash(path) != listed["hash"]:
                return False
            with suppress(PermissionError):
                os.utime(path, ns=(status.st_atime_ns, listed["written_ns"]))
    return True


def used_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def remove_stage(folder: Path) -> None:
    """What a user has put in a finished stage stays. An unfinished one has never been shown to them."""
    if (folder / MANIFEST).exists():
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        remove_files(folder, [*read_document(folder / MANIFEST)["files"], MANIFEST])
    elif (folder / SCRATCH).exists():
        shutil.rmtree(folder)


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """And then the folders that this leaves empty."""
    for name in names:
        if (folder / name).parent.resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(inner).rmdir()
