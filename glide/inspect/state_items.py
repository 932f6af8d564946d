"""Each part of the drawing state: how it reads in Glide's terms, which calls set it, and which stages it governs."""

import zlib
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from glide.api import constants as gr
from glide.inspect.registers import enum_name
from glide.inspect.textures import placement_of
from hw import registers as reg
from hw.cards import Feature
from hw.model import memory
from hw.model.state import Fields, RegisterFile, Tmu


class StateItem(NamedTuple):
    """`read` takes the registers of the FBI or of a TMU, and Glide's version. Spaces part `calls`, and commas `stages`.

    The calls that replace all state, such as grGlideSetState, are not among the `calls`. `has_effect` is false if
    the other state leaves the value unused, or if it is one that does nothing.
    """

    group: str
    name: str
    read: Callable[[Any, int], str]
    calls: str
    registers: tuple[reg.Register, ...]
    stages: str
    feature: Feature = Feature.NONE
    has_effect: Callable[[Any], object] = lambda unit: True


_F = gr.CombineFunction

# By the bits zero_other, subtract_local, add_local and add_local_alpha.
_COMBINE_FUNCTIONS = {
    (1, 0, 0, 0): _F.ZERO,
    (1, 0, 1, 0): _F.LOCAL,
    (1, 0, 0, 1): _F.LOCAL_ALPHA,
    (0, 0, 0, 0): _F.SCALE_OTHER,
    (0, 0, 1, 0): _F.SCALE_OTHER_ADD_LOCAL,
    (0, 0, 0, 1): _F.SCALE_OTHER_ADD_LOCAL_ALPHA,
    (0, 1, 0, 0): _F.SCALE_OTHER_MINUS_LOCAL,
    (0, 1, 1, 0): _F.SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL,
    (0, 1, 0, 1): _F.SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA,
    (1, 1, 1, 0): _F.SCALE_MINUS_LOCAL_ADD_LOCAL,
    (1, 1, 0, 1): _F.SCALE_MINUS_LOCAL_ADD_LOCAL_ALPHA,
}
_CONSTANTS = (reg.COLOR0, reg.COLOR1)
_NCC_FORMATS = (reg.TexelFormat.YIQ422, reg.TexelFormat.AYIQ8422)
_PALETTE_FORMATS = (reg.TexelFormat.P8, reg.TexelFormat.P8_6666, reg.TexelFormat.AP88)
# By the version of Glide, and then by the chip's source.
_FOG_MODES: dict[int, dict[int, int]] = {
    2: {
        reg.FogSource.TABLE: gr.FogMode.WITH_TABLE,
        reg.FogSource.ALPHA: gr.FogMode.WITH_ITERATED_ALPHA,
        reg.FogSource.Z: gr.FogMode.WITH_ITERATED_Z,
    },
    3: {
        reg.FogSource.TABLE: gr.FogMode3.WITH_TABLE_ON_Q,
        reg.FogSource.ALPHA: gr.FogMode3.WITH_ITERATED_ALPHA_EXT,
        reg.FogSource.Z: gr.FogMode3.WITH_ITERATED_Z,
    },
}


def _switch(value: object) -> str:
    return "FXTRUE" if value else "FXFALSE"


@lru_cache(maxsize=1024)
def _spell(enum: type[IntEnum], *values: int) -> str:
    return ", ".join(gr.spell(enum, value) for value in values)


def checksum(words: Any) -> str:
    return f"crc {zlib.crc32(words.astype('<u4').tobytes()):08x}"


def _color(word: int) -> str:
    return f"rgb({word >> 16 & 255}, {word >> 8 & 255}, {word & 255})"


