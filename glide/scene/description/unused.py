"""Finding the keys of a scene that have no effect, because of what another key says or leaves out."""

from collections.abc import Iterator

from glide.scene.description.camera import Camera
from glide.scene.description.tables import Finish, Scene, Terrain, Waves


def unused_keys(scene: Scene) -> Iterator[str]:
    """Each such key, with the reason."""
    camera, animation = scene.camera, scene.animation
    if animation and animation.path and animation.turntable:
        yield "animation.turntable, since there is a path"
    if camera.from_model is not None and camera.from_model is not False and (camera.position or camera.target):
        yield "camera.position and target, since from_model chooses the camera"
    if camera.position is not None and (camera.azimuth, camera.elevation) != (Camera().azimuth, Camera().elevation):
        yield "camera.azimuth and elevation, since there is a position"
    if scene.sun and not any(scene.lighting.direction):
        yield "sun, since lighting.direction is zero"
    if scene.terrain:
        yield from _of_terrain(scene.terrain)
    for n, model in enumerate(scene.models):
        gives_terrain = model.terrain or (model.terrain is None and scene.palette is not None and not scene.terrain)
        if not gives_terrain and (model.water is not None or model.waves != Waves()):
            yield f"models[{n}].water and waves, since the model gives no terrain"
    for name, finish in scene.materials.items():
        yield from (f"materials.{name}.{text}" for text in _of_material(finish))


def _of_terrain(terrain: Terrain) -> Iterator[str]:
    if terrain.height_table is not None and (terrain.scale is not None or terrain.offset):
        yield "terrain.scale and offset, since there is a height_table"


def _of_material(finish: Finish) -> Iterator[str]:
    if finish.palette_index is not None and (finish.texture is not None or finish.frames is not None):
        yield "texture, since palette_index makes the faces solid"
    if finish.palette_index is not None and finish.color is not None:
        yield "palette_index, since there is a color"
