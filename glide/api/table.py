"""Every Glide function, declared once (docs/reference/abi.md, section 4).

The stream codec, the driver's dispatcher, call logs, dumps, the C libraries and the Python API all follow from this.
Opcodes are stored in traces, so they never change; a name has the same one in both versions.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from functools import cache, partial
from typing import Any

from glide.api import constants as gr
from glide.api.schema import Call, Element, Kind, Linkage, Param, Role
from hw.cards import Extension

_UNSIGNED_TYPES = {
    "FxU32", "GrLock_t", "GrTexTable_t", "GrNCCTable_t", "GrTexBaseRange_t", "GrLfbSrcFmt_t", "GrHint_t",
    "GrSTWHint_t", "GrControl_t", "GrMPTextureCombineFnc_t", "GrEnableMode_t", "GrCoordinateSpaceMode_t",
}  # fmt: skip


def is_unsigned(enum: type[IntEnum]) -> bool:
    """Whether an enum's C type is FxU32 underneath, and not FxI32."""
    return gr.SPELLINGS[enum].c_type in _UNSIGNED_TYPES


def _each(names: str, kind: Kind, c_type: str, **fields: Any) -> tuple[Param, ...]:
    return tuple(Param(name, kind, c_type, **fields) for name in names.split())


# Each of these gives a tuple, so that a parameter list is a sum.
i32 = partial(_each, kind=Kind.I32, c_type="FxI32")
u32 = partial(_each, kind=Kind.U32, c_type="FxU32")
u8 = partial(_each, kind=Kind.U8, c_type="FxU8")
u16 = partial(_each, kind=Kind.U16, c_type="FxU16")
i16 = partial(_each, kind=Kind.I16, c_type="FxI16")
f32 = partial(_each, kind=Kind.F32, c_type="float")
flag = partial(_each, kind=Kind.BOOL, c_type="FxBool")
color = partial(_each, kind=Kind.U32, c_type="GrColor_t")
mipmap = partial(_each, kind=Kind.U32, c_type="GrMipMapId_t")
vertex = partial(_each, kind=Kind.VERTEX, c_type="const GrVertex *")
unused = partial(_each, kind=Kind.UNUSED, c_type="void *")
host = partial(_each, kind=Kind.HOST)


def lenient(names: str, enum: type[IntEnum]) -> tuple[Param, ...]:
    """Enum parameters for which the reference gives every value a meaning, so that only a strict driver checks them."""
    kind = Kind.U32 if is_unsigned(enum) else Kind.I32
    return tuple(Param(name, kind, gr.SPELLINGS[enum].c_type, enum) for name in names.split())


def checked(names: str, enum: type[IntEnum]) -> tuple[Param, ...]:
    """Enum parameters for which a value outside the enum makes the driver ignore the call."""
    return tuple(replace(param, checked=True) for param in lenient(names, enum))


def data(
    names: str, length: str, c_type: str = "const void *", kind: Kind = Kind.BYTES, **fields: Any
) -> tuple[Param, ...]:
    return _each(names, kind, c_type, length=length, **fields)


I32 = Param("", Kind.I32, "FxI32")
U32 = Param("", Kind.U32, "FxU32")
F32 = Param("", Kind.F32, "float")
BOOL = Param("", Kind.BOOL, "FxBool")
MIPMAP = Param("", Kind.U32, "GrMipMapId_t")
STRING = Param("", Kind.STRING, "const char *")

TMU = tuple(replace(param, names_tmu=True) for param in checked("tmu", gr.Tmu))
ADDRESS = u32("address", hexadecimal=True)
MASK = checked("even_odd", gr.LevelMask)
FORMAT = checked("format", gr.TextureFormat)
TEX_INFO = (Param("info", Kind.TEX_INFO, "GrTexInfo *"),)
CHROMA_RANGE = color("low high") + u32("match")
PATH = host("path", c_type="const char *")

draw = partial(Call, role=Role.DRAW)
smooth = partial(draw, antialiased=True)
download = partial(Call, role=Role.DOWNLOAD)
any_time = partial(Call, needs_screen=False)
inert = partial(Call, needs_screen=False, inert=True)
query = partial(Call, role=Role.QUERY, needs_screen=False)


def _corners(api: int, names: str) -> tuple[Param, ...]:
    if api == 2:
        return vertex(names)
    return data(names, "vertex_bytes()", element=Element.VERTEX3, parts="vertex()")


