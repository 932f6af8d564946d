"""Taking triangles from the world to the screen. It knows nothing of scenes, so a program can use it alone."""
