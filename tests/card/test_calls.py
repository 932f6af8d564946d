import ctypes
import inspect
import subprocess
import sys

import numpy as np
import pytest
from card.drawing import RED, WHITE, noise

import glide
from glide import glide2 as gr
from glide import glide3 as gr3
from glide.api import constants, table
from glide.api.schema import OUTPUTS, Kind, Linkage
from glide.traces import open_trace

LIBRARIES = {2: glide.Glide2, 3: glide.Glide3}
SQUARE = [(0, 0), (8, 0), (8, 8), (0, 8)]


@pytest.mark.parametrize("api", [2, 3])
def test_every_call_is_a_typed_and_documented_method(api):
    for call in table.calls(api).values():
        if call.linkage is not Linkage.NONE and not call.gives_pointer:
            method = getattr(LIBRARIES[api], call.name)
            _, *names = inspect.signature(method).parameters
            assert method.__doc__, call.name
            assert set(method.__annotations__) == {*names, "return"}, call.name
            assert names == [param.name for param in call.params if param.name in names], call.name


@pytest.mark.parametrize(("api", "header"), [(2, gr), (3, gr3)])
def test_a_header_module_has_every_constant_under_its_c_name(api, header):
    expected = constants.c_constants(api)
    assert {name: getattr(header, name) for name in header.__all__ if name in expected} == expected


def test_the_two_versions_have_their_own_numbers_and_calls():
    assert (gr.GR_LOD_256, gr3.GR_LOD_LOG2_256) == (0, 8)
    assert gr.GR_CMP_LESS is gr.Compare.LESS
    assert not hasattr(glide.Card, "grGet")
    assert not hasattr(glide.Card3, "grHints")


def test_every_public_name_loads_and_none_does_until_it_is_used():
    assert all(getattr(glide, name) is not None for name in glide.__all__)
    probe = "import sys, glide, glide.errors; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "False\n"


def python_arguments(api, call, args):
    for param, value in zip(call.params, args, strict=True):
        if param.kind in (Kind.TEX_INFO, Kind.TEXTURE):
            yield (gr if api == 2 else gr3).GrTexInfo(*value)
        elif param.kind in (Kind.VERTEX, Kind.VERTICES):
            yield np.frombuffer(value, glide.VERTEX).squeeze()
        elif param.kind not in OUTPUTS:
            yield value


@pytest.mark.parametrize("name", ["core-mixed", "api-texture-updates", "glide3-arrays"])
def test_a_call_log_made_again_call_by_call_gives_its_frames(request, name):
    path = request.config.rootpath / f"tests/cases/calls/{name}.jsonl.xz"
    frames = []
    with open_trace(path) as trace, LIBRARIES[trace.api](card=trace.card, threads=1) as library:
        for logged in trace.calls():
            getattr(library, logged.call.name)(*python_arguments(trace.api, logged.call, logged.args))
            if logged.call.name == "grBufferSwap":
                frames.append(library.frame.hashes)
    assert frames == [frame.hashes for frame in glide.replay(path)]


@pytest.mark.parametrize(
    "vertices",
    [
        [gr.GrVertex(x=x, y=y, r=255) for x, y in SQUARE],
        (gr.GrVertex * 4)(*(gr.GrVertex(x=x, y=y, r=255) for x, y in SQUARE)),
        glide.vertices(SQUARE, rgb=(255, 0, 0)),
        [(x, y, 0, 255, *[0] * 11) for x, y in SQUARE],
    ],
    ids=["structures", "C array", "VERTEX", "numbers"],
)
def test_vertices_may_be_structures_records_or_numbers(card2, vertices):
    card2.grDrawPolygon(3, [0, 1, 2], vertices)
    card2.grDrawTriangle(vertices[0], vertices[2], vertices[3])
    assert (card2.back[:8, :8] == RED).all()
    card2.clear()
    card2.draw(vertices, [0, 1, 2])
    card2.draw([vertices[0], vertices[2], vertices[3]])
    card2.draw([])
    assert (card2.back[:8, :8] == RED).all()


def test_a_vertex_has_the_layout_and_only_the_members_of_c():
    vertex = gr.GrVertex()
    vertex.tmuvtx[1].tow = 2
    assert np.frombuffer(vertex, glide.VERTEX)["tow1"] == 2
    with pytest.raises(AttributeError):
        vertex.sow = 1


