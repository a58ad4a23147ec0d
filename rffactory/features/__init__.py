"""What models take in. Each file but `base` is one kind."""
