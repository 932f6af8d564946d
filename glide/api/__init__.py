"""Glide's constants, the table of its calls, and the command stream that carries them."""
