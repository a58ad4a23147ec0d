"""Publishing a build by replacing one link, and clearing away old ones."""

import os
import re
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

from rffactory.build.contents import remove_files, remove_stage
from rffactory.core.documents import write_document
from rffactory.core.errors import InputError
from rffactory.dataset.layout import BUILD_ID, RECORD, Layout, builds_in

RESUMABLE_S = 7 * 86_400
PUBLIC = ("examples.parquet", "raw.zarr", "mixed.zarr", "features", "models", "report")
_STAGE = re.compile(r"(recordings|examples|raw|mixed|audit|features|models|trials|report)-([\w-]+-)?[0-9a-f]{16}")


def claim(root: Path) -> None:
    """Refuse a folder in which publishing would have to replace something that is not a link of ours."""
    for path in (root / name for name in ("current", *PUBLIC)):
        if path.exists() and not path.is_symlink():
            raise InputError(f"{path} is in the way of the build. Move it, or choose another folder with --data.")
    builds_in(root)  # which refuses those of a newer format


def publish(root: Path, layout: Layout, *, captures: str) -> None:
    """`captures` is the state of the recipe's files, by which a sensor knows that they have been built."""
    build = root / "builds" / layout.build_id
    build.mkdir(parents=True, exist_ok=True)
    for key, folder in layout.stages.items():
        if key == "examples":
            link(build / "examples.parquet", folder / "examples.parquet")
        elif (folder / "array.zarr").exists():
            link(build / f"{key}.zarr", folder / "array.zarr")
        elif key.startswith("models/"):
            # A real folder, so that `cp -r` copies the model and not a link to it.
            shutil.copytree(folder, build / key, copy_function=_hard_link, dirs_exist_ok=True)
        elif key == "report":
            link(build / key, folder)
    names = {key: folder.name for key, folder in layout.stages.items()}
    facts = {"stages": names, "captures": captures, "published": datetime.now(UTC).isoformat()}
    write_document(build / RECORD, vars(layout) | facts)
    for name in PUBLIC:
        link(root / name, root / "current" / name)
    link(root / "current", build)
    for name in PUBLIC:
        if not (root / name).exists():
            (root / name).unlink()


def link(path: Path, target: Path) -> None:
    """Make or replace a relative link in one step."""
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.symlink_to(os.path.relpath(target, path.parent), target_is_directory=target.is_dir())
    partial.replace(path)


def _hard_link(source: str, target: str) -> None:
    if not (Path(target).exists() and Path(target).samefile(source)):
        partial = Path(target).with_name(f".{Path(target).name}.partial")
        partial.unlink(missing_ok=True)
        os.link(source, partial)
        partial.replace(target)


def clear_old(root: Path, count: int, *, models_too: bool) -> None:
    """Keep `count` builds, and the latest complete one. What was never published has a week to resume."""
    stages = {build: record["stages"] for build, record in builds_in(root).items()}
    complete = [build for build in stages if "report" in stages[build]]
    kept = {(root / "current").readlink().name, *list(stages)[:count], *complete[:1]}
    needed = {name for build in kept for name in stages[build].values()}
    dropped = {name for build in stages.keys() - kept for name in stages[build].values()}
    for build in (root / "builds").iterdir():
        if build.name not in kept and BUILD_ID.fullmatch(build.name):
            _remove_build(build)
    for folder in (root / "stages").iterdir():
        if (ours := _STAGE.fullmatch(folder.name)) and folder.name not in needed:
            stale = folder.name in dropped or time.time() - folder.stat().st_mtime > RESUMABLE_S
            if stale and (models_too or ours[1] != "models"):
                remove_stage(folder)


def _remove_build(build: Path) -> None:
    (build / RECORD).unlink(missing_ok=True)
    for model in build.glob("models/*/"):
        remove_stage(model)
    links = [path for path in (*(build / name for name in PUBLIC), *build.glob("features/*.zarr")) if path.is_symlink()]
    remove_files(build, [path.relative_to(build).as_posix() for path in links])
