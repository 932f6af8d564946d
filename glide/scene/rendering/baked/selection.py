"""Deciding whether a scene takes the baked path, and which of its materials are baked."""

from glide.scene.assets.mesh import Material
from glide.scene.description.baked_tables import BakedKeys
from glide.scene.geometry.world import World

_NO_KEYS = BakedKeys()


def is_baked(world: World) -> bool:
    """A model's lightmap selects the baked path, unless the scene has something that only the classic path draws."""
    scene = world.scene
    if scene.baked is not None or any(_has_keys(keys) for keys in scene.materials.values()):
        return True
    has_fog = any(scene.fog.color) if scene.fog.table is None else any(density for _, density in scene.fog.table)
    return not (scene.sky or scene.sun or has_fog) and bool(materials_to_bake(world))


def materials_to_bake(world: World) -> set[Material]:
    """All materials of each model that has a lightmap or a baked key, except those whose family is `classic`."""
    tables = world.scene.materials
    every = world.scene.baked is not None and world.scene.baked.every_material
    chosen: set[Material] = set()
    for prepared in {instance.prepared for instance in world.instances}:
        materials = [s.material for s in prepared.mesh.surfaces]
        materials = [m for m in materials if tables.get(m.name, _NO_KEYS).family != "classic"]
        if every or any(m.lightmap or _has_keys(tables.get(m.name, _NO_KEYS)) for m in materials):
            chosen.update(materials)
    return chosen


def _has_keys(keys: BakedKeys) -> bool:
    """Whether a table asks for a baked material. The keys left out here only adjust a map."""
    images = keys.lightmap, keys.decal, keys.macro, keys.normal_map, keys.mask, keys.mask_color, *keys.cube
    asked = keys.family or keys.tree_wall or keys.cutout or any(image is not None for image in images)
    return bool(asked) and keys.family != "classic"