# fmt: off
def _stream_only(api: int) -> Iterator[Call]:
    """Opcode 1 is not a call. It is records.EXPECT."""
    yield any_time("snapshot", 2, "Restore a saved state of the whole card and driver.",
        data("chip driver", ""), role=Role.RESTORE, linkage=Linkage.NONE)
    yield Call("lfbWrite", 3, "Store a run of pixels through the write lock's pointer.",
        u32("x y") + data("pixels", ""), role=Role.STORE, linkage=Linkage.NONE, reads="keep_pixel_run(pixels)")
    yield Call("lfbRead", 4, "Load a run of 16-bit pixels through the read lock's pointer.",
        u32("x y count"), role=Role.QUERY, linkage=Linkage.NONE,
        unlisted_output=Param("pixels", Kind.OUT_BYTES, "void *", length="array_bytes(count, 2)"))
    yield Call("lfbStore", 6, "Store a run of pixels in the write mode that is in force, with or without a lock.",
        u32("x y") + data("pixels", ""), role=Role.STORE, linkage=Linkage.NONE, reads="keep_pixel_run(pixels)")
    if api == 3:
        yield any_time("keptVertex", 5, "Set a parameter of one of the two vertices that a strip or fan goes on from.",
            u32("which") + checked("parameter", gr.VertexParameter) + u32("first second third", hexadecimal=True),
            linkage=Linkage.NONE)


def _library(api: int) -> Iterator[Call]:
    context = Param("", Kind.HANDLE, "GrContext_t")
    yield any_time("grGlideInit", 10, "Start the library.")
    yield any_time("grGlideShutdown", 11, "Close any screen and stop the library.", role=Role.CLOSE)
    yield any_time("grSstSelect", 12, "Choose a board. There is only board 0.", i32("board"))
    yield any_time("grSstWinOpen", 13, "Open a screen, with zeroed memory and the default state.",
        _each("window", Kind.HANDLE, "FxU32", unread=True) + lenient("resolution", gr.Resolution)
        + lenient("refresh", gr.Refresh) + checked("color_format", gr.ColorFormat) + lenient("origin", gr.Origin)
        + i32("color_buffers aux_buffers"),
        BOOL if api == 2 else context, Role.OPEN)
    yield any_time("grSstWinClose", 14, "Close the screen, if one is open.",
        () if api == 2 else (replace(context, name="context"),), None if api == 2 else BOOL, Role.CLOSE,
        own_handler=True)
    yield Call("grBufferClear", 15, "Fill the clip window of the colour and aux buffers, as the masks allow.",
        color("color") + u8("alpha") + (u16 if api == 2 else u32)("depth", hexadecimal=True), role=Role.CLEAR)
    yield Call("grBufferSwap", 16, "Show the back buffer. This ends a frame.",
        (i32 if api == 2 else u32)("interval"), role=Role.SWAP)
    state_bytes = "312" if api == 2 else "588"
    state_type = "GrState *" if api == 2 else "void *"
    yield any_time("grGlideGetState", 17, "Save the drawing state.",
        data("state", state_bytes, state_type, Kind.SAVE_SLOT))
    yield Call("grGlideSetState", 18, "Bring back a saved drawing state.",
        data("state", state_bytes, f"const {state_type}", Kind.LOAD_SLOT), syncs=True)
    yield inert("grSplash", 19, "Do nothing: no logo is drawn.", f32("x y width height") + u32("frame"))
    yield any_time("grErrorSetCallback", None, "Choose the function that is told of errors.",
        host("callback", c_type="GrErrorCallbackFnc_t"))
    yield any_time("grSstVidMode", None, "Do nothing.", u32("board") + unused("timings"), linkage=Linkage.UNDECLARED)
    if api == 3:
        yield any_time("grSelectContext", 20, "Do nothing: there is one context.",
            (replace(context, name="context"),), BOOL)
        yield any_time("grFinish", 21, "Wait until everything is drawn.", syncs=True)
        yield Call("grFlush", 22, "Send on what is queued.", syncs=True)
        yield inert("grSetNumPendingBuffers", 23, "Limit the queued swaps. No picture depends on it.",
            i32("count"), linkage=Linkage.PROC_ADDRESS)
        yield any_time("grGetProcAddress", None, "Find an extension by name.",
            host("name", c_type="char *"), Param("", Kind.HOST, "GrProc"))
        yield any_time("grGetRegistryOrEnvironmentStringExt", None, "Read an environment variable.",
            host("name", c_type="char *"), Param("", Kind.HOST, "char *"), linkage=Linkage.PROC_ADDRESS)
        return
    yield any_time("grSstIdle", 24, "Wait until everything is drawn.", syncs=True)
    yield any_time("grSstControl", 25, "Show or hide the picture.", lenient("code", gr.Control), BOOL)
    yield any_time("grHints", 26, "Say which TMUs have coordinates of their own, or allow LOD dither.",
        lenient("type", gr.Hint) + u32("mask", hexadecimal=True))
    yield inert("grCheckForRoom", 27, "Do nothing: there is always room.", i32("bytes"))
    yield inert("grGlideShamelessPlug", 28, "Do nothing: no logo is drawn.", flag("on"))
    yield Call("grSstConfigPipeline", 29, "Write a register of one TMU, or of every chip.",
        i32("chip register_index") + u32("value"), linkage=Linkage.UNDECLARED, syncs=True)
    undeclared = partial(any_time, linkage=Linkage.UNDECLARED)
    yield undeclared("guMovieSetName", None, "Report an error.", host("name", c_type="const char *"))
    yield undeclared("guMovieStart", None, "Report an error.")
    yield undeclared("guMovieStop", None, "Report an error.")


