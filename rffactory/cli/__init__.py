"""The `rffactory` command."""
