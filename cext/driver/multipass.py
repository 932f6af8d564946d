"""The guMP calls, which combine two textures on one TMU by drawing a triangle more than once (section 9)."""

from .c import NULL, bint, fields, gr, native, pointer, sst, u32, void
from .combine import with_texture_units, with_unit
from .geometry import Vertex
from .gu_textures import select_mipmap
from .render_state import with_blend
from .shadow_registers import field_bits, has_bits, restore, restore_tmu, send, shadow_of, tmu_shadow, to_tmu
from .state import Glide
from .status import ignore, report
from .texture_types import NULL_HANDLE
from .triangles import draw_triangle


@native
def guMPInit(glide: pointer[Glide]) -> void:
    glide.manager.multipass_handles[0] = glide.manager.multipass_handles[1] = NULL_HANDLE
    glide.manager.multipass_mode = gr.MULTIPASS_COMBINE_ADD


@native
def guMPTexSource(glide: pointer[Glide], which: u32, handle: u32) -> void:
    if which > 1:
        ignore(glide, "virtual_tmu", "is neither 0 nor 1")
    else:
        glide.manager.multipass_handles[which] = handle


@native
def guMPTexCombineFunction(glide: pointer[Glide], mode: u32) -> void:
    glide.manager.multipass_mode = mode


@native
def select_pass_texture(glide: pointer[Glide], which: u32) -> void:
    mode = glide.manager.multipass_mode
    bits: u32 = sst.COMBINER_ZERO_OTHER | sst.COMBINER_ADD_LOCAL
    if mode >= gr.MULTIPASS_COMBINE_DETAIL0:
        by_lod: bint = mode >= gr.MULTIPASS_COMBINE_TRILINEAR0
        bits |= sst.COMBINER_SUBTRACT_LOCAL | field_bits(sst.COMBINER_REVERSE_BLEND, mode & 1 ^ which)
        factor = sst.FACTOR_TEXTURE_RGB_OR_LOD if by_lod else sst.FACTOR_TEXTURE_ALPHA_OR_DETAIL
        bits |= field_bits(sst.COMBINER_FACTOR, factor)
    select_mipmap(glide, glide.manager.multipass_handles[which])
    send(glide, to_tmu(0) | sst.TEXTURE_MODE, with_texture_units(tmu_shadow(glide, 0, sst.TEXTURE_MODE), bits, bits))


@native
def send_pass(glide: pointer[Glide], alpha_mode: u32, fog_mode: u32, path: u32) -> void:
    send(glide, sst.ALPHA_MODE, alpha_mode)
    if has_bits(glide, sst.FOG_MODE, sst.FOG_MODE_ENABLE):
        send(glide, sst.FOG_MODE, fog_mode)
    send(glide, sst.FBZ_COLOR_PATH, path)


@native
def draw_passes(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    multiply: bint = glide.manager.multipass_mode == gr.MULTIPASS_COMBINE_MULTIPLY
    plain, fog, path = (
        shadow_of(glide, sst.ALPHA_MODE),
        shadow_of(glide, sst.FOG_MODE),
        shadow_of(glide, sst.FBZ_COLOR_PATH),
    )
    adding = with_blend(plain, gr.BLEND_ONE, gr.BLEND_ONE, gr.BLEND_ONE, gr.BLEND_ONE)
    multiplying = with_blend(plain, gr.BLEND_DST_COLOR, gr.BLEND_ZERO, gr.BLEND_ONE, gr.BLEND_ZERO)
    unbiased = path & ~(
        sst.FBZ_COLOR_PATH_RGB_SUBTRACT_LOCAL
        | sst.FBZ_COLOR_PATH_RGB_ADD_LOCAL
        | sst.FBZ_COLOR_PATH_RGB_ADD_LOCAL_ALPHA
    )
    texture_only = with_unit(path, sst.FBZ_COLOR_PATH_RGB_ZERO_OTHER, 0) & ~sst.FBZ_COLOR_PATH_LOCAL_RGB
    texture_only = fields.with_field(texture_only, sst.FBZ_COLOR_PATH_OTHER_RGB, sst.OTHER_TEXTURE)

    select_pass_texture(glide, 0)
    if multiply:
        send_pass(glide, plain, fog | sst.FOG_MODE_ZERO_FOG, unbiased)
    else:
        send_pass(glide, plain, fog, path)
    draw_triangle(glide, a, b, c)

    select_pass_texture(glide, 1)
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST):
        read_only = shadow_of(glide, sst.FBZ_MODE) & ~sst.FBZ_MODE_WRITE_AUX
        send(glide, sst.FBZ_MODE, fields.with_field(read_only, sst.FBZ_MODE_DEPTH_FUNCTION, sst.COMPARE_EQUAL))
    if multiply:
        send_pass(glide, multiplying, 0, texture_only)
    else:
        send_pass(glide, adding, fog | sst.FOG_MODE_ZERO_FOG, unbiased)
    draw_triangle(glide, a, b, c)

    if multiply and fog & sst.FOG_MODE_ENABLE:
        send_pass(glide, adding, fog | sst.FOG_MODE_ZERO_COLOR, texture_only)
        draw_triangle(glide, a, b, c)

    send_pass(glide, plain, fog, path)
    restore_tmu(glide, 0, sst.TEXTURE_MODE)
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST):
        restore(glide, sst.FBZ_MODE)


@native
def guMPDrawTriangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    if (
        has_bits(glide, sst.ALPHA_MODE, sst.ALPHA_MODE_BLEND | sst.ALPHA_MODE_TEST)
        or has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_CHROMA_KEY)
        or has_bits(glide, sst.FBZ_COLOR_PATH, sst.FBZ_COLOR_PATH_LOCAL_OVERRIDE)
    ):
        report(glide, NULL, "multipass does not work with blending, an alpha test, a chroma key or lighting by alpha")
    if glide.manager.multipass_mode == gr.MULTIPASS_COMBINE_SUBTRACT:
        report(glide, NULL, "multipass cannot subtract")
    elif glide.manager.multipass_mode < gr.MULTIPASS_COMBINE_SUBTRACT:
        draw_passes(glide, a, b, c)