def _queries(api: int) -> Iterator[Call]:
    if api == 3:
        yield query("grGet", 30, "Read a limit, a count or a piece of state, of exactly `length` bytes.",
            lenient("name", gr.Query) + u32("length") + data("values", "length", "FxI32 *", Kind.OUT_WORDS), U32)
        yield query("grGetString", 31, "Read one of the library's strings.", lenient("name", gr.StringQuery), STRING)
        yield any_time("grReset", 32, "Zero a count, or the vertex layout.", lenient("name", gr.Query), BOOL)
        yield query("grQueryResolutions", None, "List the modes that match a pattern.",
            host("pattern", c_type="const GrResolution *") + host("modes", c_type="GrResolution *"), I32)
        yield query("guQueryResolutionXYExt", None, "Give a resolution's width and height.",
            checked("resolution", gr.Resolution) + host("width height", c_type="FxU32 *"),
            linkage=Linkage.PROC_ADDRESS)
        return
    yield query("grSstQueryHardware", 33, "Describe the board.",
        data("config", "148", "GrHwConfiguration *", Kind.OUT_WORDS), BOOL)
    yield query("grSstScreenWidth", 34, "The width of the latest screen.", result=U32)
    yield query("grSstScreenHeight", 35, "The height of the latest screen.", result=U32)
    yield query("grSstStatus", 36, "Read the status register, one scan line later.", result=U32)
    yield query("grSstVRetraceOn", 37, "Whether the next scan line is in retrace.", result=BOOL)
    yield query("grSstVideoLine", 38, "The next scan line.", result=U32)
    yield query("grSstIsBusy", 39, "Whether the chip has work left. It never shows any.", result=BOOL, syncs=True)
    yield query("grBufferNumPending", 40, "How many swaps are queued. None ever is.", result=I32)
    yield query("grSstPerfStats", 41, "Read the five pixel counters.",
        data("stats", "20", "GrSstPerfStats_t *", Kind.OUT_WORDS))
    yield Call("grSstResetPerfStats", 42, "Zero the pixel counters.")
    yield query("grTriStats", 43, "Count the triangles given, and those drawn.",
        data("processed drawn", "4", "FxU32 *", Kind.OUT_WORDS))
    yield any_time("grResetTriStats", 44, "Zero the triangle counts.")
    yield query("grSstQueryBoards", None, "Count the boards.", host("config", c_type="GrHwConfiguration *"), BOOL)
    yield query("grGlideGetVersion", None, "Give the library's version.", host("text", c_type="char *"))


