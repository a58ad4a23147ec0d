"""What every asset does around its stage: skip it if it is built, check it, and publish when the run is through."""

import base64
import time
from collections.abc import Callable, Mapping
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
    summary: dict[str, Any] = field(default_factory=dict)
    """Counts and scores, for the Dagster UI."""
    picture: bytes = b""
    manifest: dict[str, Any] = field(default_factory=dict)


Writers = Mapping[str, Callable[[Work], Written]]
"""By a stage's kind."""


def asset_key(recipe: Recipe, stage: str) -> dg.AssetKey:
    return dg.AssetKey([recipe.name, *stage.split("/")])


def dagster_name(name: str) -> str:
    return name.replace("-", "_").replace("/", "__")


def stage_asset(recipe: Recipe, stage: Stage, writers: Writers) -> dg.AssetsDefinition:
    key = asset_key(recipe, stage.key)

    @dg.asset(
        key=key,
        deps=[asset_key(recipe, name) for name in stage.inputs],
        group_name=dagster_name(recipe.name),
        code_version=stage.version,
        description=writers[stage.kind].__doc__,
        check_specs=[dg.AssetCheckSpec(name, asset=key, blocking=True) for name in stage.gate.checks]
        if stage.gate
        else [],
    )
    def asset(
        context: dg.AssetExecutionContext, store: Store, compute: Compute, accelerator: Accelerator
    ) -> dg.MaterializeResult:
        in_run = context.job_def.asset_layer.selected_asset_keys
        selected = ["/".join(other.path[1:]) for other in in_run if other.path[0] == recipe.name]
        build = store.open(recipe, selected)
        cached = build.manifest(stage.key) is not None
        for own in filter(None, (stage, stage.gate)):
            if build.manifest(own.key) is None:
                build.check_space(selected)
                compute.share(build.cache, build.captures)
                accelerator.torch_device()  # so that a wrong one is found before the long stages
                folder, began = build.begin(own.key), time.monotonic()
                written = writers[own.kind](Work(build, own, folder, compute, accelerator))
                if written.picture:
                    (folder / PICTURE).write_bytes(written.picture)
                seconds = round(time.monotonic() - began, 2)
                build.finish(own.key, written.manifest | {"summary": written.summary, "seconds": seconds})
        if not build.is_cleared(stage.key):
            from rffactory.report.stopped import write_stopped

            build.show_stopped(lambda folder: write_stopped(recipe, build.checks(), folder))
        elif build.is_sound("examples") and all(map(build.is_cleared, selected)):
            build.publish()
        return _result(build, stage, context.log, cached=cached)

    return asset


def _result(build: Build, stage: Stage, log: dg.DagsterLogManager, *, cached: bool) -> dg.MaterializeResult:
    manifest, folder = build.manifest(stage.key) or {}, build.folder(stage.key)
    picture = base64.b64encode((folder / PICTURE).read_bytes()).decode()
    checks = build.checks([stage.gate.key]) if stage.gate else []
    log.info(", ".join(f"{name}: {value}" for name, value in manifest["summary"].items()))
    for check in checks:
        if check["status"] == "warning":
            log.warning(f"{check['name']}: {check['detail']}")
    return dg.MaterializeResult(
        data_version=dg.DataVersion(build.fingerprint(stage.key)),
        metadata={
            **manifest["summary"],
            "picture": dg.MetadataValue.md(f"![{stage.key}](data:image/png;base64,{picture})"),
            "cached": cached,
            "bytes": sum(file["bytes"] for file in manifest["files"].values()),
            "folder": dg.MetadataValue.path(folder),
        },
        check_results=[
            dg.AssetCheckResult(
                check_name=check["name"],
                passed=check["status"] == "passed",
                description=check["detail"],
                metadata={"status": check["status"], **check["measured"]},
                severity=dg.AssetCheckSeverity.ERROR if check["status"] == "failed" else dg.AssetCheckSeverity.WARN,
            )
            for check in checks
        ],
    )
