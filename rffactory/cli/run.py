"""`rffactory run`: materialise a recipe's assets in this process, and say what came of it."""

import sys
import textwrap
import time
import uuid
from pathlib import Path
from typing import Any

import dagster as dg

from rffactory.assets.stage import asset_key
from rffactory.build.stages import leading_to, stages_of
from rffactory.cli.outcome import WIDTH, print_outcome
from rffactory.cli.output import CHECK_FAILED, INTERRUPTED, print_json
from rffactory.core.documents import read_document
from rffactory.pipelines.definitions import recipe_assets, resources
from rffactory.recipe.load import load_recipe
from rffactory.recipe.schema import Recipe


def run_recipe(name: str, settings: list[str], *, data: Path, until: str, as_json: bool, **machines: Any) -> None:
    """`machines` are the resources' settings."""
    recipe = load_recipe(name, settings)
    selected = leading_to(stages_of(recipe), until.removeprefix(f"{recipe.name}/"))
    for note in recipe.notes:
        print(note, file=sys.stderr)
    watcher, root = _materialise(recipe, selected, resources(data=str(data), **machines)), data / recipe.name
    outcome: dict[str, Any] = {"name": recipe.name, "folder": str(root), "stages": watcher.stages}
    outcome["checks"] = watcher.checks
    if watcher.failures or "report" in selected:
        metrics = read_document(root / "report" / "metrics.json")
        outcome["report"] = str(root / "report" / "index.html")
        outcome |= {key: metrics[key] for key in ("models", "sweeps", "checks") if key in metrics}
    if watcher.failures:
        stopped = f"The build has stopped. The report says how to go on: {outcome['report']}"
        print(*watcher.failures, stopped, sep="\n", file=sys.stderr)
    else:
        outcome["build"] = (root / "current").readlink().name
    if as_json:
        print_json(outcome)
    elif not watcher.failures:
        print_outcome(recipe, outcome)
    if watcher.failures:
        sys.exit(CHECK_FAILED)


def _materialise(recipe: Recipe, selected: list[str], resources: dict[str, object]) -> "_Watcher":
    assets, watcher, run_id = [asset_key(recipe, key) for key in selected], _Watcher(), str(uuid.uuid4())
    definitions = dg.Definitions(
        recipe_assets(recipe), jobs=[dg.define_asset_job("build", assets)], resources=resources
    )
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        instance.add_event_listener(run_id, watcher.hear)
        try:
            definitions.resolve_job_def("build").execute_in_process(quiet, instance, run_id=run_id)
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            print("Stopped. Run it again to resume.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        except dg.DagsterError:
            if not watcher.failures:
                raise
    return watcher


class _Watcher:
    """Prints a line as each stage ends, from Dagster's events."""

    def __init__(self) -> None:
        self.stages: dict[str, str] = {}
        self.failures: list[str] = []
        self.checks: list[dict[str, Any]] = []
        self._began = time.monotonic()

    def hear(self, entry: dg.EventLogEntry) -> None:
        event = entry.dagster_event
        if event and event.is_step_start:
            self._began = time.monotonic()
        elif made := entry.asset_materialization:
            key, cached = "/".join(made.asset_key.path[1:]), made.metadata["cached"].value
            self.stages[key] = "unchanged" if cached else "built"
            took = "" if cached else f" in {time.monotonic() - self._began:.1f} s"
            print(f"{made.asset_key.to_user_string():<28} {self.stages[key]}{took}", file=sys.stderr)
            if "warning" in made.metadata:
                print(made.metadata["warning"].value, file=sys.stderr)
        elif event and event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            check = event.asset_check_evaluation_data
            status = check.metadata["status"].value
            self.checks.append({"name": check.check_name, "status": status, "detail": check.description})
            if status == "failed":
                self.failures.append(f"Check failed: {check.check_name}: {check.description}")
            elif status == "warning":
                text = f"Warning: {check.description} [{check.check_name}]"
                print(textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    "), file=sys.stderr)