def _pixel_state(api: int) -> Iterator[Call]:
    def setting(group: str) -> partial[Call]:
        # Glide 3 only records these until something is drawn, so it takes them with no screen open.
        return partial(Call, group=group, needs_screen=api == 2)

    combine = (
        lenient("function", gr.CombineFunction) + lenient("factor", gr.CombineFactor)
        + checked("local", gr.CombineLocal) + checked("other", gr.CombineOther) + flag("invert")
    )
    yield setting("alpha")("grAlphaBlendFunction", 50, "Choose the blend factors.",
        checked("rgb_source rgb_destination", gr.Blend) + lenient("alpha_source alpha_destination", gr.Blend))
    yield setting("alpha")("grAlphaTestFunction", 51, "Choose the alpha test.", checked("function", gr.Compare))
    yield setting("alpha")("grAlphaTestReferenceValue", 52, "Set the alpha that pixels are tested against.",
        u8("value"))
    yield setting("path")("grAlphaCombine", 53, "Program the alpha combine unit.", combine)
    yield setting("path")("grAlphaControlsITRGBLighting", 54, "Let the texture's alpha choose the local colour.",
        flag("enable"))
    yield setting("path")("grColorCombine", 55, "Program the colour combine unit.", combine)
    yield setting("mode")("grChromakeyMode", 56, "Turn the chroma key on or off.", lenient("mode", gr.ChromakeyMode))
    if api == 3:
        yield setting("mode")("grChromaRangeModeExt", 180, "Turn the chroma range on or off.",
            lenient("mode", gr.ChromaRangeMode), linkage=Linkage.PROC_ADDRESS, needs=Extension.CHROMARANGE)
    yield setting("mode")("grDepthMask", 57, "Allow or forbid writes to the depth buffer.", flag("enable"))
    yield setting("mode")("grDepthBufferFunction", 58, "Choose the depth test.", checked("function", gr.Compare))
    yield setting("mode")("grDepthBufferMode", 59, "Choose Z, W or no depth buffering.",
        lenient("mode", gr.DepthBufferMode))
    yield setting("mode")("grDitherMode", 60, "Choose the dither matrix.", lenient("mode", gr.DitherMode))
    yield setting("mode")("grRenderBuffer", 61, "Draw to the front or the back buffer.", lenient("buffer", gr.Buffer))
    yield setting("mode")("grColorMask", 62, "Allow or forbid writes of colour and of alpha.", flag("rgb alpha"))
    yield setting("mode")("grSstOrigin", 63, "Put y = 0 at the top or the bottom.", lenient("origin", gr.Origin))
    yield setting("key")("grChromakeyValue", 64, "Set the colour that the chroma key drops.", color("color"))
    yield setting("clip")("grClipWindow", 65, "Limit drawing to a rectangle that excludes its upper bounds.",
        u32("min_x min_y max_x max_y"))
    yield setting("bias")("grDepthBiasLevel", 66, "Set what is added to each depth.",
        (i16 if api == 2 else i32)("level"))
    yield setting("fog")("grFogMode", 67, "Choose the source of fog.",
        lenient("mode", gr.FogMode if api == 2 else gr.FogMode3))
    yield setting("fog color")("grFogColorValue", 68, "Set the fog colour.", color("color"))
    yield setting("lfb")("grLfbWriteColorFormat", 69, "Set the channel order of frame-buffer stores.",
        checked("format", gr.ColorFormat), syncs=True)
    yield setting("lfb")("grLfbWriteColorSwizzle", 70, "Reorder the bytes or halves of frame-buffer stores.",
        flag("swizzle_bytes swap_words"), syncs=True)
    yield setting("constant")("grConstantColorValue", 71, "Set the constant colour.", color("color"))
    yield setting("")("grDisableAllEffects", 72, "Turn off blending, the tests, the chroma key, depth bias and fog.")
    yield any_time("grCullMode", 73, "Drop the triangles that face one way.", checked("mode", gr.CullMode))
    if api == 2:
        yield Call("guColorCombineFunction", 74, "Program the colour combine unit from a preset.",
            checked("function", gr.ColorCombine))
        yield Call("guAlphaSource", 75, "Program the alpha combine unit from a preset.",
            checked("source", gr.AlphaSource))
        yield any_time("grConstantColorValue4", 76, "Set the flat colour of the DELTA0 presets.", f32("a r g b"))
    else:
        yield setting("mode")("grStippleMode", 178, "Drop pixels by a fixed or a rotating pattern, or by none.",
            lenient("mode", gr.StippleMode))
        yield setting("stipple")("grStipplePattern", 179, "Set the 32 bits of the stipple pattern.",
            u32("pattern", hexadecimal=True))
        yield any_time("grChromaRangeExt", 181, "Set the range of colours that the chroma range drops.",
            CHROMA_RANGE, linkage=Linkage.PROC_ADDRESS, needs=Extension.CHROMARANGE)
        yield any_time("grEnable", 77, "Turn a feature on.", checked("feature", gr.Feature))
        yield any_time("grDisable", 78, "Turn a feature off.", checked("feature", gr.Feature))


def _tables(api: int) -> Iterator[Call]:
    fog_out = data("table", "64", "GrFog_t *", Kind.OUT_BYTES)
    yield Call("grFogTable", 80, "Load the 64 fog factors.",
        data("table", "64", "const GrFog_t *", element=Element.U8), reads="keep_start(table, 64)")
    yield query("guFogTableIndexToW", 81, "The distance that an entry of the fog table stands for.", i32("index"), F32)
    yield query("guFogGenerateExp", 82, "Make a table of exponential fog.", fog_out + f32("density"))
    yield query("guFogGenerateExp2", 83, "Make a table of squared exponential fog.", fog_out + f32("density"))
    yield query("guFogGenerateLinear", 84, "Make a table of linear fog.", fog_out + f32("near_w far_w"))
    if api == 2:
        yield Call("grGammaCorrectionValue", 85, "Load the gamma table from an exponent.", f32("gamma"))
    else:
        yield Call("guGammaCorrectionRGB", 86, "Load the gamma table from three exponents.", f32("red green blue"))
        yield Call("grLoadGammaTable", 87, "Load the gamma table from three arrays.",
            u32("count") + data("red green blue", "array_bytes(count, 4)", "const FxU32 *", Kind.WORDS),
            reads="keep_gamma_tables(count, red, green, blue)")


