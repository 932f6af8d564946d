"""The scene front end: terrain and models, lowered to Glide calls. See docs/scenes.md."""

from glide.scene.baked.overlap import Overlap, overlap
from glide.scene.baked.settings import Baked, Dome, Environment
from glide.scene.description import (
    Animation,
    Camera,
    Detail,
    Finish,
    Flat,
    Fog,
    Hud,
    Light,
    Lighting,
    Model,
    Overlay,
    Scene,
    Sky,
    Sun,
    Terrain,
    Textures,
    Waves,
    Waypoint,
)
from glide.scene.formats import load_mesh
from glide.scene.mesh import Map, Material, Mesh, Surface
from glide.scene.pictures import Picture
from glide.scene.renderer import Renderer, load_scene, render

__all__ = [
    "Animation",
    "Baked",
    "Camera",
    "Detail",
    "Dome",
    "Environment",
    "Finish",
    "Flat",
    "Fog",
    "Hud",
    "Light",
    "Lighting",
    "Map",
    "Material",
    "Mesh",
    "Model",
    "Overlap",
    "Overlay",
    "Picture",
    "Renderer",
    "Scene",
    "Sky",
    "Sun",
    "Surface",
    "Terrain",
    "Textures",
    "Waves",
    "Waypoint",
    "load_mesh",
    "load_scene",
    "overlap",
    "render",
]
