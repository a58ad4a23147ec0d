"""Capture formats. Each file is one reader, with `SUFFIXES` and `read`."""
