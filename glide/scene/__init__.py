"""The scene front end: terrain and models, lowered to Glide calls. See docs/scenes.md."""
