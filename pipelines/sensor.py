"""The sensor that builds a recipe when finished captures arrive."""

import json
import time
from pathlib import Path
from typing import NamedTuple

import dagster as dg

from rffactory.core.errors import InputError
from rffactory.dataset.arrivals import being_written, files_of, state_of
from rffactory.dataset.layout import builds_in
from rffactory.dataset.sources import open_sources
from rffactory.recipe.load import load_recipe
from rffactory.recipe.schedule import SETTLE_S
from rffactory.recipe.schema import Recipe
from rffactory.resources.store import Store


class _Seen(NamedTuple):
    """The sensor's cursor: the captures' state, when it was first seen, and whether a run was asked for."""

    state: str
    since: float
    requested: bool


def captures_sensor(recipe: Recipe, name: str, job_name: str) -> dg.SensorDefinition:
    settle_s = recipe.watch or SETTLE_S

    @dg.sensor(
        name=name,
        job_name=job_name,
        minimum_interval_seconds=max(round(min(settle_s, SETTLE_S) / 2), 1),
        default_status=dg.DefaultSensorStatus.RUNNING if recipe.watch else dg.DefaultSensorStatus.STOPPED,
        description=f"Builds when the captures have changed, and have then lain still for {settle_s:g} s.",
    )
    def sensor(context: dg.SensorEvaluationContext, store: Store) -> dg.RunRequest | dg.SkipReason:
        try:
            current = load_recipe(recipe.file)  # `labels` may have found a new class
            files = files_of(current, open_sources(current, thorough=False))
            state = state_of(files)
        except (InputError, OSError) as error:
            return dg.SkipReason(f"Waiting until the captures can be read: {error}")
        seen = _Seen(*json.loads(context.cursor)) if context.cursor else None
        if not seen or seen.state != state:
            seen = _Seen(state, since=time.time(), requested=False)
            context.update_cursor(json.dumps(seen))
        if seen.requested or state == _built_state(store.folder / recipe.name):
            return dg.SkipReason("No capture has changed.")
        if time.time() - seen.since < settle_s:
            return dg.SkipReason("The captures have changed, and may still be arriving.")
        if path := being_written(files):
            return dg.SkipReason(f"{path} is still being written.")
        context.update_cursor(json.dumps(seen._replace(requested=True)))
        return dg.RunRequest(run_key=f"{state} {seen.since}")

    return sensor


def _built_state(root: Path) -> str | None:
    """The captures' state in the latest build that has a report."""
    return next((build.get("captures") for build in builds_in(root).values() if "report" in build["stages"]), None)
