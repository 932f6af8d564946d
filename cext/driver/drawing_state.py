"""The structures that grGlideGetState saves."""

from .c import Struct, array, array_ptr, bint, cards, f32, gr, member, u32
from .geometry import Point
from .vertex_types import Axis, Layout

# These are Glide 3's anti-aliasing switches.
AA_POINTS = 1
AA_LINES = 2
AA_TRIANGLES = 4


class Tmu(Struct):
    shadows: array_ptr[u32] = array(7, stored_as="copies")  # These run from textureMode to texBaseAddr_3_8.
    mipmap_mode: u32
    small: u32
    large: u32
    mask: u32
    used: bint  # Its combine units read its own texel.
    handle: u32  # This is the guTex manager's current texture.
    scale_s: f32
    scale_t: f32
    chroma_key: u32  # These two are the shadows of texChromaKey and texChromaRange.
    chroma_range: u32


class Setting(Struct):
    words: array_ptr[u32] = array(gr.SETTING_WORDS)


class State(Struct):
    """The drawing state, which grGlideGetState saves."""

    shadows: array_ptr[u32] = array(18, stored_as="copies")  # These run from fbzColorPath to color1.
    tmus: array_ptr[Tmu] = array(cards.MAX_TMUS)
    color_format: u32
    cull_mode: u32
    clip_low: Point
    clip_high: Point
    color_iterated: bint
    color_textured: bint
    alpha_iterated: bint
    alpha_textured: bint
    flat: bint
    flat_color: array_ptr[f32] = array(3)
    stw_hint: u32
    lod_dither_allowed: bint
    lfb_alpha: u32
    lfb_depth: u32

    # Only Glide 3 uses the rest.
    settings: array_ptr[Setting] = array(gr.SETTING_COUNT)
    layout: Layout
    clip_space: bint
    viewport_x: Axis
    viewport_y: Axis
    depth_range: Axis
    antialiasing: u32 = member(stored_as="smooth")
    chroma_high: u32  # These two are the recorded arguments of grChromaRangeExt.
    chroma_match: u32
