"""Turning pictures into textures, and finding room for them on a TMU."""

from glide.card.textures import fitting

__all__ = ["fitting"]
