"""Simulated sources. Each file but `base` is one kind."""
