"""The audit on the bundled recipes, on 20 seeds of sound ones, and on real captures with and without cleaning."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

from common import ism_classes
from library import build_data

from rffactory.recipe.draft import BUNDLED, recipe_files
from rffactory.recipe.load import load_recipe

SEEDS = range(20)
DATA_ONLY = ["features={}", "models={}", "sweeps={}", "embeddings={}", "only=[]", "keep=false"]


def audited(recipe: Path, data: Path, *settings: str) -> dict[str, dict[str, Any]]:
    build = build_data(load_recipe(recipe, [*DATA_ONLY, *settings]), data)
    return {check["name"]: check for check in build.checks()}


def summary(checks: dict[str, dict[str, Any]]) -> str:
    others = ", ".join(f"{name} {check['status']}" for name, check in checks.items() if check["status"] != "passed")
    return f"{others or 'all passed'}. {checks['no_shortcut']['measured']}"


def false_alarms(title: str, recipe: Path, data: Path, *settings: str) -> None:
    runs = [audited(recipe, data, f"seed={seed}", *settings) for seed in SEEDS]
    alarms = sum(check["status"] == "failed" for checks in runs for check in checks.values())
    least = min(checks["no_shortcut"]["measured"]["p"] for checks in runs)
    print(f"{title}: {alarms} false alarms in {len(runs)} seeds; the least p is {least:.3f}", flush=True)


def main(data: Path) -> None:
    for recipe in recipe_files(BUNDLED):
        began = time.perf_counter()
        print(
            f"{recipe.stem}: {summary(audited(recipe, data, 'scale=0.05'))} {time.perf_counter() - began:.0f} s",
            flush=True,
        )
    false_alarms("demo", BUNDLED / "demo.yaml", data, "examples_per_class=100")
    if "RFFACTORY_TEST_RECORDINGS" in os.environ:
        head = "name: ism\nsample_rate: 250 kHz\nlength: 32768\nexamples_per_class: 60\nclasses:\n"
        (recipe := data / "ism.yaml").write_text(head + ism_classes().replace("kHz}", "kHz, clean: false}"))
        print("ISM, clean: false:", summary(audited(recipe, data)))
        recipe.write_text(head + ism_classes())
        print("ISM:", summary(audited(recipe, data)))
        false_alarms("ISM", recipe, data, "length=8192")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
