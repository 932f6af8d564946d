"""The structures of Glide 3's vertex layout, viewport and strips."""

from .c import Struct, array, array_ptr, bint, f32, gr, i64, u32


class Offsets(Struct):
    of: array_ptr[u32] = array(gr.PARAM_COUNT)


class Layout(Struct):
    offsets: array_ptr[u32] = array(gr.PARAM_COUNT)
    enabled: u32  # It has a bit for each parameter.
    packed: bint


class VertexFormat(Struct):
    """How to read a Glide 3 vertex. It is derived from the layout."""

    parameters: u32  # It has a bit for each parameter that is read.
    size: i64  # This counts the bytes up to the end of the last parameter.
    position_bias: f32  # Adding this to x and y rounds them, on a card that needs it.
    word_count: u32
    word_offsets: array_ptr[u32] = array(3 * gr.PARAM_COUNT)  # These locate each word in the program's vertex.
    word_places: array_ptr[u32] = array(3 * gr.PARAM_COUNT)  # These locate it in a StripVertex.


class Axis(Struct):
    """How clip space maps to the window along one axis."""

    half: f32
    center: f32


class StripVertex(Struct):
    """A Glide 3 vertex as it was given, with three words for each parameter."""

    words: array_ptr[u32] = array(3 * gr.PARAM_COUNT)
    present: u32  # It has a bit for each parameter that was read.


class Strip(Struct):
    count: u32
    odd: bint
    vertices: array_ptr[StripVertex] = array(2)