def _combiner(fields: Fields, half: str, *inputs: str, in_tmu: bool = False) -> str:
    bits = {part.name: getattr(fields, f"{half}_{part.name}") for part in reg.COMBINER_FIELDS}
    adds = [bits["add_local"], bits["add_local_alpha"]]
    if half == "alpha" and not in_tmu:  # The driver exchanges these two, which are the same for alpha.
        adds.reverse()
    function = _COMBINE_FUNCTIONS.get((bits["zero_other"], bits["subtract_local"], adds[0], adds[1]))
    factor = _spell(gr.CombineFactor, bits["factor"] | (0 if bits["reverse_blend"] else gr.CombineFactor.ONE))
    if in_tmu:
        factor = factor.replace("TEXTURE_ALPHA", "DETAIL_FACTOR").replace("TEXTURE_RGB", "LOD_FRACTION")
    name = f"bits {[*bits.values()]}" if function is None else _spell(_F, function)
    return ", ".join([name, factor, *inputs, *["inverted"] * bits["invert"]])


def _path_combiner(half: str) -> Callable[[RegisterFile, int], str]:
    def read(fbi: RegisterFile, api: int) -> str:
        path = fbi[reg.FBZ_COLOR_PATH]
        local, other = getattr(path, f"local_{half}"), getattr(path, f"other_{half}")
        return _combiner(path, half, _spell(gr.CombineLocal, local), _spell(gr.CombineOther, other))

    return read


def _constant_color(fbi: RegisterFile, api: int) -> str:
    return " and ".join(dict.fromkeys(_color(fbi[one].word) for one in _CONSTANTS))


def _constant_alpha(fbi: RegisterFile, api: int) -> str:
    return " and ".join(dict.fromkeys(str(fbi[one].alpha) for one in _CONSTANTS))


def _uses_alpha(fbi: RegisterFile) -> bool:
    """Whether a later stage reads the alpha that the combiner gives."""
    mode = fbi[reg.ALPHA_MODE]
    factors = {mode.source_rgb, mode.destination_rgb} if mode.blend else set()
    by_alpha = {reg.Blend.SOURCE_ALPHA, reg.Blend.ONE_MINUS_SOURCE_ALPHA, reg.Blend.SATURATE_OR_UNFOGGED}
    return bool(mode.test or factors & by_alpha or fbi[reg.FBZ_MODE].alpha_planes)


def _uses_constant_color(fbi: RegisterFile) -> bool:
    path = fbi[reg.FBZ_COLOR_PATH]
    reads_local = path.rgb_subtract_local or path.rgb_add_local or path.rgb_factor == reg.Factor.LOCAL
    by_local = reads_local and (path.local_rgb == reg.Local.COLOR0 or path.local_override)
    return bool(by_local or (path.other_rgb == reg.Other.COLOR1 and not path.rgb_zero_other))


def _uses_alpha_inputs(fbi: RegisterFile) -> bool:
    path = fbi[reg.FBZ_COLOR_PATH]
    by_color = path.rgb_add_local_alpha or path.rgb_factor in (reg.Factor.OTHER_ALPHA, reg.Factor.LOCAL_ALPHA)
    return bool(by_color or _uses_alpha(fbi))


def _uses_constant_alpha(fbi: RegisterFile) -> bool:
    path = fbi[reg.FBZ_COLOR_PATH]
    return _uses_alpha_inputs(fbi) and (path.local_alpha == reg.Local.COLOR0 or path.other_alpha == reg.Other.COLOR1)


def _uses_detail(tmu: Tmu) -> bool:
    return reg.Factor.TEXTURE_ALPHA_OR_DETAIL in (tmu[reg.TEXTURE_MODE].rgb_factor, tmu[reg.TEXTURE_MODE].alpha_factor)


def _depth_mode(fbi: RegisterFile, api: int) -> str:
    mode = fbi[reg.FBZ_MODE]
    return _spell(gr.DepthBufferMode, mode.depth_test and 1 + mode.w_buffer + 2 * mode.constant_depth)


def _depth_mask(fbi: RegisterFile, api: int) -> str:
    return _switch(fbi[reg.FBZ_MODE].write_aux and not fbi[reg.FBZ_MODE].alpha_planes)


def _color_mask(fbi: RegisterFile, api: int) -> str:
    mode = fbi[reg.FBZ_MODE]
    return f"rgb {_switch(mode.write_color)}, alpha {_switch(mode.write_aux and mode.alpha_planes)}"


