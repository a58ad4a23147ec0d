"""Building stages by calls to the library, without the assets' pictures, for machines that have no Dagster."""

from pathlib import Path

import torch

from rffactory.audit.data import audit_data
from rffactory.audit.evidence import Evidence
from rffactory.audit.trials import try_model
from rffactory.build.build import Build
from rffactory.core.progress import Mapper
from rffactory.dataset.catalog import make_catalog
from rffactory.dataset.table_writer import write_table
from rffactory.dataset.writer import write_array
from rffactory.recipe.schema import Recipe
from rffactory.training.run import run_fits


def build_data(recipe: Recipe, data: Path, mapper: Mapper = map) -> Build:
    """A recipe's table, arrays and audit."""
    with Build(recipe, data).locked() as build:
        for key, stage in build.stages.items():
            if stage.kind in ("models", "trials", "report") or build.manifest(key):
                continue
            folder, manifest = build.begin(key), {}
            if stage.array:
                manifest = write_array(build.dataset(), stage.array, folder, mapper, keep=stage.keep)
            elif key == "recordings":
                make_catalog(recipe.design, build.located, build.cache, mapper).save(folder)
            elif key == "examples":
                write_table(build.dataset(examples=folder), build.deal, mapper)
            else:
                manifest = {"checks": audit_data(Evidence(build.dataset(), build.cache, mapper), recipe.audit)}
            build.finish(key, manifest)
    return build


def build_model(build: Build, name: str, device: torch.device) -> Path:
    key = f"models/{name}"
    if not build.manifest(key):
        run_fits(name, build.recipe.models[name], build.dataset(), build.begin(key), device)
        build.finish(key, {})
        if gate := build.stages[key].gate:  # a model that starts from this one waits for it
            build.begin(gate.key)
            build.finish(gate.key, {"checks": try_model(build.recipe, name, build.dataset(), device)})
    return build.folder(key)
