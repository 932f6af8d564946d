import struct

import numpy as np
import pytest

import glide
from glide.api.constants import Aspect, Lod, Refresh, Resolution, TextureFormat
from glide.driver.texture_file import read_3df
from glide.driver.utilities import color_mipmap, encode_rle16, query_resolutions, resolution_size
from glide.errors import AssetError, GlideWarning
from hw.cards import CARDS


def header(name="rgb565", levels="1 2", ratio="1 1", end="\n"):
    return end.join(["3df v1.1", name, f"lod range: {levels}", f"aspect ratio: {ratio}", ""]).encode()


@pytest.fixture
def read(tmp_path):
    def write_and_read(data, **options):
        (tmp_path / "a.3df").write_bytes(data)
        return read_3df(tmp_path / "a.3df", **options)

    return write_and_read


@pytest.mark.parametrize(("name", "end"), [("rgb565", "\n"), ("RGB565", "\r\n")])
def test_texels_come_in_native_order(read, name, end):
    texture = read(header(name, end=end) + struct.pack(">5H", 0x0A0D, 2, 3, 4, 5))
    assert (texture.small_lod, texture.large_lod, texture.format) == (Lod.LOD_1, Lod.LOD_2, TextureFormat.RGB_565)
    assert (texture.data, texture.table) == (struct.pack("<5H", 0x0A0D, 2, 3, 4, 5), None)


def test_the_short_side_may_round_to_nothing_but_still_takes_a_texel(read):
    texture = read(header("i8", "2 4", "8 1"), header_only=True)
    assert (texture.width, texture.height, texture.aspect, texture.mem_required) == (4, 0, Aspect.ASPECT_8x1, 6)


def test_a_palette_comes_before_the_texels(read):
    texture = read(header("p8", "1 1") + struct.pack(">256I", *range(256)) + b"x")
    assert (texture.table, texture.data) == (struct.pack("<256I", *range(256)), b"x")


def test_an_ncc_table_is_cut_to_size_and_packed(read):
    table = read(header("yiq", "1 1") + struct.pack(">40h", *range(256, 272), -1, 2, 3, *[0] * 21) + b"x").table
    assert table[:16] == table[64:80] == bytes(range(16))
    assert struct.unpack_from("<3h", table, 16) == (0x1FF, 2, 3)
    assert struct.unpack_from("<8I", table, 80) == (0x1FF << 18 | 2 << 9 | 3, *[0] * 7)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "four lines"),
        (header("x" * 80), "four lines"),
        (header("argb8888"), "format 'argb8888'"),
        (header(levels="1 3"), "lod range 1 3"),
        (header(levels="4 2"), "smallest level first"),
        (header(levels="1 512"), "lod range 1 512"),
        (header(ratio="3 2"), "aspect ratio 3 2"),
        (header() + bytes(7), "ends 3 bytes early"),
    ],
)
def test_a_malformed_file_is_named_with_its_fault(read, data, cause):
    with pytest.raises(AssetError, match=f"a.3df: .*{cause}"):
        read(data)


@pytest.mark.parametrize(
    ("pixels", "runs"),
    [
        ([], []),
        ([[0xFFFF, 7], [7, 0]], [0x1FFFF, 0x20007, 0x10000]),
        ([5] * 32767, [0x7FFF0005]),
        ([5] * 65535 + [6], [0x7FFF0005, 0x7FFF0005, 0x10005, 0x10006]),
    ],
)
def test_runs_cross_rows_and_are_split_when_long(pixels, runs):
    assert encode_rle16(pixels).tolist() == runs


def test_the_coloured_chain_has_a_colour_for_each_level():
    chain = color_mipmap()
    assert len(chain) == 87381
    assert chain[np.array([0, 65535, 65536, -2, -1])].tolist() == [0xF800, 0xF800, 0x07E0, 0x001F, 0xFFFF]


def test_modes_are_listed_in_order_and_matched_only_within_range():
    modes = query_resolutions()
    assert (len(modes), modes) == (64, sorted(modes))
    assert query_resolutions(99, 99, 1, 2) == modes
    assert query_resolutions(Resolution.RESOLUTION_800x600, Refresh.REFRESH_85Hz, 2) == [(8, 7, 2, 0), (8, 7, 2, 1)]
    assert query_resolutions(Resolution.RESOLUTION_320x200) == []


def test_on_a_voodoo3_only_query_any_matches_everything():
    assert len(query_resolutions(Resolution.RESOLUTION_320x200, card=CARDS["voodoo3"])) == 9 * 2 * 2
    assert query_resolutions(99, card=CARDS["voodoo3"]) == []


def test_a_resolution_s_name_gives_its_size():
    assert resolution_size(Resolution.MAX) == (1600, 1200)
    with pytest.raises(ValueError, match="255"):
        resolution_size(Resolution.NONE)
    with glide.Glide3(threads=1) as library:
        assert library.guQueryResolutionXYExt(Resolution.RESOLUTION_856x480) == (856, 480)


def test_movies_are_an_error_and_video_timings_are_not():
    heard = []
    with glide.Glide2(threads=1) as library:
        library.grErrorSetCallback(lambda message, fatal: heard.append(fatal))
        library.grSstVidMode(0, None)
        library.guMovieSetName("a")
        library.guMovieStop()
    assert heard == [False, False]


def test_a_file_that_lacks_part_of_its_small_levels_is_read_with_a_warning(read):
    with pytest.warns(GlideWarning, match="a.3df: it ends 1 byte early"):
        assert read(header("i8") + b"abcd").data == b"abcd\0"
