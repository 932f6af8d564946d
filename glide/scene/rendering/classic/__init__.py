"""The classic path, which lights vertices and works on encoded bytes (docs/reference/scene.md §1 to §8)."""
