"""The checks of a dataset before training, and of a model after it."""
