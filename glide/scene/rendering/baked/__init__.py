"""The baked path: lightmaps, reflections and a tone curve. See docs/baked.md and docs/reference/baked.md."""
