import json
import os

import dagster as dg
import numpy as np
import pytest
from library import build_data

import rffactory as rf
from rffactory.pipelines.definitions import recipe_assets, resources
from rffactory.recipe.load import load_recipe
from support import CHECKOUT, SMALL, program, write


def test_dagsters_own_command_gives_the_same_build(small, tmp_path):
    write(tmp_path / "recipes", SMALL)
    write(tmp_path / "recipes", "name: broken\nlenght: 3", "typo.yaml")
    write(tmp_path, (CHECKOUT / "dagster.yaml").read_text(), "dagster.yaml")
    environment = os.environ | {"RFFACTORY_RECIPES": "recipes", "RFFACTORY_DATA": "out"}
    command = ("dagster", "asset", "materialize", "-m", "rffactory.pipelines", "--select")
    done = program(*command, "*small/report", cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["small"]
    assert np.array_equal(rf.open_dataset(tmp_path / "out/small").mixed[:], rf.open_dataset(small).mixed[:])
    ours, theirs = (json.loads((root / "report/metrics.json").read_text()) for root in (small, tmp_path / "out/small"))
    assert ours | {"timings": None} == theirs | {"timings": None}
    failed = program(*command, "*broken/report", cwd=tmp_path, env=environment)
    assert failed.returncode == 1
    assert "typo.yaml:2: lenght" in failed.stderr


def test_the_benchmarks_build_without_dagster_gives_the_same_data(small, tmp_path):
    build = build_data(load_recipe(write(tmp_path, SMALL)), tmp_path / "data")
    assert np.array_equal(build.dataset().features["spec"][:], rf.open_dataset(small).features["spec"][:])
    checks = json.loads((small / "report/metrics.json").read_text())["checks"]
    assert build.checks(["audit"]) == checks[: len(build.stages["audit"].checks)]


def test_an_asset_without_its_input_says_what_to_select(tmp_path):
    assets = recipe_assets(load_recipe(write(tmp_path, SMALL)))
    with pytest.raises(rf.InputError, match=r"small/raw is not built.*\*small/mixed"):
        dg.materialize(assets, selection="small/mixed", resources=resources(data=str(tmp_path)))
