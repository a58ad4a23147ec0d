"""Fits and the training loop."""
