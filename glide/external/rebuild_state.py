"""Calls that set a drawing state, worked out from the driver's copies of the registers."""

from typing import Any

import numpy as np

from glide.api import constants as gr
from glide.api import stream
from glide.api.stream import TexInfo
from glide.api.table import deferred_calls
from glide.driver.members import Members
from glide.external.mirror import Mirror
from glide.external.rebuild_textures import TextureLoader, tex_info
from glide.external.rebuild_vertices import set_clip_space, set_layout
from glide.external.records import applying_settings, call_record, whole_ncc_table
from hw import registers as reg
from hw.cards import Extension
from hw.model.state import ChipState, Fields

_Function = gr.CombineFunction

# The key is a combiner's zero_other, subtract_local, add_local and add_local_alpha.
_COMBINE_FUNCTIONS = {
    (1, 0, 0, 0): _Function.ZERO,
    (1, 0, 1, 0): _Function.LOCAL,
    (1, 0, 0, 1): _Function.LOCAL_ALPHA,
    (0, 0, 0, 0): _Function.SCALE_OTHER,
    (0, 0, 1, 0): _Function.SCALE_OTHER_ADD_LOCAL,
    (0, 0, 0, 1): _Function.SCALE_OTHER_ADD_LOCAL_ALPHA,
    (0, 1, 0, 0): _Function.SCALE_OTHER_MINUS_LOCAL,
    (0, 1, 1, 0): _Function.SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL,
    (0, 1, 0, 1): _Function.SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA,
    (1, 1, 1, 0): _Function.SCALE_MINUS_LOCAL_ADD_LOCAL,
    (1, 1, 0, 1): _Function.SCALE_MINUS_LOCAL_ADD_LOCAL_ALPHA,
}
_FOG_MODES = {
    reg.FogSource.TABLE: gr.FogMode.WITH_TABLE,
    reg.FogSource.ALPHA: gr.FogMode.WITH_ITERATED_ALPHA,
    reg.FogSource.Z: gr.FogMode.WITH_ITERATED_Z,
}
_SMOOTHED = gr.Feature.AA_ORDERED_POINTS_OGL, gr.Feature.AA_ORDERED_LINES_OGL, gr.Feature.AA_ORDERED_TRIANGLES_OGL
_BASES = reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, reg.TEX_BASE_3_8

# Many libraries lack these, so they are left out until a state uses them.
_RARE_SETTINGS = "grStippleMode", "grStipplePattern", "grChromaRangeModeExt"


