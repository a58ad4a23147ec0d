"""Captures on disk: finding, reading and indexing them."""
