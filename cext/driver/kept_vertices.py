"""The record that gives a continued strip or fan the values that scrubbing held back (docs/formats/stream.md)."""

from .c import array_ptr, gr, native, pointer, u32, void
from .state import Glide
from .status import ignore
from .vertex_types import StripVertex


@native
def store_kept_parameter(
    vertices: array_ptr[StripVertex], which: u32, name: u32, first: u32, second: u32, third: u32
) -> void:
    for parameter in range(gr.PARAM_COUNT):
        if which < 2 and gr.PARAM_NAMES[parameter] == name:
            words = vertices[which].words + 3 * parameter
            words[0], words[1], words[2] = first, second, third


@native
def keptVertex(glide: pointer[Glide], which: u32, name: u32, first: u32, second: u32, third: u32) -> void:
    if which > 1:
        ignore(glide, "which", "is neither 0 nor 1")
    store_kept_parameter(glide.strip.vertices, which, name, first, second, third)
