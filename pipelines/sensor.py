"""The sensor that builds a recipe when finished captures arrive."""

import json
import time

import dagster as dg

from rffactory.core.errors import InputError
from rffactory.dataset.arrivals import being_written, files_of, state_of
from rffactory.dataset.layout import builds_in
from rffactory.dataset.sources import open_sources
from rffactory.recipe.load import load_recipe
from rffactory.recipe.schedule import SETTLE_S
from rffactory.recipe.schema import Recipe
from rffactory.resources.store import Store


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
            now = load_recipe(recipe.file)  # `labels` may have found a new class
            files = files_of(now, open_sources(now, thorough=False))
            state = state_of(files)
        except (InputError, OSError) as error:
            return dg.SkipReason(f"Waiting until the captures can be read: {error}")
        seen, since, requested = json.loads(context.cursor) if context.cursor else (None, 0.0, False)
        if state != seen:
            since, requested = time.time(), False
            context.update_cursor(json.dumps([state, since, requested]))
        latest = next((one for one in builds_in(store.folder / recipe.name).values() if "report" in one["stages"]), {})
        if requested or latest.get("captures") == state:
            return dg.SkipReason("No capture has changed.")
        if time.time() - since < settle_s:
            return dg.SkipReason("The captures have changed, and may still be arriving.")
        if path := being_written(files):
            return dg.SkipReason(f"{path} is still being written.")
        context.update_cursor(json.dumps([state, since, True]))
        return dg.RunRequest(run_key=f"{state} {since}")

    return sensor
