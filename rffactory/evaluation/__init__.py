"""Scores: of a build's models, and of a model on labelled captures."""
