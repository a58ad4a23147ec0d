"""The Dagster code location: the bundled recipes, and those in the folder that `RFFACTORY_RECIPES` names."""

import dagster as dg

from rffactory.pipelines.discovery import discover


@dg.definitions
def defs() -> dg.Definitions:
    return discover()
