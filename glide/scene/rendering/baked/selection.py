"""Deciding whether a scene takes the baked path, and which of its materials are baked."""

from glide.scene.assets.material import Material
from glide.scene.description.baked_tables import BakedKeys, asks_for_baking
from glide.scene.description.tables import Fog
from glide.scene.geometry.materials import has_baked_keys, material_of
from glide.scene.geometry.world import World

_NO_KEYS = BakedKeys()


def has_fog(fog: Fog) -> bool:
    """Whether a scene asks for fog. The default, which is black, counts only on the classic path."""
    return any(fog.color) if fog.table is None else any(density for _, density in fog.table)


def is_baked(world: World) -> bool:
    """Unless the scene says, a model's lightmap selects the baked path if there is no fog, sky plane or sun."""
    scene = world.scene
    if scene.look is not None:
        return scene.look == "baked"
    return has_baked_keys(scene) or (
        not (scene.sky or scene.sun or has_fog(scene.fog)) and bool(materials_to_bake(world))
    )


def materials_to_bake(world: World) -> set[Material]:
    """All materials of each model that has a lightmap or a baked key, except those that add or are `classic`."""
    scene, tables = world.scene, world.scene.materials
    by_mesh = [
        [
            m
            for m in map(material_of, prepared.mesh.surfaces)
            if not (m.is_prop or m.additive or tables.get(m.name, _NO_KEYS).family == "classic")
        ]
        for prepared in {instance.prepared for instance in world.instances}
    ]
    asking = [
        some for some in by_mesh if any(m.lightmap or asks_for_baking(tables.get(m.name, _NO_KEYS)) for m in some)
    ]
    every = (scene.baked is not None and scene.baked.every_material) or (scene.look == "baked" and not asking)
    return {material for some in (by_mesh if every else asking) for material in some}
