"""The files that a scene names: finding them, and reading them as pictures and meshes."""
