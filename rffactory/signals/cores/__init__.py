"""What the signals are built on: modulators that a family shares, and hopping."""
