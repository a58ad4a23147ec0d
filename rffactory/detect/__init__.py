"""A saved model applied to captures."""