def _alpha_test(fbi: RegisterFile, api: int) -> str:
    mode = fbi[reg.ALPHA_MODE]
    return _spell(gr.Compare, mode.function if mode.test else gr.Compare.ALWAYS)


def _blend(fbi: RegisterFile, api: int) -> str:
    mode = fbi[reg.ALPHA_MODE]
    if not mode.blend:
        return _spell(gr.Blend, *[gr.Blend.ONE, gr.Blend.ZERO] * 2)
    # Two values each mean one thing as a source factor, and another as a destination factor.
    source = _spell(gr.Blend, mode.source_rgb).replace("SRC_COLOR", "DST_COLOR")
    destination = _spell(gr.Blend, mode.destination_rgb).replace("ALPHA_SATURATE", "PREFOG_COLOR")
    return f"{source}, {destination}, {_spell(gr.Blend, mode.source_alpha, mode.destination_alpha)}"


def _fog_mode(fbi: RegisterFile, api: int) -> str:
    mode, enum = fbi[reg.FOG_MODE], gr.FogMode3 if api == 3 else gr.FogMode
    source = _FOG_MODES[api].get(mode.source) if mode.enable else 0
    if source is None or (source and mode.constant):
        return f"fogMode {mode.word:#x}"
    return _spell(enum, source and source | mode.zero_color * enum.MULT2 | mode.zero_fog * enum.ADD2)


def _clip_window(fbi: RegisterFile, api: int) -> str:
    left, right, low, high = memory.clip_bounds(fbi)
    return f"({left}, {low}) to ({right}, {high})" if fbi[reg.FBZ_MODE].clip else "off"


def _chroma_range(key: Fields, limits: Fields) -> str:
    text = f"{_color(key.word)} to {_color(limits.word)}, match {limits.word >> 24 & 15}"
    return text if limits.enable else "off"


def _stipple(fbi: RegisterFile, api: int) -> str:
    mode = fbi[reg.FBZ_MODE]
    return "GR_STIPPLE_" + ("DISABLE" if not mode.stipple else "PATTERN" if mode.stipple_pattern else "ROTATE")


def _source(tmu: Tmu, api: int) -> str:
    placement = placement_of(tmu)
    level, name = placement.levels[0], _spell(gr.TextureFormat, placement.format)
    if placement.format == reg.TexelFormat.P8_6666:
        name = enum_name(reg.TexelFormat, placement.format)
    return f"{level.width}x{level.height} {name} at {level.start:#x}"


def _mipmap(tmu: Tmu, api: int) -> str:
    mode, levels = tmu[reg.TEXTURE_MODE], placement_of(tmu).levels
    kind = gr.MipMapMode.NEAREST_DITHER if mode.lod_dither else int(tmu[reg.T_LOD].min != tmu[reg.T_LOD].max)
    smallest = f", down to {levels[-1].width}x{levels[-1].height}" if len(levels) > 1 else ""
    return _spell(gr.MipMapMode, kind) + smallest + ", blended" * mode.trilinear


def _filter(tmu: Tmu, api: int) -> str:
    return _spell(gr.TextureFilter, tmu[reg.TEXTURE_MODE].bilinear_minify, tmu[reg.TEXTURE_MODE].bilinear_magnify)


def _clamp(tmu: Tmu, api: int) -> str:
    mode, lod = tmu[reg.TEXTURE_MODE], tmu[reg.T_LOD]
    return _spell(gr.TextureClamp3, mode.clamp_s or 2 * lod.mirror_s, mode.clamp_t or 2 * lod.mirror_t)


def _table(tmu: Tmu, api: int) -> str:
    mode = tmu[reg.TEXTURE_MODE]
    if mode.format in _NCC_FORMATS:
        table = tmu.table(reg.NCC_TABLE1 if mode.ncc_table else reg.NCC_TABLE0)
        return f"{_spell(gr.NccTable, mode.ncc_table)}, {checksum(table)}"
    return f"palette, {checksum(tmu.palette)}" if mode.format in _PALETTE_FORMATS else "not used"


def _field(register: reg.Register, name: str, text: Callable[[int], str] = str) -> Callable[[RegisterFile, int], str]:
    return lambda unit, api: text(getattr(unit[register], name))


