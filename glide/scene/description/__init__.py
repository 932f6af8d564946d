"""What a scene is made of: its tables and keys, and how a file becomes a `Scene`."""