def _primitives(api: int) -> Iterator[Call]:
    yield draw("grDrawTriangle", 90, "Draw a triangle.", _corners(api, "a b c"), own_handler=True)
    yield draw("grDrawLine", 91, "Draw a line one pixel wide.", _corners(api, "a b"), own_handler=True)
    yield draw("grDrawPoint", 92, "Draw one pixel.", _corners(api, "a"), own_handler=True)
    yield smooth("grAADrawTriangle", 93, "Draw a triangle, and fade out the chosen edges.",
        _corners(api, "a b c") + flag("smooth_ab smooth_bc smooth_ca"), own_handler=True)
    if api == 3:
        array = checked("primitive", gr.Primitive) + u32("count")
        yield draw("grDrawVertexArray", 110, "Draw primitives from an array of pointers to vertices.",
            (*array, Param("vertices", Kind.POINTERS, "void *", length="vertex_bytes()", count="count",
                           parts="vertex_pointers(primitive, count)")),
            reads="keep_pointed_vertices(primitive, count, vertices)")
        yield draw("grDrawVertexArrayContiguous", 111, "Draw primitives from vertices that lie `stride` bytes apart.",
            array + data("vertices", "strided_bytes(count, stride, vertex_bytes())", element=Element.VERTEX3,
                         vertex_count="count", vertex_stride="stride", parts="vertex_array(primitive, count, stride)")
            + u32("stride"), reads="keep_vertex_array(primitive, count, stride, vertices)")
        yield any_time("grVertexLayout", 112, "Say where in a vertex a parameter lies, and whether it is there.",
            checked("parameter", gr.VertexParameter) + i32("offset") + lenient("mode", gr.ParameterMode))
        yield any_time("grGlideGetVertexLayout", 113, "Save the vertex layout.",
            data("layout", "100", "void *", Kind.SAVE_SLOT))
        yield any_time("grGlideSetVertexLayout", 114, "Bring back a saved vertex layout.",
            data("layout", "100", "const void *", Kind.LOAD_SLOT))
        yield any_time("grCoordinateSpace", 115, "Take vertices in window or in clip space.",
            checked("space", gr.CoordinateSpace))
        yield any_time("grViewport", 116, "Set the rectangle that clip space maps to.", i32("x y width height"))
        yield any_time("grDepthRange", 117, "Set the depths that clip space maps to.", f32("near_z far_z"))
        return
    listed = partial(draw, reads="keep_listed_polygon(count, vertices)",
        params=i32("count") + data("vertices", "array_bytes(count, 60)", "const GrVertex *", Kind.VERTICES))
    indexed = partial(draw, reads="keep_indexed_polygon(count, indices, vertices)",
        params=i32("count") + data("indices", "array_bytes(count, 4)", "const int *", Kind.WORDS)
        + data("vertices", "indexed_bytes(count, indices)", "const GrVertex *", Kind.VERTICES,
               parts="indexed(count, indices)"))
    yield smooth("grAADrawLine", 94, "Draw a line that fades out to each side.", vertex("a b"))
    yield smooth("grAADrawPoint", 95, "Draw a point that fades out all round.", vertex("a"))
    yield indexed("grDrawPolygon", 96, "Draw a convex polygon from indices.")
    yield listed("grDrawPolygonVertexList", 97, "Draw a convex polygon.")
    yield indexed("grDrawPlanarPolygon", 98, "Draw a convex polygon from indices, with one set of gradients.")
    yield listed("grDrawPlanarPolygonVertexList", 99, "Draw a convex polygon with one set of gradients.")
    yield indexed("grAADrawPolygon", 100, "Draw a convex polygon from indices, and fade out its edges.",
        antialiased=True)
    yield listed("grAADrawPolygonVertexList", 101, "Draw a convex polygon, and fade out its edges.", antialiased=True)
    yield draw("guDrawTriangleWithClip", 102, "Clip a triangle to the clip window, and draw it.", vertex("a b c"))
    yield smooth("guAADrawTriangleWithClip", 103, "Clip a triangle, draw it, and fade out its edges.", vertex("a b c"))
    yield listed("guDrawPolygonVertexListWithClip", 104, "Clip a convex polygon, and draw it.")


