"""Rules of the reference pages that the conformance cases do not reach."""

import itertools
import math

import numpy as np
import pytest
from driver.program import Program, floats, record, vertex, words

from glide.api import constants as gr
from glide.api.stream import TexInfo
from glide.driver import Event
from hw import registers

RGB_565 = gr.TextureFormat.RGB_565
TEXEL = TexInfo(8, 8, 3, RGB_565, b"ab")


def allocate(program, texel_format=RGB_565, side=gr.Lod.LOD_1):
    stop = program.guTexAllocateMemory(0, 3, 1, 1, texel_format, 0, side, side, 3, 0, 0, 0, 0, 0.0, False)
    return stop.reply.result


@pytest.mark.parametrize(
    ("api", "call", "message"),
    [
        (2, ("grCullMode", 3), "grCullMode: mode = 3 is not a valid CullMode"),
        (2, ("grTexSource", 2, 0, 3, TEXEL), "tmu = GR_TMU2 is not a valid Tmu"),
        (2, ("grTexSource", 0, 0, 0, TEXEL), "even_odd = 0"),
        (2, ("grTexSource", 0, 0, 3, TEXEL._replace(aspect=7)), "info has a level, an aspect ratio or a format"),
        (3, ("grTexSource", 0, 0, 3, TEXEL._replace(aspect=4)), "info has a level"),
        (2, ("grTexDownloadMipMapLevelPartial", 0, 0, 7, 7, 3, 0, 3, bytes(8), 1, 2), "last_row = 2 is before"),
        (2, ("grTexDownloadTablePartial", 0, 2, bytes(2048), 0, 256), "last = 256"),
        (2, ("grFogTable", None), "table is null"),
        (2, ("guTexSource", 5), "handle = 5 names no texture"),
        (2, ("grGammaCorrectionValue", math.nan), "gamma = nan is not above 0"),
        (3, ("guGammaCorrectionRGB", 1, 0, 1), "green = 0 is not above 0"),
        (2, ("grDrawPolygon", 3, np.array([0, -1, 0], "<i4"), vertex(0, 0)), "negative index"),
        (2, ("grGlideSetState", 9), "state was never saved"),
        (2, ("grLfbReadRegion", 0, 0, 1000, 1, 2**32 - 1, 0, None), "past the last row"),
        (2, ("grLfbLock", 1, 3, 0, 0, 0, None), "buffer = GR_BUFFER_DEPTHBUFFER is not the front"),
        (2, ("grLfbLock", 1, 0, 15, 0, 0, None), "write_mode = GR_LFBWRITEMODE_ZA16 must be"),
        (2, ("lfbWrite", 0, 0, b"ab"), "no write lock"),
        (2, ("grSstWinOpen", 0, 12, 0, 0, 0, 2, 1), "resolution = GR_RESOLUTION_1024x768 is not"),
        (2, ("grSstConfigPipeline", 3, 256, 0), "register_index = 256"),
        (2, ("guMPTexSource", 2, 0), "virtual_tmu = 2"),
        (3, ("grVertexLayout", 1, -4, 1), "offset = -4"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(api, call, message):
    program = Program(api)
    before = program.driver._core.save()
    stop, writes = program.writes_of(*call)
    assert Event.IGNORED in stop.events
    assert message in stop.message
    assert not stop.reply.result
    assert (len(writes), program.driver._core.save()) == (0, before)


def test_with_no_screen_nothing_reaches_the_chip():
    stop, writes = Program(opened=False).writes_of("grBufferClear", 0, 0, 0)
    assert (stop.message, len(writes)) == ("grBufferClear: no screen is open", 0)


def test_sizes_and_fog_tables_need_no_start_but_the_board_does():
    program = Program(opened=False)
    assert program.grTexCalcMemRequired(8, 0, 3, RGB_565).reply.result == 174768
    assert program.guFogTableIndexToW(4).reply.result == 2.0
    assert program.grSstQueryHardware(None).reply == (0, None)
    assert program.open().reply.result == 0


def test_a_refused_allocation_gives_the_null_handle():
    assert allocate(Program(), texel_format=16) == gr.GR_NULL_MIPMAP_HANDLE


@pytest.mark.parametrize(
    "call",
    [
        ("grSstSelect", 1),
        ("guTexCombineFunction", 0, 11),
        ("grTexDownloadMipMap", 0, (2 << 20) - 8, 3, TexInfo(6, 6, 3, RGB_565, bytes(32))),
    ],
)
def test_a_fatal_error_is_reported_or_by_a_strict_driver_refused(call):
    stop, _ = Program().writes_of(*call)
    assert (stop.events, stop.fatal) == (Event.ERROR, True)
    stop, writes = Program(strict=True).writes_of(*call)
    assert (stop.events, len(writes)) == (Event.IGNORED, 0)


def test_a_download_across_the_banks_carries_on_after_its_error():
    program = Program()
    start = (2 << 20) - 8
    program.grTexDownloadMipMap(0, start, 3, TexInfo(6, 6, 3, RGB_565, bytes(range(32))))
    assert program.chip.snapshot().texture_memory[0, start : start + 32].tolist() == list(range(32))


def test_an_unknown_mode_means_off_unless_the_driver_is_strict():
    for strict, depth_test in [(False, 0), (True, 1)]:
        program = Program(strict=strict)
        program.grDepthBufferMode(gr.DepthBufferMode.ZBUFFER)
        program.grDepthBufferMode(99)
        assert registers.FBZ_MODE.decode(program.register(registers.FBZ_MODE))["depth_test"] == depth_test


@pytest.mark.parametrize("api", [2, 3])
def test_a_new_screen_has_the_documented_registers(api):
    program = Program(api)
    fbi = [registers.FBZ_COLOR_PATH, registers.ALPHA_MODE, registers.FBZ_MODE, registers.COLOR0, registers.LFB_MODE]
    assert [program.register(register) for register in fbi] == [0x04000028, 0x00040400, 0x00084321, 0xFFFFFFFF, 0]
    for tmu in (0, 1):
        found = [program.register(each, tmu) for each in (registers.TEXTURE_MODE, registers.T_LOD, registers.T_DETAIL)]
        assert found == [0x842210C0, 0x820, 0x40FF]


def specified_order(a, b, c):
    rows = [
        (a < b <= c, "abc"),
        (a < c < b, "acb"),
        (c <= a < b, "cab"),
        (b <= a < c, "bac"),
        (b < c <= a, "bca"),
        (c <= b <= a, "cba"),
    ]
    return next(order for fits, order in rows if fits)


def test_corners_are_ordered_by_the_table_with_minus_zero_first_and_nan_last():
    rising = [-3.0, -0.0, 0.0, 5.0, -math.nan]
    xs = {"a": 1.0, "b": 20.0, "c": 47.0}
    program = Program()
    for ranks in itertools.product(range(len(rising)), repeat=3):
        corners = [vertex(x, rising[rank]) for x, rank in zip(xs.values(), ranks, strict=True)]
        _, writes = program.writes_of("grDrawTriangle", *corners)
        if len({rising[rank] for rank in ranks}) > 1:
            sent = dict(zip(writes["address"] & 0x3FC, writes["value"].copy().view("<f4"), strict=True))
            assert [sent[0x88], sent[0x90], sent[0x98]] == [xs[name] for name in specified_order(*ranks)]


def test_a_polygon_of_any_size_is_clipped():
    angles = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    circle = b"".join(vertex(50 + 40 * np.cos(angle), 50 + 40 * np.sin(angle), r=255) for angle in angles)
    program = Program()
    program.grClipWindow(20, 20, 80, 80)
    program.guDrawPolygonVertexListWithClip(500, circle)
    assert program.chip.buffer("back")[50, 19:81].tolist() == [0, *[0xF800] * 60, 0]
    assert 30 * 30 * 3.8 < words(program.grSstPerfStats(None))[0] < 30 * 30 * 4


def test_the_scan_line_moves_only_when_it_is_asked_for():
    program = Program()
    assert [program.grSstVideoLine().reply.result for _ in range(254)] == list(range(1, 255))
    assert [program.grSstStatus().reply.result & 0x40 for _ in range(2)] == [0x40, 0]
    assert [program.grSstVRetraceOn().reply.result for _ in range(40)] == [1] * 39 + [0]


def test_asking_whether_the_chip_is_busy_leaves_the_counters():
    program = Program()
    program.grBufferClear(0, 0, 0)
    program.grSstIdle()
    assert (program.grSstIsBusy().reply.result, program.grBufferNumPending().reply.result) == (0, 0)
    assert words(program.grSstPerfStats(None))[4] == 512 * 256


def test_a_register_can_be_written_directly():
    program = Program()
    program.grSstConfigPipeline(gr.Tmu.TMU1, registers.T_DETAIL.offset // 4, 0x123)
    assert [program.register(registers.T_DETAIL, tmu) for tmu in (0, 1)] == [0x40FF, 0x123]
    program.grSstConfigPipeline(gr.NUMBERS[2]["GR_FBI"], registers.T_DETAIL.offset // 4, 0x456)
    assert [program.register(registers.T_DETAIL, tmu) for tmu in (0, 1)] == [0x456, 0x456]


@pytest.mark.parametrize(
    ("api", "call"),
    [
        (2, ("grCheckForRoom", 1 << 30)),
        (2, ("grGlideShamelessPlug", True)),
        (2, ("grSplash", 0, 0, 512, 256, 0)),
        (2, ("guFbReadRegion", 0, 0, 4, 4, None, 8)),
        (2, ("guFbWriteRegion", 0, 0, 4, 4, None, 8)),
        (3, ("grSetNumPendingBuffers", 1)),
        (3, ("grFinish",)),
    ],
)
def test_some_calls_do_nothing(api, call):
    stop, writes = Program(api).writes_of(*call)
    assert (stop.events, len(writes)) == (Event.NONE, 0)


def test_an_ncc_table_loses_its_owner_when_it_is_overwritten():
    program = Program()
    handle = allocate(program, gr.TextureFormat.YIQ_422)
    program.guTexDownloadMipMap(handle, b"a", bytes(64) + b"\1" * 48)
    program.guTexSource(handle)
    program.grTexDownloadTable(0, gr.TextureTable.NCC0, bytes(112))
    program.guTexSource(handle)
    assert registers.TEXTURE_MODE.decode(program.register(registers.TEXTURE_MODE, 0))["ncc_table"] == 1
    assert program.register(registers.NCC_TABLE1, 0) == 0x01010101


def test_a_texture_s_record_can_be_read():
    program = Program()
    allocate(program, side=gr.Lod.LOD_256)
    info = program.driver.mipmap_info(allocate(program, side=gr.Lod.LOD_64))
    assert (info["lod_min"], info["format"], info["tLOD"]) == (2, RGB_565, 8 << 6 | 8)
    assert info["tmu_base_address"] == -2 * 128 * 128 % 2**32
    assert program.driver.mipmap_info(2) is None


def test_one_tmu_s_palette_can_be_loaded_in_glide_3():
    program = Program(3)
    program.grTexDownloadTableExt(1, gr.TextureTable3.PALETTE, np.arange(256, dtype="<u4"))
    assert program.chip.state["palette"].tolist() == [[0] * 256, list(range(256))]


def test_a_region_with_a_negative_stride_starts_at_the_end_of_its_bytes():
    program = Program()
    program.grDitherMode(gr.DitherMode.DISABLE)
    pixels = np.arange(1, 7, dtype="<u2").reshape(2, 3)
    program.grLfbWriteRegion(gr.Buffer.BACKBUFFER, 1, 0, 0, 3, 2, -6, pixels)
    assert program.grLfbReadRegion(gr.Buffer.BACKBUFFER, 1, 0, 3, 2, 6, None).reply.out == pixels[::-1].tobytes()


def test_a_saved_state_does_not_bring_back_its_screen_s_size():
    program = Program()
    program.grGlideGetState(0)
    program.open(gr.Resolution.RESOLUTION_640x480)
    program.grGlideSetState(0)
    assert (program.grSstScreenWidth().reply.result, program.grSstScreenHeight().reply.result) == (640, 480)


def test_a_continued_fan_takes_zero_for_what_was_not_read():
    program = Program(3)
    program.grVertexLayout(gr.VertexParameter.RGB, 8, 1)
    program.grDrawVertexArray(gr.Primitive.TRIANGLE_FAN, 2, [floats(0, 0, 9, 9, 9)] * 2)
    program.grVertexLayout(gr.VertexParameter.RGB, 8, 0)
    program.grDrawVertexArray(gr.Primitive.TRIANGLE_FAN, 2, [floats(0, 0), floats(64, 0)])
    program.grVertexLayout(gr.VertexParameter.RGB, 8, 1)
    program.grDrawVertexArray(gr.Primitive.TRIANGLE_FAN_CONTINUE, 1, [floats(0, 64, 128, 0, 0)])
    assert program.chip.state["step_y"][:3].tolist() == [2 << 12, 0, 0]


def test_a_shutdown_ends_glide_3_s_lasting_values_but_closing_does_not():
    program = Program(3)
    program.grVertexLayout(gr.VertexParameter.Z, 8, 1)
    program.grSstWinClose(1)
    program.grGlideInit()
    assert program.driver.vertex_layout == {gr.VertexParameter.Z: 8}
    program.grGlideShutdown()
    program.grGlideInit()
    assert program.driver.vertex_layout == {}


@pytest.mark.parametrize(
    "call",
    [
        ("grAlphaBlendFunction", 1, 5, 0, 4),
        ("grAlphaTestFunction", 4),
        ("grAlphaTestReferenceValue", 0x180),
        ("grAlphaControlsITRGBLighting", True),
        ("grChromakeyMode", 1),
        ("grChromakeyValue", 0x123456),
        ("grDepthBiasLevel", -2),
        ("grDitherMode", 1),
        ("grRenderBuffer", 0),
        ("grSstOrigin", 1),
        ("grLfbWriteColorFormat", 2),
        ("grLfbWriteColorSwizzle", True, False),
    ],
)
def test_glide_3_makes_a_setting_late_that_glide_2_makes_at_once(call):
    glide2, glide3 = Program(2), Program(3)
    assert len(glide2.writes_of(*call)[1]) == 1
    assert len(glide3.writes_of(*call)[1]) == 0
    assert glide3.chip.state["fbi"].tolist() != glide2.chip.state["fbi"].tolist()
    glide3.grGlideGetState(0)
    assert glide3.chip.state["fbi"].tolist() == glide2.chip.state["fbi"].tolist()


def test_glide_3_shares_the_rest_of_glide_2_s_state_calls():
    states = []
    for api in (2, 3):
        program = Program(api)
        program.grFogMode(gr.FogMode.WITH_TABLE)
        program.grDisableAllEffects()
        program.grTexDetailControl(1, -3, 2, 0.5)
        program.grLfbConstantAlpha(0x12)
        program.grLfbConstantDepth(0x3456)
        program.grLfbLock(gr.Lock.WRITE_ONLY, gr.Buffer.BACKBUFFER, 0, 0, False, None)
        assert program.grTexMinAddress(1).reply.result == 0
        assert program.register(registers.ZA_COLOR) == 0x12003456
        assert program.register(registers.T_DETAIL, 1) == 2 << 14 | 61 << 8 | 127
        assert program.register(registers.FOG_MODE) == 0
        states.append(program.chip.state.tobytes())
    assert states[0] == states[1]


@pytest.mark.parametrize("api", [2, 3])
def test_fog_tables_are_limited_and_take_nan_as_no_fog(api):
    program = Program(api, opened=False)
    assert list(program.guFogGenerateLinear(None, 2, 4).reply.out[3:10]) == [0, 0, 36, 85, 153, 255, 255]
    assert program.guFogGenerateExp(None, 0.0).reply.out == bytes(64)


@pytest.mark.parametrize("was_open", [False, True])
def test_a_poll_of_the_beam_ends_with_no_screen_open(was_open):
    two, three = Program(opened=was_open), Program(3, opened=was_open)
    two.grSstWinClose()
    assert {two.grSstVRetraceOn().reply.result for _ in range(520)} == {0, 1}
    assert {two.grSstStatus().reply.result for _ in range(520)} == {0x0FFFF03F, 0x0FFFF07F}
    three.grGlideInit()
    three.grSstWinClose(1)
    assert [words(three.grGet(gr.Query.VIDEO_POSITION, 8, None)) for _ in range(2)] == [[1, 0], [2, 0]]


def test_a_region_s_format_is_the_mode_of_its_lock():
    program = Program(3)
    assert program.grLfbWriteRegion(gr.Buffer.AUXBUFFER, 0, 0, gr.LfbWriteMode.ANY, 1, 1, 0, 2, b"ab").reply.result
    assert program.chip.buffer("aux")[0, 0].tobytes() == b"ab"

    program.grFogColorValue(0x123456)
    assert not program.grLfbWriteRegion(0, 0, 0, gr.LfbWriteMode.RESERVED1, 1, 1, 0, 2, b"ab").reply.result
    assert program.register(registers.FOG_COLOR) == 0x123456  # Even a lock that fails applies state.


@pytest.mark.parametrize(("api", "most"), [(2, 2), (3, 3)])
def test_too_many_colour_buffers_are_refused(api, most):
    program = Program(api)
    assert [program.grSstWinOpen(0, 7, 0, 0, 0, count, 1).reply.result for count in (most, most + 1)] == [1, 0]


def test_a_parameter_can_be_disabled_with_any_offset():
    program = Program(3)
    program.grVertexLayout(gr.VertexParameter.Q, 8, gr.ParameterMode.ENABLE)
    program.grVertexLayout(gr.VertexParameter.Q, -1, gr.ParameterMode.DISABLE)
    assert program.driver.vertex_layout == {}


def test_an_ignored_call_is_reported_even_if_its_vertices_are_damaged():
    data = bytearray(record(3, "grDrawVertexArray", 99, 3, [bytes(8)] * 3))
    data[16] = 7  # The size of one vertex.
    stop = Program(3, strict=True).driver.run(data, stop_at=Event.IGNORED)
    assert stop.message.startswith("grDrawVertexArray: ")
