"""One recipe's stages on disk. A stage is a folder named by its fingerprint, and is whole once it has a manifest."""

import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rffactory.build.publish import claim, publish
from rffactory.build.stages import stages_of
from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint
from rffactory.core.units import show
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import MANIFEST, SCRATCH, Layout, rendering_code
from rffactory.dataset.sources import Located, locate_sources, open_sources
from rffactory.dataset.splits import Deal, extend_deal
from rffactory.recipe.schema import Recipe
from rffactory.recordings.index import stamp


class Build:
    def __init__(self, recipe: Recipe, data: Path) -> None:
        """Opens the recordings, so that a fault in them is found before anything is written."""
        self.recipe, self.root, self.stages = recipe, data.absolute() / recipe.name, stages_of(recipe)
        self.cache = self.root / "stages" / "cache"
        self._opened = open_sources(recipe)
        self._manifests: dict[str, dict[str, Any]] = {}
        self._fingerprints: dict[str, str] = {}

    @contextmanager
    def locked(self) -> Iterator["Build"]:
        """Hold the recipe's folder, by a lock that the system frees if the process dies."""
        claim(self.root)
        self.cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "stages" / "lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another build of {self.recipe.name} to finish.", file=sys.stderr)
            lock.acquire()
        try:
            yield self
        finally:
            lock.release()

    @cached_property
    def located(self) -> dict[str, list[Located]]:
        return locate_sources(self._opened, self.cache)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.load(self.folder("recordings") if "recordings" in self.stages else None)

    @cached_property
    def deal(self) -> Deal:
        return extend_deal(self.root / "splits.json", self.recipe.design, self.catalog)

    def fingerprint(self, key: str) -> str:
        """Of a stage whose inputs are built. Whether it is kept is no part of it, since its values are the same."""
        if key not in self._fingerprints:
            found: object = None
            if key == "recordings":
                found = [(one.file.name, one.identity) for group in self.located.values() for one in group]
            elif key == "examples":
                found = self.deal
            stage = self.stages[key]
            self._fingerprints[key] = fingerprint(
                stage.version, [self.fingerprint(name) for name in stage.inputs], found
            )
        return self._fingerprints[key]

    def folder(self, key: str) -> Path:
        unkept = "" if self.stages[key].keep else "unkept-"
        return self.root / "stages" / f"{key.replace('/', '-')}-{unkept}{self.fingerprint(key)}"

    def manifest(self, key: str) -> dict[str, Any] | None:
        """`None` unless the stage is built, on inputs that passed their checks, and still has all its files."""
        if key not in self._manifests and all(map(self.is_sound, self.stages[key].inputs)):
            folder = self.folder(key)
            if (folder / MANIFEST).exists():
                manifest = read_document(folder / MANIFEST)
                if manifest["files"].items() <= _sizes(folder).items():
                    self._manifests[key] = manifest
        return self._manifests.get(key)

    def is_sound(self, key: str) -> bool:
        manifest = self.manifest(key)
        return manifest is not None and all(check["status"] != "failed" for check in manifest.get("checks", []))

    def check_space(self, keys: list[str]) -> None:
        """Refuse to start on stages that cannot fit."""
        needed = 0
        for key in keys:
            known = self.root.exists() and all(map(self.is_sound, self.stages[key].inputs))
            needed += max(self.stages[key].bytes - (sum(_sizes(self.folder(key)).values()) if known else 0), 0)
        if needed > (free := free_bytes(self.root)):
            raise InputError(
                f"{self.recipe.name} needs {show(needed, 'B')} more, and {self.root.parent} has {show(free, 'B')}. "
                "Make room, choose another folder with --data, or add `keep: false` to render samples as they are read."
            )

    def begin(self, key: str) -> Path:
        """The stage's folder, with whatever an interrupted attempt left in it."""
        if missing := [name for name in self.stages[key].inputs if not self.is_sound(name)]:
            name = self.recipe.name
            raise InputError(f"{name}/{missing[0]} is not built for these settings. Select '*{name}/{key}'.")
        folder = self.folder(key)
        if (folder / MANIFEST).exists():  # it was whole once, and has been damaged
            shutil.rmtree(folder)
        folder.mkdir(exist_ok=True)
        return folder

    def finish(self, key: str, manifest: dict[str, Any]) -> None:
        folder = self.folder(key)
        files = {name: size for name, size in _sizes(folder).items() if not name.startswith((f"{SCRATCH}/", "."))}
        write_document(folder / MANIFEST, manifest | {"versions": _versions(), "files": files})
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)

    def layout(self, **unfinished: Path) -> Layout:
        built = {key: self.folder(key) for key in self.stages if self.is_sound(key)}
        return Layout(self.recipe.text, built | unfinished, self._files, rendering_code(self.recipe.design))

    @cached_property
    def _files(self) -> dict[str, dict[str, Any]]:
        return {
            one.identity: {
                "path": str(one.file.recording.named.absolute()),
                "stated": one.file.stated.model_dump(),
                "stamp": stamp(one.file.recording),
            }
            for group in self.located.values()
            for one in group
        }

    def dataset(self, **unfinished: Path) -> Dataset:
        """What is built so far, and any `unfinished` stages."""
        return Dataset(self.layout(**unfinished))

    def publish(self) -> None:
        """Make all that is built the current build."""
        publish(self.root, self.layout())


def free_bytes(folder: Path) -> int:
    """On the disk that `folder` is on, or would be."""
    return shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free


def _sizes(folder: Path) -> dict[str, int]:
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("*") if path.is_file()}


@cache
def _versions() -> dict[str, str]:
    packages = ("rf-factory", "numpy", "scipy", "torch", "zarr")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}
