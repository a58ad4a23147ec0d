"""The table of examples, its rendering and its Zarr arrays."""
