"""The Glide calls under their own names."""
