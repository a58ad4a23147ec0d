"""Publishing a build by replacing one link, and clearing away old ones."""

import os
import re
import shutil
import time
from pathlib import Path

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint
from rffactory.dataset.layout import Layout

KEPT_BUILDS = 3
RESUMABLE_S = 7 * 86_400
PUBLIC = ("examples.parquet", "raw.zarr", "mixed.zarr", "features", "models", "report")
_BUILD = re.compile(r"[0-9a-f]{16}")
# Not models: they are small beside the time that they took, and are found again when their settings come back.
_CLEARED_STAGE = re.compile(r"(recordings|examples|raw|mixed|features|report)-([\w-]+-)?[0-9a-f]{16}")


def claim(root: Path) -> None:
    """Refuse a folder in which publishing would have to replace something that is not a link of ours."""
    for path in (root / name for name in ("current", *PUBLIC)):
        if path.exists() and not path.is_symlink():
            raise InputError(f"{path} is in the way of the build. Move it, or choose another folder with --data.")


def publish(root: Path, layout: Layout) -> None:
    names = {key: folder.name for key, folder in layout.stages.items()}
    build = root / "builds" / fingerprint(names)
    build.mkdir(parents=True, exist_ok=True)
    for key, folder in layout.stages.items():
        if key == "examples":
            _link(build / "examples.parquet", folder / "examples.parquet")
        elif (folder / "array.zarr").exists():
            _link(build / f"{key}.zarr", folder / "array.zarr")
        elif key.startswith("models/"):
            # A real folder, so that `cp -r` copies the model and not a link to it.
            shutil.copytree(folder, build / key, copy_function=_hard_link, dirs_exist_ok=True)
        elif key == "report":
            _link(build / key, folder)
    write_document(build / "build.json", vars(layout) | {"stages": names})
    for name in PUBLIC:
        if (build / name).exists():
            _link(root / name, root / "current" / name)
    _link(root / "current", build)
    for name in PUBLIC:
        if not (root / name).exists():
            (root / name).unlink(missing_ok=True)
    _clear_old(root, build)


def _link(path: Path, target: Path) -> None:
    """Make or replace a relative link in one step."""
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.symlink_to(os.path.relpath(target, path.parent), target_is_directory=target.is_dir())
    partial.replace(path)


def _hard_link(source: str, target: str) -> None:
    if Path(target).exists() and Path(target).samefile(source):
        return
    Path(target).unlink(missing_ok=True)
    os.link(source, target)


def _clear_old(root: Path, current: Path) -> None:
    """Keep the latest builds, and the latest complete one. What was never published has a week to resume."""
    records = sorted(root.glob("builds/*/build.json"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    stages = {record.parent: read_document(record)["stages"] for record in records}
    complete = [build for build in stages if "report" in stages[build]]
    kept = {current, *list(stages)[:KEPT_BUILDS], *complete[:1]}
    needed = {name for build in kept for name in stages[build].values()}
    dropped = {name for build in stages.keys() - kept for name in stages[build].values()}
    for build in (root / "builds").iterdir():
        if build not in kept and _BUILD.fullmatch(build.name):
            shutil.rmtree(build)
    for folder in (root / "stages").iterdir():
        stale = folder.name in dropped or time.time() - folder.stat().st_mtime > RESUMABLE_S
        if stale and folder.name not in needed and _CLEARED_STAGE.fullmatch(folder.name):
            shutil.rmtree(folder)