def _textures(api: int) -> Iterator[Call]:
    lod, aspect = (gr.Lod, checked("aspect", gr.Aspect)) if api == 2 else (gr.Lod3, checked("aspect", gr.Aspect3))
    place = TMU + ADDRESS
    level = place + checked("this_lod large_lod", lod) + aspect + FORMAT + MASK
    log2 = "" if api == 2 else "Log2"
    chain = f"chain_bytes({api}, info->smallLod{log2}, info->largeLod{log2}, info->aspectRatio{log2}, info->format)"
    yield Call("grTexSource", 120, "Sample the texture at an address.", place + MASK + TEX_INFO)
    yield Call("grTexCombine", 121, "Program a TMU's two combine units.",
        TMU + lenient("rgb_function", gr.CombineFunction) + lenient("rgb_factor", gr.CombineFactor)
        + lenient("alpha_function", gr.CombineFunction) + lenient("alpha_factor", gr.CombineFactor)
        + flag("rgb_invert alpha_invert"))
    yield Call("grTexMipMapMode", 122, "Choose how a level is picked, and whether two are blended.",
        TMU + lenient("mode", gr.MipMapMode) + flag("lod_blend"))
    yield Call("grTexFilterMode", 123, "Choose point sampling or bilinear filtering.",
        TMU + lenient("min_filter mag_filter", gr.TextureFilter))
    yield Call("grTexClampMode", 124, "Wrap or clamp each axis.",
        TMU + lenient("s_mode t_mode", gr.TextureClamp if api == 2 else gr.TextureClamp3))
    yield Call("grTexLodBiasValue", 125, "Shift the level of detail, in steps of a quarter.", TMU + f32("bias"))
    yield Call("grTexDetailControl", 126, "Shape the detail factor.",
        TMU + i32("lod_bias") + u8("scale") + f32("maximum"))
    yield Call("grTexMultibase", 127, "Use four base addresses, or one.", TMU + flag("enable"))
    yield Call("grTexMultibaseAddress", 128, "Set one of the four base addresses.",
        TMU + checked("range", gr.TextureBase if api == 2 else gr.TextureBase3) + ADDRESS + MASK + TEX_INFO,
        reads="forget_levels(info)")
    yield query("grTexMinAddress", 129, "The lowest address for a texture.", TMU, U32)
    yield query("grTexMaxAddress", 130, "The highest address for a texture.", TMU, U32)
    yield query("grTexCalcMemRequired", 131, "The texture memory that a chain of levels takes.",
        checked("small_lod large_lod", lod) + aspect + FORMAT, U32)
    yield query("grTexTextureMemRequired", 132, "The texture memory that a texture's even or odd levels take.",
        MASK + TEX_INFO, U32)
    yield download("grTexDownloadMipMap", 133, "Load a chain of levels.",
        place + MASK + data("info", chain, "GrTexInfo *", Kind.TEXTURE), reads="keep_chain(even_odd, info)")
    yield download("grTexDownloadMipMapLevel", 134, "Load one level of a chain.",
        level + data("texels", f"chain_bytes({api}, this_lod, this_lod, aspect, format)"),
        reads="keep_level(this_lod, aspect, format, even_odd, texels)")
    yield download("grTexDownloadMipMapLevelPartial", 135, "Load some rows of a level. `texels` starts at the first.",
        level + data("texels", f"rows_bytes({api}, this_lod, aspect, format, first_row, last_row)")
        + i32("first_row last_row"), None if api == 2 else BOOL,
        reads="keep_rows(this_lod, aspect, format, even_odd, texels, first_row, last_row)")

    # In Glide 3 these go to both TMUs.
    tmu = TMU if api == 2 else ()
    table = checked("type", gr.TextureTable if api == 2 else gr.TextureTable3)
    load_table = partial(download, loads_table=True, reads="keep_table(type, table, 0, 255)")
    yield load_table("grTexDownloadTable", 136, "Load the palette or an NCC table.",
        tmu + table + data("table", "table_bytes(type, 255)"), own_handler=True)
    yield load_table("grTexDownloadTablePartial", 137, "Load some entries of a palette. `table` starts at entry 0.",
        tmu + table + data("table", "table_bytes(type, last)", parts="table_entries(type, first)") + i32("first last"),
        own_handler=True, reads="keep_table(type, table, first, last)")
    yield Call("grTexNCCTable", 138, "Choose the NCC table.", tmu + lenient("table", gr.NccTable), own_handler=True)
    if api == 3:
        chroma = partial(Call, linkage=Linkage.PROC_ADDRESS, needs=Extension.TEXCHROMA)
        yield chroma("grTexChromaModeExt", 182, "Turn a TMU's chroma range on or off.",
            TMU + lenient("mode", gr.TextureChromakeyMode))
        yield chroma("grTexChromaRangeExt", 183, "Set the range of texels that a TMU turns to transparent black.",
            TMU + CHROMA_RANGE)
        yield load_table("grTexDownloadTableExt", 139, "Load one TMU's palette or NCC table.",
            TMU + table + data("table", "table_bytes(type, 255)"), linkage=Linkage.PROC_ADDRESS)
        return
    preset = TMU + lenient("function", gr.TextureCombine)
    yield Call("grTexCombineFunction", 140, "Program a TMU's combine units from a preset.", preset)
    yield Call("guTexCombineFunction", 141, "Program a TMU's combine units from a preset.", preset)
    yield download("ConvertAndDownloadRle", 142, "Load part of a run-length bitmap as a level of 16-bit texels.",
        level + data("bitmap", "rle_bytes(bitmap, bitmap_height)", "const FxU8 *", element=Element.U8)
        + _each("bitmap_height", Kind.I32, "long") + u32("u0 v0 width height dest_width dest_height")
        + data("colors", "512", "const FxU16 *", element=Element.U16),
        reads="keep_rle(this_lod, even_odd, bitmap, bitmap_height, u0, v0, height, dest_width, colors)")


