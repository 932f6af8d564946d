import itertools
import random

import numpy as np
import pytest
from card.drawing import CORNERS, fill, large_texture, noise, rgb565, sample, shows

import glide
from glide import Texture
from glide import glide2 as gr
from glide.card.textures.memory import TextureMemory
from glide.traces import open_trace

BOTH = gr.GR_MIPMAPLEVELMASK_BOTH
MEMORY_BYTES, BANK_BYTES = 4 << 20, 2 << 20


def downloads(path):
    with open_trace(path) as trace:
        return [logged.call.name for logged in trace.calls() if "Download" in logged.call.name]


@pytest.mark.parametrize("seed", range(5))
def test_blocks_never_overlap_or_cross_the_boundary(seed):
    choose, memory, sizes, reserved = random.Random(seed), TextureMemory(MEMORY_BYTES, BANK_BYTES, 8), {}, []
    for key in range(300):
        if key % 100 == 50:
            start = 8 * choose.randrange(MEMORY_BYTES // 8)
            reserved.append((start, min(start + 80_000, MEMORY_BYTES)))
            memory.reserve(*reserved[-1])
        sizes[key] = 8 * choose.choice([1, 100, 5000, 21846])
        assert memory.place(key, sizes[key]) is not None
        starts = {key: memory.find(key) for key in choose.sample(list(sizes), len(sizes))}
        spans = [(start, start + sizes[key]) for key, start in starts.items() if start is not None]
        sizes = {key: size for key, size in sizes.items() if starts[key] is not None}
        assert all(end <= MEMORY_BYTES and not start < BANK_BYTES < end for start, end in spans)
        assert all(before[1] <= after[0] for before, after in itertools.pairwise(sorted(spans)))
        assert not any(start < high and low < end for start, end in spans for low, high in reserved)


def test_the_block_used_longest_ago_makes_way():
    memory = TextureMemory(MEMORY_BYTES, BANK_BYTES, 8)
    for key in "abcd":
        memory.place(key, 1 << 20)
    memory.find("a")
    assert memory.place("e", 1 << 20) == 1 << 20
    assert [key for key in "abcde" if memory.find(key) is None] == ["b"]


def test_more_textures_than_fit_are_all_drawn_rightly(card):
    textures = [large_texture(seed) for seed in range(26)]
    assert all(shows(card, texture) for texture in textures + textures[::-1])


def test_a_texture_and_its_palette_are_downloaded_once(card2, tmp_path):
    first, second = (Texture(noise(4, 4, 3, seed=seed), palette=noise(16, 3)) for seed in range(2))
    with card2.record(tmp_path / "binds.gtrace"):
        for texture in (first, second) * 3:
            card2.bind(texture)
    assert downloads(tmp_path / "binds.gtrace") == ["grTexDownloadMipMap", "grTexDownloadTable", "grTexDownloadMipMap"]


def test_a_lone_texel_leaves_its_neighbour_alone(card):
    neighbour = Texture(noise(16, 16), mipmaps=False)
    card.bind(neighbour)
    assert shows(card, Texture([[255]]))
    assert shows(card, neighbour)


def test_each_tmu_has_its_own_texture_palette_and_coordinates(card):
    first = Texture([[(255, 255, 0), (0, 255, 255)]], "P_8", mipmaps=False)
    second = Texture([[(255, 0, 255)], [(255, 255, 255)]], "P_8", mipmaps=False)
    card.shade(first, second, bilinear=False)
    fill(card, 2, 2, st=CORNERS * first.st_scale, st1=CORNERS * second.st_scale)
    assert card.read(width=2, height=2).tolist() == [[0xF800, 0x001F], [0xFFE0, 0x07FF]]


def test_textures_are_downloaded_again_after_the_screen_is_reopened(card):
    texture = Texture(noise(8, 8, 3), "P_8")
    card.bind(texture)
    card.grSstWinOpen(0, gr.GR_RESOLUTION_640x400, 0, 0, 0, 2, 1)
    assert shows(card, texture)


def test_a_palette_is_loaded_again_after_the_program_loads_its_own(card2):
    texture = Texture(noise(8, 8, 3), "P_8")
    card2.bind(texture)
    card2.grTexDownloadTable(0, gr.GR_TEXTABLE_PALETTE, bytes(1024))
    assert shows(card2, texture)


@pytest.mark.parametrize("way", ["chain", "level", "manager"])
def test_the_programs_own_textures_and_bound_ones_keep_apart(card2, way):
    bound, own = (Texture(noise(32, 32, 3, seed=seed), mipmaps=False) for seed in range(2))
    info = gr.GrTexInfo.of(own)
    card2.bind(bound)
    if way == "chain":
        card2.grTexDownloadMipMap(0, 0, BOTH, info)
    elif way == "level":
        card2.grTexDownloadMipMapLevel(0, 0, gr.GR_LOD_32, gr.GR_LOD_32, gr.GR_ASPECT_1x1, own.format, BOTH, info.data)
    else:
        shape = gr.GR_LOD_32, gr.GR_LOD_32, gr.GR_ASPECT_1x1
        handle = card2.guTexAllocateMemory(0, BOTH, 32, 32, own.format, 0, *shape, 0, 0, 0, 0, 0, False)
        card2.guTexDownloadMipMap(handle, info.data, None)
    assert shows(card2, bound)
    card2.grTexSource(0, 0, BOTH, info)
    assert np.array_equal(sample(card2, own), rgb565(own.decode()))


def test_a_tmu_that_the_program_has_filled_is_an_error(card2):
    info = gr.GrTexInfo(data=bytes(1 << 17))
    for address in range(0, MEMORY_BYTES, 1 << 17):
        card2.grTexDownloadMipMap(1, address, BOTH, info)
    with pytest.raises(glide.UsageError, match="own downloads fill TMU 1"):
        card2.bind(Texture([[0]]), tmu=1)
