"""Where a signal's bursts go, in time and frequency."""
