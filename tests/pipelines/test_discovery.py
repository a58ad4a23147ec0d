import os

import dagster as dg
import pytest

import rffactory as rf
from rffactory.pipelines.discovery import discover
from support import CHECKOUT, SMALL, program, write


def test_each_recipe_has_a_group_a_job_and_its_schedule(tmp_path, monkeypatch):
    write(tmp_path, SMALL.replace("small", "my-nightly") + 'schedule: {cron: "0 2 * * mon-fri"}')
    write(tmp_path, "{", "half written.yml")
    monkeypatch.setenv("RFFACTORY_RECIPES", str(tmp_path))
    definitions = discover()
    dg.Definitions.validate_loadable(definitions)
    assert {"demo", "my_nightly", "broken_recipes"} <= {
        spec.group_name for spec in definitions.resolve_all_asset_specs()
    }
    schedule = definitions.resolve_schedule_def("my_nightly_schedule")
    assert (schedule.cron_schedule, schedule.job_name) == ("0 2 * * mon-fri", "my_nightly_job")
    assert len(definitions.resolve_job_def("my_nightly_job").asset_layer.executable_asset_keys) == 6


def test_two_recipes_with_one_name_are_an_error(tmp_path, monkeypatch):
    write(tmp_path, SMALL, "a.yaml")
    write(tmp_path, SMALL, "b.yaml")
    monkeypatch.setenv("RFFACTORY_RECIPES", str(tmp_path))
    with pytest.raises(rf.InputError, match=r"a.yaml and .*b.yaml are both named 'small'"):
        discover()


def test_the_workspace_file_loads(tmp_path):
    shared = os.environ | {
        "DAGSTER_HOME": str(write(tmp_path, (CHECKOUT / "dagster.yaml").read_text(), "dagster.yaml").parent)
    }
    done = program("dagster", "definitions", "validate", "-w", CHECKOUT / "workspace.yaml", cwd=tmp_path, env=shared)
    assert done.returncode == 0, done.stderr
