"""The classic path: light at corners, on encoded bytes (docs/reference/scene.md §1 to §8)."""
