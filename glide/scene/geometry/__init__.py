"""Where everything lies: the terrain, the placed models and the camera's view. Nothing here draws."""
