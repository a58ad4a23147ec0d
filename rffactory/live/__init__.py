"""A model applied to a radio as it runs."""
