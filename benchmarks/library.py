"""Building stages by calls to the library, for GPU machines that have no Dagster."""

from pathlib import Path

import torch

from rffactory.build.build import Build
from rffactory.dataset.catalog import Mapper
from rffactory.dataset.table import Drawer, write_table
from rffactory.dataset.writer import write_array
from rffactory.recipe.schema import Recipe
from rffactory.training.fit import run_fits


def build_data(recipe: Recipe, data: Path, mapper: Mapper = map) -> Build:
    """A simulated recipe's table and arrays."""
    with Build(recipe, data).locked() as build:
        for key, stage in build.stages.items():
            if key == "examples" and not build.manifest(key):
                design = recipe.design
                write_table(Drawer(design, design.conditions, build.catalog, build.deal), build.begin(key))
                build.finish(key, {"checks": []})
            elif stage.array and not build.manifest(key):
                build.finish(key, write_array(build.dataset(), stage.array, build.begin(key), mapper, keep=stage.keep))
    return build


def build_model(build: Build, name: str, device: torch.device) -> Path:
    key = f"models/{name}"
    if not build.manifest(key):
        run_fits(name, build.recipe.models[name], build.dataset(), build.begin(key), device)
        build.finish(key, {})
    return build.folder(key)
