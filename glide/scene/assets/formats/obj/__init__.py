"""Wavefront OBJ, with its MTL files (docs/reference/assets.md)."""
