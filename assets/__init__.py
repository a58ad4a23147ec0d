"""One thin Dagster asset per stage."""
