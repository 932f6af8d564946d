"""Turning pictures into textures, and finding room for them on a TMU."""
