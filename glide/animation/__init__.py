"""Writing pictures as a GIF, a WebP or a video, one at a time, so that memory does not grow with their number."""

from glide.animation.writer import DEFAULT_FPS, EXTENSIONS, AnimationWriter, is_animation

__all__ = ["DEFAULT_FPS", "EXTENSIONS", "AnimationWriter", "is_animation"]
