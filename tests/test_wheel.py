import os
import shutil

from support import CHECKOUT, program


def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    ignored = shutil.ignore_patterns(".*", "data", "__pycache__", "*.egg-info", "tests")
    shutil.copytree(CHECKOUT, source, symlinks=True, ignore=ignored)
    installed = program("pip", "install", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site", source)
    assert installed.returncode == 0, installed.stderr
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    quick = ("--set", "examples_per_class=10", "--set", "models.best.epochs=1")
    done = program("rffactory", "run", "demo", *quick, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "data/demo/report/index.html").exists()
    assert (tmp_path / "site/rffactory/pipelines/recipes/demo.yaml").exists()
    assert not (tmp_path / "site/assets").exists()
    assert (tmp_path / "site/rffactory/recipe/recipe.schema.json").exists()