def _constant(register: reg.Register, name: str, enum: type[IntEnum]) -> Callable[[RegisterFile, int], str]:
    return _field(register, name, lambda value: _spell(enum, value))


_MODE, _PATH, _ALPHA, _TEXTURE = (reg.FBZ_MODE,), (reg.FBZ_COLOR_PATH,), (reg.ALPHA_MODE,), (reg.TEXTURE_MODE,)
_CHROMA = "chroma key,chroma range"
_EFFECTS = "grDisableAllEffects"
_MANAGED = "guTexSource guMPTexSource"
_TEXTURE_COMBINE = "grTexCombine grTexCombineFunction guTexCombineFunction guMPTexCombineFunction"
_TABLES = "grTexDownloadTable grTexDownloadTablePartial grTexDownloadTableExt grTexNCCTable"

# fmt: off
FBI_ITEMS = (
    StateItem("Target", "render buffer", _constant(reg.FBZ_MODE, "draw_buffer", gr.Buffer),
              "grRenderBuffer", _MODE, "other buffer"),
    StateItem("Target", "origin", _constant(reg.FBZ_MODE, "flip_y", gr.Origin), "grSstOrigin", _MODE, "existence"),
    StateItem("Target", "clip window", _clip_window, "grClipWindow", (reg.CLIP_LEFT_RIGHT, reg.CLIP_LOW_HIGH), "clip"),
    StateItem("Target", "color mask", _color_mask, "grColorMask", _MODE, "mask color"),
    StateItem("Target", "dither mode",
              lambda fbi, api: _spell(gr.DitherMode, fbi[reg.FBZ_MODE].dither and 2 - fbi[reg.FBZ_MODE].dither_2x2),
              "grDitherMode", _MODE, "write color"),
    StateItem("Target", "stipple mode", _stipple, "grStippleMode", _MODE, "stipple"),
    StateItem("Target", "stipple pattern", _field(reg.STIPPLE, "word", "{:#010x}".format),
              "grStipplePattern", (reg.STIPPLE,), "stipple"),

    StateItem("Depth", "depth mode", _depth_mode, f"grDepthBufferMode {_EFFECTS}", _MODE, "depth test,write aux"),
    StateItem("Depth", "depth function", _constant(reg.FBZ_MODE, "depth_function", gr.Compare),
              "grDepthBufferFunction", _MODE, "depth test"),
    StateItem("Depth", "depth mask", _depth_mask, "grDepthMask", _MODE, "mask aux"),
    StateItem("Depth", "depth bias", _field(reg.ZA_COLOR, "depth", lambda bias: str(bias - (bias >> 15 << 16))),
              f"grDepthBiasLevel {_EFFECTS}", (reg.ZA_COLOR,), "depth test,write aux",
              has_effect=lambda fbi: fbi[reg.ZA_COLOR].depth or fbi[reg.FBZ_MODE].constant_depth),

    StateItem("Color", "color combine", _path_combiner("rgb"),
              "grColorCombine guColorCombineFunction", _PATH, "combine"),
    StateItem("Color", "alpha combine", _path_combiner("alpha"), "grAlphaCombine guAlphaSource", _PATH, "combine",
              has_effect=_uses_alpha_inputs),
    StateItem("Color", "constant color", _constant_color, "grConstantColorValue", _CONSTANTS, "combine",
              has_effect=_uses_constant_color),
    StateItem("Color", "constant alpha", _constant_alpha, "grConstantColorValue", _CONSTANTS, "combine",
              has_effect=_uses_constant_alpha),
    StateItem("Color", "alpha controls lighting", _field(reg.FBZ_COLOR_PATH, "local_override", _switch),
              "grAlphaControlsITRGBLighting", _PATH, "combine",
              has_effect=lambda fbi: fbi[reg.FBZ_COLOR_PATH].local_override),

    StateItem("Chroma key", "chroma key mode", _constant(reg.FBZ_MODE, "chroma_key", gr.ChromakeyMode),
              f"grChromakeyMode {_EFFECTS}", _MODE, _CHROMA),
    StateItem("Chroma key", "chroma key", _field(reg.CHROMA_KEY, "word", _color),
              "grChromakeyValue grChromaRangeExt", (reg.CHROMA_KEY,), "chroma key"),
    StateItem("Chroma key", "chroma range", lambda fbi, api: _chroma_range(fbi[reg.CHROMA_KEY], fbi[reg.CHROMA_RANGE]),
              "grChromaRangeExt grChromaRangeModeExt", (reg.CHROMA_RANGE,), "chroma range", Feature.CHROMA_RANGE),

    StateItem("Alpha", "alpha test", _alpha_test, f"grAlphaTestFunction {_EFFECTS}", _ALPHA, "alpha test"),
    StateItem("Alpha", "alpha reference", _field(reg.ALPHA_MODE, "reference"),
              "grAlphaTestReferenceValue", _ALPHA, "alpha test"),
    StateItem("Alpha", "blend function", _blend, f"grAlphaBlendFunction {_EFFECTS}", _ALPHA, "blend"),

    StateItem("Fog", "fog mode", _fog_mode, f"grFogMode {_EFFECTS}", (reg.FOG_MODE,), "fog"),
    StateItem("Fog", "fog color", _field(reg.FOG_COLOR, "word", _color), "grFogColorValue", (reg.FOG_COLOR,), "fog"),
    StateItem("Fog", "fog table", lambda fbi, api: checksum(fbi.table(reg.FOG_TABLE)),
              "grFogTable", (reg.FOG_TABLE,), "fog",
              has_effect=lambda fbi: fbi[reg.FOG_MODE].source == reg.FogSource.TABLE),
)

