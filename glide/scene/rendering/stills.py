"""Naming the animated images that a scene gives where only a still one is drawn."""

from collections.abc import Iterator

from glide.scene.assets.pictures import Picture
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.description.tables import Scene
from glide.scene.description.values import ImageSource


def report_still_images(scene: Scene) -> None:
    keys = {Picture.of(source): key for key, source in _still_images(scene) if source is not None}
    for picture, key in keys.items():
        if picture.frames():
            report_undrawn(picture.name, [f"all frames but the first, since {key} is never animated"])


def _still_images(scene: Scene) -> Iterator[tuple[str, ImageSource | None]]:
    yield "sky.texture", scene.sky.texture if scene.sky else None
    yield "sun.image", scene.sun.image if scene.sun else None
    yield from (("hud.image", item.image) for item in scene.hud)
    if skybox := scene.skybox:
        yield from (("skybox", source) for source in (skybox.panorama, *(skybox.faces or ())))
    if terrain := scene.terrain:
        yield "terrain.texture", terrain.texture
        yield from (("an overlay", overlay.texture) for overlay in terrain.overlays)
        yield from (("a road", road.texture) for road in terrain.roads)
    yield from (("a lightmap", finish.lightmap) for finish in scene.materials.values())
