"""Scores and checks."""