def _texture_manager() -> Iterator[Call]:
    handle = mipmap("handle")
    attributes = (
        i32("width height") + FORMAT + checked("mipmap_mode", gr.MipMapMode) + checked("small_lod large_lod", gr.Lod)
        + checked("aspect", gr.Aspect) + lenient("s_clamp t_clamp", gr.TextureClamp)
        + lenient("min_filter mag_filter", gr.TextureFilter)
    )
    yield any_time("guTexAllocateMemory", 150, "Set memory aside for a texture, and give its handle.",
        (*TMU, replace(MASK[0], kind=Kind.U8, c_type="FxU8"), *attributes, *f32("lod_bias"), *flag("lod_blend")),
        MIPMAP, failure=gr.GR_NULL_MIPMAP_HANDLE)
    yield any_time("guTexChangeAttributes", 151, "Change those attributes of a texture that are not given as -1.",
        handle + tuple(replace(param, optional=True) for param in attributes), BOOL)
    yield download("guTexDownloadMipMap", 152, "Load a texture's levels, and keep its NCC table if it needs one.",
        (*handle, *data("texels", "mipmap_bytes(handle)"),
         Param("table", Kind.BYTES, "const GuNccTable *", optional=True, length="mipmap_table_bytes(handle)")),
        reads="keep_managed_texture(handle, texels, table)")
    yield download("guTexDownloadMipMapLevel", 153, "Load one level of a texture.",
        handle + checked("lod", gr.Lod)
        + data("texels", "mipmap_level_bytes(handle, lod)", "const void **", Kind.CURSOR),
        reads="keep_managed_level(handle, lod, texels)")
    yield Call("guTexSource", 154, "Sample a texture, with all its attributes.", handle, loads_table=True)
    yield query("guTexGetCurrentMipMap", 155, "The texture that a TMU samples.",
        TMU, MIPMAP, failure=gr.GR_NULL_MIPMAP_HANDLE)
    yield query("guTexMemQueryAvail", 156, "The bytes that the manager has left on a TMU.", TMU, U32)
    yield any_time("guTexMemReset", 157, "Forget every texture of the manager.")
    yield query("guTexGetMipMapInfo", None, "A texture's record.", handle, Param("", Kind.HOST, "GrMipMapInfo *"))

    undeclared = partial(any_time, linkage=Linkage.UNDECLARED)
    yield undeclared("guMPInit", 160, "Forget the two multipass textures and their mode.")
    yield undeclared("guMPTexSource", 161, "Choose one of the two multipass textures.", i32("virtual_tmu") + handle)
    yield undeclared("guMPTexCombineFunction", 162, "Choose how the two multipass textures combine.",
        lenient("function", gr.MultipassCombine))
    yield draw("guMPDrawTriangle", 163, "Draw a triangle once with each multipass texture.",
        vertex("a b c"), linkage=Linkage.UNDECLARED, loads_table=True)


def _frame_buffer(api: int) -> Iterator[Call]:
    buffer = lenient("buffer", gr.Buffer)
    lock = lenient("type", gr.Lock) + buffer
    yield Call("grLfbLock", 170, "Take a pointer into a buffer, for reading or for writing.",
        lock + lenient("write_mode", gr.LfbWriteMode) + lenient("origin", gr.Origin) + flag("pixel_pipeline")
        + data("info", "12", "GrLfbInfo_t *", Kind.OUT_LFB_INFO), BOOL, syncs=True)
    yield Call("grLfbUnlock", 171, "Give a lock back.", lock, BOOL)
    yield any_time("grLfbConstantAlpha", 172, "Set the alpha of later write locks' pixels that have none.", u8("alpha"))
    yield any_time("grLfbConstantDepth", 173, "Set the depth of later write locks' pixels that have none.",
        (u16 if api == 2 else u32)("depth", hexadecimal=True))
    yield Call("grLfbReadRegion", 174, "Copy a rectangle of 16-bit pixels out of a buffer.",
        (*buffer, *u32("x y width height stride"),
         Param("pixels", Kind.OUT_BYTES, "void *", length="array_bytes(width, 2)", count="height", stride="stride")),
        BOOL, Role.QUERY, syncs=True)
    yield Call("grLfbWriteRegion", 175, "Copy a rectangle of pixels into a buffer.",
        (*buffer, *u32("x y"), *lenient("format", gr.LfbSourceFormat), *u32("width height"),
         *(flag("pixel_pipeline") if api == 3 else ()), *i32("stride"),
         Param("pixels", Kind.BYTES, "const void *", length="region_bytes(format, width, height, stride)",
               start="region_start(height, stride)", parts="rows(height, stride, width * lfb_pixel_bytes(format))")),
        BOOL, Role.STORE, own_handler=True, reads="keep_region(format, width, height, stride, pixels)")
    if api == 2:
        region = i32("x y width height") + unused("pixels") + i32("stride")
        yield inert("guFbReadRegion", 176, "Copy pixels out, but only after grSstOpen.", region,
            linkage=Linkage.UNDECLARED, syncs=True)
        yield inert("guFbWriteRegion", 177, "Copy pixels in, but only after grSstOpen.", region,
            linkage=Linkage.UNDECLARED, syncs=True)


