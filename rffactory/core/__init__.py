"""Errors, units, distributions, clips, seeds and the registry of parts."""
