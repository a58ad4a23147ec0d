"""What every asset does around its stage: skip it if it is built, report it, and publish when the run is through."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dagster as dg

from rffactory.build.build import Build
from rffactory.build.stages import Stage
from rffactory.dataset.layout import PICTURE
from rffactory.recipe.schema import Recipe
from rffactory.resources.accelerator import Accelerator
from rffactory.resources.compute import Compute
from rffactory.resources.store import Store


@dataclass(frozen=True)
class Work:
    """What a stage is written with."""

    build: Build
    stage: Stage
    folder: Path
    compute: Compute
    accelerator: Accelerator

    @property
    def name(self) -> str:
        """A feature's or model's own name."""
        return self.stage.key.rpartition("/")[2]


@dataclass(frozen=True)
class Written:
    summary: dict[str, Any]
    """Counts and scores, for the Dagster UI."""
    picture: bytes
    manifest: dict[str, Any] = field(default_factory=dict)


def asset_key(recipe: Recipe, stage: str) -> dg.AssetKey:
    return dg.AssetKey([recipe.name, *stage.split("/")])


def dagster_name(name: str) -> str:
    return name.replace("-", "_").replace("/", "__")


def stage_asset(
    recipe: Recipe, stage: Stage, write: Callable[[Work], Written], checks: Iterable[str]
) -> dg.AssetsDefinition:
    key = asset_key(recipe, stage.key)

    @dg.asset(
        key=key,
        deps=[asset_key(recipe, name) for name in stage.inputs],
        group_name=dagster_name(recipe.name),
        code_version=stage.version,
        description=write.__doc__,
        check_specs=[dg.AssetCheckSpec(name, asset=key, blocking=True) for name in checks],
    )
    def asset(
        context: dg.AssetExecutionContext, store: Store, compute: Compute, accelerator: Accelerator
    ) -> dg.MaterializeResult:
        in_run = context.job_def.asset_layer.selected_asset_keys
        selected = ["/".join(other.path[1:]) for other in in_run if other.path[0] == recipe.name]
        build = store.open(recipe, selected)
        if not (cached := build.manifest(stage.key) is not None):
            build.check_space(selected)
            folder = build.begin(stage.key)
            written = write(Work(build, stage, folder, compute, accelerator))
            (folder / PICTURE).write_bytes(written.picture)
            build.finish(stage.key, written.manifest | {"summary": written.summary})
        if build.is_sound("examples") and all(map(build.is_sound, selected)):
            build.publish()
        return _result(build, stage.key, cached=cached)

    return asset


def _result(build: Build, key: str, *, cached: bool) -> dg.MaterializeResult:
    manifest, folder = build.manifest(key) or {}, build.folder(key)
    picture = base64.b64encode((folder / PICTURE).read_bytes()).decode()
    return dg.MaterializeResult(
        data_version=dg.DataVersion(build.fingerprint(key)),
        metadata={
            **manifest["summary"],
            "picture": dg.MetadataValue.md(f"![{key}](data:image/png;base64,{picture})"),
            "cached": cached,
            "bytes": sum(manifest["files"].values()),
            "folder": dg.MetadataValue.path(folder),
        },
        check_results=[
            dg.AssetCheckResult(
                check_name=check["name"],
                passed=check["status"] == "passed",
                description=check["detail"],
                severity=dg.AssetCheckSeverity.ERROR if check["status"] == "failed" else dg.AssetCheckSeverity.WARN,
            )
            for check in manifest.get("checks", [])
        ],
    )
