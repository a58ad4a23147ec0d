"""From a recipe to its assets, job, schedule and sensor."""

import dagster as dg

from rffactory.assets.arrays import write_feature, write_mixed, write_raw
from rffactory.assets.checks import write_audit, write_trials
from rffactory.assets.examples import write_examples
from rffactory.assets.models import write_model
from rffactory.assets.recordings import write_recordings
from rffactory.assets.report import write_report
from rffactory.assets.stage import dagster_name, stage_asset
from rffactory.build.stages import stages_of
from rffactory.core.errors import InputError
from rffactory.pipelines.sensor import captures_sensor
from rffactory.recipe.schema import Recipe
from rffactory.resources.accelerator import Accelerator
from rffactory.resources.compute import Compute
from rffactory.resources.store import Store

_WRITERS = {
    "recordings": write_recordings,
    "examples": write_examples,
    "raw": write_raw,
    "mixed": write_mixed,
    "audit": write_audit,
    "features": write_feature,
    "models": write_model,
    "trials": write_trials,
    "report": write_report,
}


def recipe_assets(recipe: Recipe) -> list[dg.AssetsDefinition]:
    return [stage_asset(recipe, stage, _WRITERS) for stage in stages_of(recipe).values()]


def resources(*, data: str = "", workers: int = 0, scheduler: str = "", device: str = "") -> dict[str, object]:
    compute = Compute(workers=workers, scheduler=scheduler)
    return {"store": Store(root=data), "compute": compute, "accelerator": Accelerator(device=device)}


def recipe_definitions(recipe: Recipe) -> dg.Definitions:
    group = dagster_name(recipe.name)
    job = dg.define_asset_job(f"{group}_job", dg.AssetSelection.groups(group), description=recipe.description)
    schedules = [_schedule(recipe, f"{group}_schedule", job.name)] if recipe.schedule else []
    sensors = [captures_sensor(recipe, f"{group}_sensor", job.name)] if recipe.design.recorded() else []
    return dg.Definitions(assets=recipe_assets(recipe), jobs=[job], schedules=schedules, sensors=sensors)


def _schedule(recipe: Recipe, name: str, job_name: str) -> dg.ScheduleDefinition:
    assert recipe.schedule
    try:
        return dg.ScheduleDefinition(
            name=name,
            job_name=job_name,
            cron_schedule=recipe.schedule.cron,
            execution_timezone=recipe.schedule.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise InputError(f"{recipe.file}: schedule.cron: {recipe.schedule.cron!r} names no time that exists.") from None


def broken_definitions(name: str, error: InputError) -> dg.Definitions:
    """A recipe with a mistake is one asset that fails with it, so the mistake is seen and the other recipes load."""

    @dg.asset(key=[name, "report"], group_name="broken_recipes", description=f"```\n{error}\n```")
    def broken() -> None:
        raise dg.Failure(str(error), allow_retries=False)

    return dg.Definitions(assets=[broken])
