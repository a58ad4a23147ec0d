"""Dagster resources: where data lives, what computes it, and what trains on it."""