def _glide_2_1() -> Iterator[Call]:
    old = partial(Call, is_glide_2_1=True, syncs=True)
    buffer = lenient("buffer", gr.Buffer)
    yield old("grSstOpen", 190, "Open a screen, as Glide 2.1 did.",
        lenient("resolution", gr.Resolution) + lenient("refresh", gr.Refresh) + checked("color_format", gr.ColorFormat)
        + lenient("origin", gr.Origin) + lenient("smoothing", gr.SmoothingMode) + i32("buffers"),
        BOOL, Role.OPEN, needs_screen=False)
    yield old("grSstPassthruMode", 191, "Show or hide the picture.", lenient("mode", gr.PassthruMode),
        needs_screen=False)
    yield old("grLfbGetReadPtr", 192, "Choose the buffer that loads read, and give the pointer for them.",
        buffer, gives_pointer="const FxU32 *")
    yield old("grLfbGetWritePtr", 193, "Choose the buffer that stores change, and give the pointer for them.",
        buffer, gives_pointer="void *")
    yield old("grLfbWriteMode", 194, "Set the pixel format of frame-buffer stores.", lenient("mode", gr.LfbWriteMode))
    yield old("grLfbOrigin", 195, "Put row 0 of the pointers at the top or the bottom.", lenient("origin", gr.Origin))
    yield old("grLfbBypassMode", 196, "Send frame-buffer stores past the pixel pipeline, or through it.",
        lenient("mode", gr.LfbBypassMode))
    yield old("grLfbBegin", 197, "Prepare for loads and stores through the pointers.")
    yield old("grLfbEnd", 198, "Go back to drawing.")


def _utilities(api: int) -> Iterator[Call]:
    file = PATH + host("info", c_type="Gu3dfInfo *")
    yield query("gu3dfGetInfo", None, "Read the header of a .3df file.", file, BOOL)
    yield query("gu3dfLoad", None, "Read the table and texels of a .3df file.", file, BOOL)
    if api == 2:
        yield query("guEncodeRLE16", None, "Code 16-bit pixels as runs.",
            host("destination source", c_type="void *") + u32("width height"), I32)
        yield query("guEndianSwapBytes", None, "Exchange two bytes.", u16("value"), Param("", Kind.U16, "FxU16"))
        yield query("guEndianSwapWords", None, "Exchange two halves.", u32("value"), U32)
        yield query("guTexCreateColorMipMap", None, "Make an RGB565 chain with one colour in each level.",
            result=Param("", Kind.HOST, "FxU16 *"))


# On the program's side, these calls do more than send a record. So does each call that has no opcode.
_WRAPPED_IN_BOTH = {
    "grSstSelect", "grSstWinOpen", "grGlideGetState", "grGlideSetState", "grTexMipMapMode", "grTexDownloadMipMap",
    "grTexDownloadMipMapLevel", "grLfbLock", "grLfbUnlock",
}
_WRAPPED = {
    2: _WRAPPED_IN_BOTH | {
        "grSstIdle", "grSstQueryHardware", "grSstStatus", "grSstVRetraceOn", "grSstVideoLine",
        "grTexDownloadMipMapLevelPartial", "grTexCombineFunction", "guTexCombineFunction", "guTexAllocateMemory",
        "guTexChangeAttributes", "guTexDownloadMipMap", "guTexMemReset", "guMPDrawTriangle", "grSstOpen",
        "grLfbGetReadPtr", "grLfbGetWritePtr", "grLfbBegin", "grLfbEnd", "guFbReadRegion", "guFbWriteRegion",
    },
    3: _WRAPPED_IN_BOTH | {
        "grGlideInit", "grGlideShutdown", "grFinish", "grGet", "grReset", "grVertexLayout", "grGlideGetVertexLayout",
        "grGlideSetVertexLayout", "grCoordinateSpace",
    },
}
# fmt: on


@cache
def calls(api: int) -> dict[str, Call]:
    """The calls of Glide 2 or Glide 3, by name."""
    if api not in gr.VERSIONS:
        raise ValueError(f"the Glide version must be 2 or 3, not {api!r}")
    shared = (_library, _queries, _pixel_state, _tables, _primitives, _textures, _frame_buffer, _utilities)
    own = [_texture_manager(), _glide_2_1()] if api == 2 else []
    parts = [_stream_only(api), *(part(api) for part in shared), *own]
    return {
        call.name: replace(call, api=api, wrapped=call.host_only or call.name in _WRAPPED[api])
        for part in parts
        for call in part
    }


@cache
def calls_by_opcode(api: int) -> dict[int, Call]:
    return {call.opcode: call for call in calls(api).values() if call.opcode is not None}


@cache
def deferred_calls() -> tuple[Call, ...]:
    """The calls that Glide 3 defers, in the order in which it applies them. The driver numbers them in this order."""
    return tuple(call for call in calls(3).values() if call.group)
