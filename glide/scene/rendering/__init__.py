"""Drawing a world with Glide calls. The classic and the baked path each have a folder."""
