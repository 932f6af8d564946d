"""Reading a glTF document's animations as clips."""

import re

import numpy as np

from glide.scene.arrays import Doubles, Floats, floats, length
from glide.scene.assets import rig
from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.formats.gltf.nodes import Tree
from glide.scene.assets.rig import Channel, Clip

_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
_INTERPOLATIONS = {"STEP": rig.STEP, "LINEAR": rig.LINEAR, "CUBICSPLINE": rig.CUBIC}
_NODE_POINTER = re.compile(rf"/nodes/([0-9]{{1,9}})/({'|'.join(_TYPES)})")


def read_clips(document: Document, tree: Tree) -> tuple[Clip, ...]:
    """Read every animation, and tell the tree which nodes they change."""
    clips, animated = [], []
    for number, animation in enumerate(document.root.animations):
        channels, keys, size, duration = [], [floats([])], 0, 0.0
        for channel in animation.channels:
            sampler = item(animation.samplers, f"animations[{number}].samplers", channel.sampler)
            times = _times(document, sampler.input)
            duration = max(duration, float(times[-1]))
            if (target := _target(document, channel.target)) is None:
                continue
            start, width = tree.values_of(*target)
            if not width:
                continue
            values = _values(document, sampler, target[1], len(times), width)
            if target[1] == "scale" and _turns_inside_out(values, sampler, tree.rest[start : start + width]):
                document.undrawn.append("the fronts of faces while a clip mirrors them")
            is_spherical = target[1] == "rotation" and sampler.interpolation == "LINEAR"
            interpolation = rig.SPHERICAL if is_spherical else _INTERPOLATIONS[sampler.interpolation]
            channels.append(Channel(start, width, interpolation, len(times), size, size + len(times)))
            keys += times, values.ravel()
            size += len(times) + values.size
            animated.append(target)
        table = np.array(channels, np.int32).reshape(-1, len(Channel._fields))
        clips.append(Clip(animation.name or f"animations[{number}]", duration, table, np.concatenate(keys)))
    tree.set_animated(animated)
    return tuple(clips)


def _target(document: Document, target: schema.Target) -> tuple[int, str] | None:
    """The node and the property that a channel animates."""
    if target.path in _TYPES:
        return None if target.node is None else (target.node, target.path)
    pointer = target.extensions.pointer.pointer if target.extensions.pointer else target.path
    if found := _NODE_POINTER.fullmatch(pointer):
        return int(found[1]), found[2]
    document.undrawn.append(f"the animation of {re.sub('/[0-9]+', '', pointer)}")
    return None


def _times(document: Document, index: int) -> Floats:
    times = document.finite_array(index, "SCALAR")[:, 0]
    if not len(times) or (np.diff(times) < 0).any():
        raise ValueError(f"accessors[{index}] must hold the times of an animation's keys, in order")
    return times


def _values(document: Document, sampler: schema.AnimationSampler, path: str, keys: int, width: int) -> Floats:
    values = document.finite_array(sampler.output, _TYPES[path])
    needed = keys * width * (3 if sampler.interpolation == "CUBICSPLINE" else 1)
    if values.size != needed:
        raise ValueError(f"accessors[{sampler.output}] has {values.size:,} numbers, but its keys need {needed:,}")
    if path == "rotation" and sampler.interpolation == "LINEAR":  # Quantized rotations are not quite of length 1.
        values /= np.maximum(np.hypot(length(values), values[:, 3]), 1e-20)[:, None]
    return values.reshape(-1, width)


def _turns_inside_out(scales: Floats, sampler: schema.AnimationSampler, rest: Doubles) -> bool:
    signs = np.sign(scales[1::3] if sampler.interpolation == "CUBICSPLINE" else scales).prod(axis=1)
    return bool((signs == (1 if rest.prod() < 0 else -1)).any())
