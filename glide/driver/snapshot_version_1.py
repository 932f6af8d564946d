"""Reads the driver's half of a version 1 snapshot, which was a copy of the C structs below. They never change."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api.records import MAX_SLOTS
from glide.driver.members import SLOT_KINDS, Members

SETTINGS = (
    "grAlphaBlendFunction", "grAlphaTestFunction", "grAlphaTestReferenceValue", "grAlphaCombine",
    "grAlphaControlsITRGBLighting", "grColorCombine", "grChromakeyMode", "grDepthMask", "grDepthBufferFunction",
    "grDepthBufferMode", "grDitherMode", "grRenderBuffer", "grColorMask", "grSstOrigin", "grChromakeyValue",
    "grClipWindow", "grDepthBiasLevel", "grFogMode", "grFogColorValue", "grLfbWriteColorFormat",
    "grLfbWriteColorSwizzle", "grConstantColorValue",
)  # fmt: skip


def _each(names: str, kind: Any = "<u4", *shape: int) -> list[Any]:
    return [(name, kind, shape) for name in names.split()]


# fmt: off
_TMU = _each("copies", "<u4", 7) + _each("mipmap_mode small large mask used handle") + _each("scale_s scale_t", "<f4")
_LAYOUT = _each("offsets", "<u4", 11) + _each("enabled packed")
_STATE = (
    _each("copies", "<u4", 18) + _each("tmus", _TMU, 2) + _each("color_format cull_mode")
    + _each("clip_low clip_high", _each("x y", "<f4"))
    + _each("color_iterated color_textured alpha_iterated alpha_textured flat") + _each("flat_color", "<f4", 3)
    + _each("stw_hint lod_dither_allowed lfb_alpha lfb_depth") + _each("settings", _each("words", "<u4", 5), 22)
    + _each("layout", _LAYOUT) + _each("clip_space")
    + _each("viewport_x viewport_y depth_range", _each("half center", "<f4")) + _each("smooth")
)
_SCREEN = (
    _each("is_open hidden width height refresh has_aux triple_buffered scan_line swap_interval unfinished")
    + _each("locks", _each("held buffer write_mode origin pipeline"), 2)
)
_STRIP = _each("count odd") + _each("vertices", _each("words", "<u4", 33) + _each("present"), 2)
_MIPMAP = (
    _each("valid tmu") + _each("chain", _each("small large aspect format mask"))
    + _each("width height mipmap_mode s_clamp t_clamp min_filter mag_filter lod_bias trilinear base_address")
    + _each("texture_mode t_lod") + _each("ncc_table", "u1", 112)
)
_MANAGER = (
    _each("count") + _each("pools", _each("top") + _each("ncc_owners", "<u4", 2) + _each("next_ncc"), 2)
    + _each("mipmaps", _MIPMAP, 1024) + _each("multipass_handles", "<u4", 2) + _each("multipass_mode")
)
_GLIDE = np.dtype(
    _each("started ever_started") + _each("state", _STATE) + _each("pending") + _each("screen", _SCREEN)
    + _each("counts", _each("triangles_in triangles_out points lines")) + _each("strip", _STRIP)
    + _each("manager", _MANAGER)
)
# fmt: on
_SLOTS = np.dtype(_STATE), np.dtype(_LAYOUT)
_SLOT_HEADER = struct.Struct("<II")  # It holds the slot's kind and number.


def read_members(data: memoryview) -> Members:
    """`data` is what follows the two version numbers. Raises ValueError."""
    if len(data) < _GLIDE.itemsize:
        raise ValueError("the driver's state is cut short")
    members = dict(_flattened("", np.frombuffer(data, _GLIDE, 1).reshape(())))
    slots: list[dict[int, memoryview]] = [{} for _ in _SLOTS]
    at = _GLIDE.itemsize
    for _ in range(MAX_SLOTS):
        if at + _SLOT_HEADER.size > len(data):
            break
        kind, number = _SLOT_HEADER.unpack_from(data, at)
        if kind >= len(_SLOTS):
            break
        start = at + _SLOT_HEADER.size
        at = start + _SLOTS[kind].itemsize
        slots[kind][number] = data[start:at]
    if at != len(data):
        raise ValueError("its saved states are damaged")
    for (prefix, _), dtype, saved in zip(SLOT_KINDS, _SLOTS, slots, strict=True):
        if saved:
            members[prefix] = np.array(list(saved), "<u4")
            members.update(_flattened(f"{prefix}.", np.frombuffer(b"".join(saved.values()), dtype)))
    return members


def _flattened(prefix: str, structs: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    for name in structs.dtype.names or ():
        if structs[name].dtype.names:
            yield from _flattened(f"{prefix}{name}.", structs[name])
        else:
            yield prefix + name, structs[name]