def test_a_glide_3_vertex_is_whatever_the_layout_says(card3):
    class Packed(ctypes.Structure):
        _fields_ = (("x", ctypes.c_float), ("y", ctypes.c_float), ("argb", ctypes.c_uint32))

    card3.grVertexLayout(gr3.GR_PARAM_PARGB, 8, gr3.GR_PARAM_ENABLE)
    packed = card3.grGlideGetVertexLayout()
    for parameter in (
        gr3.GR_PARAM_RGB,
        gr3.GR_PARAM_A,
        gr3.GR_PARAM_Z,
        gr3.GR_PARAM_Q,
        gr3.GR_PARAM_ST0,
        gr3.GR_PARAM_ST1,
    ):
        card3.grVertexLayout(parameter, 0, gr3.GR_PARAM_DISABLE)
    small = card3.grGlideGetVertexLayout()
    card3.grDrawVertexArray(gr3.GR_POLYGON, 4, [Packed(x, y, 0xFF0000) for x, y in SQUARE])
    records = np.array([(x + 8, y, 0xFFFFFF) for x, y in SQUARE], "f4, f4, u4")
    card3.grGlideSetVertexLayout(packed)
    with pytest.raises(glide.UsageError, match="vertices"):
        card3.draw(records, [0, 1, 2])
    card3.grGlideSetVertexLayout(small)
    card3.draw(records, [0, 1, 2, 0, 2, 3])
    assert card3.back[3, 7:9].tolist() == [RED, WHITE]


def test_glide_2_queries_give_python_values(card2):
    card2.draw(glide.vertices([SQUARE[:3], [(0, 0)] * 3]))
    hardware = card2.grSstQueryHardware()
    assert (hardware.num_sst, hardware.SSTs[0].nTexelfx, hardware.SSTs[0].tmuConfig[1].tmuRam) == (1, 2, 4)
    assert card2.grSstQueryBoards().num_sst == 1
    assert card2.grTriStats() == (2, 1)
    assert card2.grSstPerfStats().pixelsOut == np.count_nonzero(card2.back)
    assert card2.grSstIsBusy() is False
    assert card2.grGlideGetVersion() == "2.46"
    assert [card2.guFogTableIndexToW(n) for n in range(64)] == pytest.approx(glide.FOG_DISTANCES)
    assert card2.guFogGenerateExp2(0.01)[[0, 63]].tolist() == [0, 255]


def test_glide_3_queries_give_python_values(card3, monkeypatch):
    assert card3.grGet(gr3.GR_NUM_TMU) == (2,)
    assert card3.grGet(gr3.GR_BITS_RGBA) == (5, 6, 5, 0)
    assert card3.grGet(gr3.GR_VIEWPORT) == (0, 0, 512, 256)
    assert card3.grGet(gr3.GR_SWAP_HISTORY) == ()
    assert card3.grGet(gr3.GR_ZDEPTH_MIN_MAX) == (65535, 0)
    assert card3.grGetString(gr3.GR_HARDWARE) == "Voodoo Graphics"
    assert len(card3.grQueryResolutions()) == 64
    assert len(card3.grQueryResolutions(gr3.GrResolution(gr3.GR_RESOLUTION_800x600, numAuxBuffers=1))) == 6
    assert card3.grGetProcAddress("guQueryResolutionXYExt")(gr3.GR_RESOLUTION_856x480) == (856, 480)
    assert card3.grGetProcAddress("grGet") is None
    monkeypatch.setenv("FX_GLIDE_NO_SPLASH", "1")
    assert card3.grGetRegistryOrEnvironmentStringExt("FX_GLIDE_NO_SPLASH") == "1"


def test_the_helpers_of_the_host(card2):
    assert card2.guEndianSwapBytes(0x1234) == 0x3412
    assert card2.guEndianSwapWords(0x12345678) == 0x56781234
    assert card2.guEncodeRLE16([[7, 7], [7, 9]]).tolist() == [0x30007, 0x10009]
    assert card2.guTexCreateColorMipMap()[[0, 65536]].tolist() == [0xF800, 0x07E0]


def test_the_texture_manager_keeps_a_record(card2):
    shape = gr.GR_LOD_1, gr.GR_LOD_4, gr.GR_ASPECT_2x1
    handle = card2.guTexAllocateMemory(1, 3, 4, 2, gr.GR_TEXFMT_INTENSITY_8, 1, *shape, 0, 0, 0, 0, 0.0, False)
    card2.guTexDownloadMipMap(handle, noise(11), None)
    assert card2.guTexChangeAttributes(handle, *[-1] * 9, gr.GR_TEXTUREFILTER_BILINEAR, -1)
    info = card2.guTexGetMipMapInfo(handle)
    assert (info.tmu, info.width, info.lod_max, info.minfilter_mode) == (1, 4, gr.GR_LOD_4, 1)
    assert card2.guTexGetCurrentMipMap(gr.GR_TMU1) == gr.GR_NULL_MIPMAP_HANDLE


def test_saved_states_stay_apart_while_others_come_and_go(card):
    masked = []
    for writes in (False, True):
        card.grColorMask(writes, False)
        masked.append(card.grGlideGetState())
        slots = {card.grGlideGetState().slot for _ in range(50)}
        assert len(slots) == 1
    for state, expected in zip(masked, (0, WHITE), strict=True):
        card.grGlideSetState(state)
        card.clear(0xFFFFFF)
        assert card.back[0, 0] == expected
