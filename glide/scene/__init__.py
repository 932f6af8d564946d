"""The scene front end: it draws terrain and models with Glide calls. See docs/scenes.md."""

from glide.scene.assets.formats import load_mesh
from glide.scene.assets.material import Map, Material
from glide.scene.assets.mesh import Mesh, Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.baked_tables import Baked, Dome, Environment
from glide.scene.description.camera import Camera
from glide.scene.description.documents import write_scene
from glide.scene.description.loading import load_scene
from glide.scene.description.tables import (
    Animation,
    Detail,
    Finish,
    Flat,
    Fog,
    Hud,
    Light,
    Lighting,
    Model,
    Overlay,
    Road,
    Scene,
    Sky,
    SkyBox,
    Sun,
    Terrain,
    TerrainOverlay,
    Textures,
    Waves,
    Waypoint,
)
from glide.scene.geometry.overlap import Overlap, overlap
from glide.scene.renderer import Renderer, render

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
    "Road",
    "Scene",
    "Sky",
    "SkyBox",
    "Sun",
    "Surface",
    "Terrain",
    "TerrainOverlay",
    "Textures",
    "Waves",
    "Waypoint",
    "load_mesh",
    "load_scene",
    "overlap",
    "render",
    "write_scene",
]