def _fbi(state: Members, register: reg.Register) -> Fields:
    return Fields(register, state["copies"].item((register.offset - reg.FBZ_COLOR_PATH.offset) // 4))


def _tmu(state: Members, tmu: int, register: reg.Register) -> Fields:
    return Fields(register, state["tmus.copies"].item(tmu, (register.offset - reg.TEXTURE_MODE.offset) // 4))


def _combiner(fields: Fields, prefix: str, *, adds_alpha_for_local: bool = False) -> tuple[int, int, int]:
    """A combine unit's function, factor and inversion."""
    bits = {field.name: getattr(fields, prefix + field.name) for field in reg.COMBINER_FIELDS}
    added = bits["add_local"], bits["add_local_alpha"]
    key = bits["zero_other"], bits["subtract_local"], *(added[::-1] if adds_alpha_for_local else added)
    factor = bits["factor"] | (0 if bits["reverse_blend"] else gr.CombineFactor.ONE)
    return _COMBINE_FUNCTIONS.get(key, _Function.ZERO), factor, bits["invert"]


def _in_color_format(argb: int, color_format: int) -> int:
    channels = dict(zip("ARGB", argb.to_bytes(4), strict=True))
    return int.from_bytes(bytes(channels[name] for name in gr.ColorFormat(color_format & 3).name))


class StateWriter:
    """`saved` is the snapshot's chip, which has the tables that all of its states share."""

    def __init__(self, mirror: Mirror, textures: TextureLoader, saved: ChipState) -> None:
        self._mirror, self._textures, self._saved = mirror, textures, saved
        self._api, self._call = mirror.api, mirror.call
        self._rare_calls_made: set[str] = set()

    def set_state(self, state: Members) -> None:
        # Wrappers with one TMU take some calls for TMU 1 as calls for TMU 0. So TMU 1 goes first, and only if it must.
        for tmu in reversed(range(self._saved.card.tmus if self._mirror.driver.is_open else 0)):
            if tmu == 0 or not self._has_tmu_state(state, tmu):
                self._set_tmu(state, tmu)
        if self._api == 2:
            self._set_glide2_state(state)
        else:
            self._set_glide3_state(state)
        self._allow_lod_dither(bool(state["lod_dither_allowed"]))
        self._call("grCullMode", int(state["cull_mode"]))
        self._call("grLfbConstantAlpha", int(state["lfb_alpha"]))
        self._call("grLfbConstantDepth", int(state["lfb_depth"]))

    def load_tables(self, *, with_alpha: bool) -> None:
        """The palettes come last, because Glide remembers whether the latest table was one with alpha."""
        for kind, register in enumerate((reg.NCC_TABLE0, reg.NCC_TABLE1)):
            packed = [tmu.table(register).astype("<u4").tobytes() for tmu in self._saved.tmus]
            self._load_table(kind, [whole_ncc_table(each) for each in packed])
        self._load_palettes(with_alpha)

    def _load_palettes(self, with_alpha: bool) -> None:
        palettes = [tmu.palette.astype("<u4") for tmu in self._saved.tmus]
        if with_alpha:
            palettes = [sum((each >> 6 * at & 63) << 8 * at + 2 for at in range(4)) for each in palettes]
        kind = gr.TextureTable3.PALETTE_6666_EXT if with_alpha else gr.TextureTable3.PALETTE
        self._load_table(kind, [np.asarray(each, "<u4").tobytes() for each in palettes])

    def _load_table(self, kind: int, tables: list[bytes]) -> None:
        if self._api == 3:
            self._call("grTexDownloadTable", kind, tables[0])
        for tmu, table in reversed(list(enumerate(tables))):
            if (tmu == 0 or any(table)) if self._api == 2 else table != tables[0]:
                self._call("grTexDownloadTable" if self._api == 2 else "grTexDownloadTableExt", tmu, kind, table)

    def _rare_call(self, is_used: object, name: str, *args: Any) -> None:
        if is_used or name in self._rare_calls_made:
            self._rare_calls_made.add(name)
            self._call(name, *args)

    def _allow_lod_dither(self, is_allowed: bool) -> None:
        if self._api == 2:
            self._call("grHints", gr.Hint.ALLOW_MIPMAP_DITHER, is_allowed)
        else:
            self._call("grEnable" if is_allowed else "grDisable", gr.Feature.ALLOW_MIPMAP_DITHER)

    def _set_glide2_state(self, state: Members) -> None:
        call, color_format = self._call, int(state["color_format"])
        path, alpha, mode = (_fbi(state, each) for each in (reg.FBZ_COLOR_PATH, reg.ALPHA_MODE, reg.FBZ_MODE))
        fog, lfb = _fbi(state, reg.FOG_MODE), _fbi(state, reg.LFB_MODE)

        # Only a preset turns flat colour on or off.
        self._rare_call(state["flat_color"].any(), "grConstantColorValue4", 0, *state["flat_color"].tolist())
        preset = gr.ColorCombine.ITRGB_DELTA0 if state["flat"] else gr.ColorCombine.ITRGB
        self._rare_call(state["flat"], "guColorCombineFunction", preset)
        function, factor, invert = _combiner(path, "rgb_")
        call("grColorCombine", function, factor, path.local_rgb, path.other_rgb, invert)
        function, factor, invert = _combiner(path, "alpha_", adds_alpha_for_local=True)
        call("grAlphaCombine", function, factor, path.local_alpha, path.other_alpha, invert)
        self._rare_call(path.local_override, "grAlphaControlsITRGBLighting", path.local_override)

        factors = alpha.source_rgb, alpha.destination_rgb, alpha.source_alpha, alpha.destination_alpha
        call("grAlphaBlendFunction", *factors)
        call("grAlphaTestFunction", alpha.function if alpha.test else gr.Compare.ALWAYS)
        call("grAlphaTestReferenceValue", alpha.reference)

        # The alpha mask counts only while depth buffering is off, and it shares a bit with the depth mask.
        call("grDepthBufferMode", gr.DepthBufferMode.DISABLE)
        call("grColorMask", mode.write_color, mode.alpha_planes)
        call("grDepthBufferMode", mode.depth_test * (1 + mode.w_buffer + 2 * mode.constant_depth))
        call("grDepthMask", mode.write_aux)
        call("grDepthBufferFunction", mode.depth_function)
        call("grDepthBiasLevel", _fbi(state, reg.ZA_COLOR).depth)
        call("grChromakeyMode", mode.chroma_key)
        call("grDitherMode", mode.dither * (2 - mode.dither_2x2))
        call("grRenderBuffer", mode.draw_buffer)
        call("grSstOrigin", mode.flip_y)
        corners = (state[f"clip_{end}.{axis}"] for end in ("low", "high") for axis in "xy")
        call("grClipWindow", *(min(int(np.nan_to_num(each)), 0xFFFFFFFF) for each in corners))

        source = _FOG_MODES.get(reg.FogSource(fog.source), 0) * fog.enable
        call("grFogMode", source | gr.FogMode.MULT2 * fog.zero_color | gr.FogMode.ADD2 * fog.zero_fog)
        colors = {"grFogColorValue": reg.FOG_COLOR, "grChromakeyValue": reg.CHROMA_KEY}
        for name, register in (colors | {"grConstantColorValue": reg.COLOR0}).items():
            call(name, _in_color_format(_fbi(state, register).word, color_format))
        call("grLfbWriteColorFormat", lfb.channel_order)
        call("grLfbWriteColorSwizzle", lfb.write_reverse_bytes, lfb.write_swap_halves)
        call("grHints", gr.Hint.STWHINT, int(state["stw_hint"]))

    def _set_glide3_state(self, state: Members) -> None:
        """Glide 3 keeps the arguments of the calls that it defers."""
        call, mirror = self._call, self._mirror
        set_layout(mirror, {name: state[f"layout.{name}"] for name in ("offsets", "enabled", "packed")})
        set_clip_space(mirror, state)

        # While depth buffering is on, the aux buffer keeps the use that it last had.
        has_alpha = _fbi(state, reg.FBZ_MODE).alpha_planes
        if has_alpha != Fields(reg.FBZ_MODE, mirror.chip.read(reg.FBZ_MODE.offset)).alpha_planes:
            call("grDepthBufferMode", gr.DepthBufferMode.DISABLE)
            call("grDepthMask", False)
            call("grColorMask", True, has_alpha)
            mirror.add(applying_settings())
        limits = int(state["chroma_high"]), int(state["chroma_match"])
        self._rare_call(any(limits), "grChromaRangeExt", 0, *limits)
        for setting, words in zip(deferred_calls(), state["settings.words"], strict=True):
            args = stream.decode(3, setting.opcode or 0, words[: setting.fixed_words].tobytes())[1]
            self._rare_call(setting.name not in _RARE_SETTINGS or any(args), setting.name, *args)

        smoothed = int(state["smooth"])
        call("grEnable" if smoothed == 0b111 else "grDisable", gr.Feature.AA_ORDERED)
        for bit, feature in enumerate(_SMOOTHED):
            if smoothed != 0b111 and smoothed >> bit & 1:
                call("grEnable", feature)

    def _has_tmu_state(self, state: Members, tmu: int) -> bool:
        mirrored = self._mirror.driver.members()
        names = (name for name in state if name.startswith("tmus."))
        return all(np.array_equal(state[name][tmu], mirrored[f"state.{name}"][tmu]) for name in names)

    def _set_tmu(self, state: Members, tmu: int) -> None:
        call = self._call
        mode, lod, detail = (_tmu(state, tmu, each) for each in (reg.TEXTURE_MODE, reg.T_LOD, reg.T_DETAIL))
        mask, handle = int(state["tmus.mask"][tmu]), int(state["tmus.handle"][tmu])
        managed = self._mirror.driver.mipmap_info(handle) if self._api == 2 else None
        if managed:
            call("guTexSource", handle)
        is_sourced = managed and self._mirrored(tmu, reg.TEX_BASE) == _tmu(state, tmu, reg.TEX_BASE).word
        if mode.perspective and not (is_sourced and managed and managed["format"] == mode.format):
            self._set_source(state, tmu)

        self._allow_lod_dither(bool(mode.lod_dither))
        call("grTexMipMapMode", tmu, int(state["tmus.mipmap_mode"][tmu]), mode.trilinear)
        *rgb, rgb_invert = _combiner(mode, "rgb_")
        *alpha, alpha_invert = _combiner(mode, "alpha_")
        call("grTexCombine", tmu, *rgb, *alpha, rgb_invert, alpha_invert)
        # grTexCombine can choose the odd levels. That lasts only until the next texture is chosen.
        if lod.odd != Fields(reg.T_LOD, self._mirrored(tmu, reg.T_LOD)).odd:
            if is_sourced:
                call("guTexSource", handle)
            elif lod.odd == (mask == gr.LevelMask.ODD):
                self._set_source(state, tmu)

        call("grTexFilterMode", tmu, mode.bilinear_minify, mode.bilinear_magnify)
        call("grTexClampMode", tmu, mode.clamp_s or 2 * lod.mirror_s, mode.clamp_t or 2 * lod.mirror_t)
        call("grTexLodBiasValue", tmu, (lod.bias - (lod.bias < 0)) / 4)  # The driver rounds toward zero.
        call("grTexDetailControl", tmu, detail.bias, detail.shift, min((detail.max + 0.5) / 255, 1))
        call("grTexNCCTable", *([tmu] if self._api == 2 else []), mode.ncc_table)
        self._rare_call(lod.multibase, "grTexMultibase", tmu, lod.multibase)
        if lod.multibase:
            self._textures.load_everything()
        for level, register in enumerate(_BASES[1:], 1):
            if base := _tmu(state, tmu, register).word:
                self._set_later_base(state, tmu, level, base)
        if self._api == 3 and Extension.TEXCHROMA in self._saved.card.extensions:
            self._set_texture_chroma(state, tmu)

    def _texture(self, state: Members, tmu: int) -> TexInfo:
        lod, texel_format = _tmu(state, tmu, reg.T_LOD), _tmu(state, tmu, reg.TEXTURE_MODE).format
        aspect = gr.Aspect.ASPECT_1x1 + (-lod.aspect if lod.s_is_wider else lod.aspect)
        texel_format = gr.TextureFormat.P_8 if texel_format == reg.TexelFormat.P8_6666 else texel_format
        return tex_info(self._api, int(state["tmus.small"][tmu]), int(state["tmus.large"][tmu]), aspect, texel_format)

    def _mirrored(self, tmu: int, register: reg.Register) -> int:
        return _tmu({"tmus.copies": self._mirror.driver.members()["state.tmus.copies"]}, tmu, register).word

    def _address_for(self, base: int, tmu: int, register: reg.Register, at_address_0: bytes) -> int:
        """A base register follows its address in steps of 8 bytes, so one trial gives the address for any value."""
        self._mirror.try_record(at_address_0)
        return 8 * (base - self._mirrored(tmu, register)) % 2**32

    def _set_source(self, state: Members, tmu: int) -> None:
        mask, info = int(state["tmus.mask"][tmu]), self._texture(state, tmu)
        trial = call_record(self._api, "grTexSource", tmu, 0, mask, info)
        address = self._address_for(_tmu(state, tmu, reg.TEX_BASE).word, tmu, reg.TEX_BASE, trial)
        self._textures.load_source(tmu, address, mask, info)
        if info.format == gr.TextureFormat.P_8:
            self._load_palettes(_tmu(state, tmu, reg.TEXTURE_MODE).format == reg.TexelFormat.P8_6666)
        self._call("grTexSource", tmu, address, mask, info)

    def _set_later_base(self, state: Members, tmu: int, level: int, base: int) -> None:
        which = level if self._api == 2 else gr.TextureBase3.TEXBASE_256 - level
        texture = gr.LevelMask.BOTH, self._texture(state, tmu)
        trial = call_record(self._api, "grTexMultibaseAddress", tmu, which, 0, *texture)
        self._call("grTexMultibaseAddress", tmu, which, self._address_for(base, tmu, _BASES[level], trial), *texture)

    def _set_texture_chroma(self, state: Members, tmu: int) -> None:
        low, high = int(state["tmus.chroma_key"][tmu]), int(state["tmus.chroma_range"][tmu])
        limits = (_in_color_format(color, int(state["color_format"])) for color in (low, high & 0xFFFFFF))
        self._rare_call(low or high, "grTexChromaRangeExt", tmu, *limits, high >> 24 & 0xF)
        self._rare_call(low or high, "grTexChromaModeExt", tmu, Fields(reg.TEX_CHROMA_RANGE, high).enable)
