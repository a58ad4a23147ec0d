"""Networks: features in, scores out. Each file but `base` is one kind."""