TMU_ITEMS = (
    StateItem("TMU", "texture", _source, f"grTexSource grTexMultibase grTexMultibaseAddress {_MANAGED}",
              (reg.TEX_BASE, reg.T_LOD), "level,filter"),
    StateItem("TMU", "mip-map mode", _mipmap, f"grTexMipMapMode {_MANAGED}", (reg.T_LOD,), "level"),
    StateItem("TMU", "LOD bias", _field(reg.T_LOD, "bias", lambda quarters: f"{quarters / 4:g}"),
              f"grTexLodBiasValue {_MANAGED}", (reg.T_LOD,), "level", has_effect=lambda tmu: tmu[reg.T_LOD].bias),
    StateItem("TMU", "filter", _filter, f"grTexFilterMode {_MANAGED}", _TEXTURE, "filter"),
    StateItem("TMU", "clamp mode", _clamp, f"grTexClampMode {_MANAGED}", _TEXTURE, "filter"),
    StateItem("TMU", "table", _table, _TABLES, (reg.NCC_TABLE0, reg.NCC_TABLE1), "filter",
              has_effect=lambda tmu: tmu[reg.TEXTURE_MODE].format in _NCC_FORMATS + _PALETTE_FORMATS),
    StateItem("TMU", "texture chroma",
              lambda tmu, api: _chroma_range(tmu[reg.TEX_CHROMA_KEY], tmu[reg.TEX_CHROMA_RANGE]),
              "grTexChromaModeExt grTexChromaRangeExt", (reg.TEX_CHROMA_RANGE,), "filter", Feature.TEXTURE_CHROMA,
              has_effect=lambda tmu: tmu[reg.TEX_CHROMA_RANGE].enable),
    StateItem("TMU", "color combine", lambda tmu, api: _combiner(tmu[reg.TEXTURE_MODE], "rgb", in_tmu=True),
              _TEXTURE_COMBINE, _TEXTURE, "combine"),
    StateItem("TMU", "alpha combine", lambda tmu, api: _combiner(tmu[reg.TEXTURE_MODE], "alpha", in_tmu=True),
              _TEXTURE_COMBINE, _TEXTURE, "combine"),
    StateItem("TMU", "detail control",
              lambda tmu, api: "bias {bias}, scale {shift}, max {max}".format_map(vars(tmu[reg.T_DETAIL])),
              "grTexDetailControl", (reg.T_DETAIL,), "combine", has_effect=_uses_detail),
)
# fmt: on
