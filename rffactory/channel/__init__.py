"""Channel and receiver impairments. Each file but `base` is one kind."""
