"""Calls that rebuild what Glide 3 knows of vertices: their layout, clip space, and a strip that can go on."""

import numpy as np

from glide.api import constants as gr
from glide.api.vertices import PARAMETER_WORDS, PARAMETERS
from glide.driver.members import Members
from glide.external.mirror import Mirror
from glide.external.records import call_record

_Parameter = gr.VertexParameter
_ONE_WHEN_ABSENT = _Parameter.W, _Parameter.Q, _Parameter.Q0, _Parameter.Q1
_ONE = 0x3F800000
_MAX_OFFSET = 0xFFFF
_DEEPEST = 65535


def set_layout(mirror: Mirror, layout: Members) -> None:
    enabled, was_enabled = int(layout["enabled"]), mirror.driver.vertex_layout
    offsets = dict(zip(PARAMETERS, layout["offsets"].tolist(), strict=True))
    is_on = {parameter: enabled >> at & 1 for at, parameter in enumerate(PARAMETERS)}
    for parameter, offset in offsets.items():
        if is_on[parameter] or offset or parameter in was_enabled:
            mirror.call("grVertexLayout", parameter, offset, is_on[parameter])
    # The kind of colour that was enabled last is the one that counts, even if it was then disabled.
    latest = _Parameter.PARGB if layout["packed"] else _Parameter.RGB
    if layout["packed"] or is_on[_Parameter.PARGB] or _Parameter.PARGB in was_enabled:
        mirror.call("grVertexLayout", latest, offsets[latest], gr.ParameterMode.ENABLE)
        mirror.call("grVertexLayout", latest, offsets[latest], is_on[latest])


def set_clip_space(mirror: Mirror, state: Members) -> None:
    def ends(axis: str) -> tuple[float, float]:
        center, half = (float(np.nan_to_num(state[f"{axis}.{name}"])) for name in ("center", "half"))
        return center - half, center + half

    (left, right), (top, bottom), (near, far) = ends("viewport_x"), ends("viewport_y"), ends("depth_range")
    mirror.call("grCoordinateSpace", int(state["clip_space"]))
    mirror.call("grViewport", *map(round, (left, top, right - left, bottom - top)))
    mirror.call("grDepthRange", *_depth_range(near / _DEEPEST, far / _DEEPEST, state))


def _depth_range(near: float, far: float, state: Members) -> tuple[float, float]:
    """The driver keeps a middle and a half, both rounded. This searches nearby for the ends that give just those."""
    steps = np.array(sorted(range(-16, 17), key=abs)) * max(abs(near), abs(far)) * 2.0**-26
    with np.errstate(all="ignore"):
        nears, fars = (near + steps).astype(np.float32)[:, None], (far + steps).astype(np.float32)
        half, center = (each * np.float32(0.5) * np.float32(_DEEPEST) for each in (fars - nears, fars + nears))
    is_exact = (half == state["depth_range.half"]) & (center == state["depth_range.center"])
    row, column = divmod(int(is_exact.argmax()), len(steps))
    return float(nears[row, 0]), float(fars[column])


def restarting_strip(members: Members) -> bytes:
    """A strip that draws nothing, and leaves a library with the vertices that our driver has kept."""
    count, offsets = min(int(members["strip.count"]), 2), members["state.layout.offsets"].clip(max=_MAX_OFFSET)
    if not count:
        return b""
    read = int(members["state.layout.enabled"]) | 1 << PARAMETERS.index(_Parameter.XY)
    read |= int(members["state.clip_space"]) << PARAMETERS.index(_Parameter.W)
    vertices = np.zeros((2, int(offsets.max()) + 15 & ~3), np.uint8)
    for which in range(2):
        words, present = members["strip.vertices.words"][which], int(members["strip.vertices.present"][which])
        # Parameters may share bytes, so those that were given are stored last.
        for at in sorted(range(len(PARAMETERS)), key=lambda at: present >> at & 1):
            parameter = PARAMETERS[at]
            given = words[3 * at : 3 * at + 3] if present >> at & 1 else [_ONE * (parameter in _ONE_WHEN_ABSENT), 0, 0]
            data = np.array(given[: PARAMETER_WORDS[parameter]], "<u4").view(np.uint8)
            if read >> at & 1:
                vertices[which, offsets[at] : offsets[at] + len(data)] = data
    # An empty triangle makes the next one wind the other way.
    order = [0, 0, 1] if count == 2 and members["strip.odd"] else [0, 1][:count]
    array = len(order), vertices[order].tobytes(), vertices.shape[1]
    return call_record(3, "grDrawVertexArrayContiguous", gr.Primitive.TRIANGLE_STRIP, *array)
