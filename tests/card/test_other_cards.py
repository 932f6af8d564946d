import numpy as np
import pytest
from card.drawing import BLUE, CORNERS, GREEN, RED, WHITE, fill, large_texture, noise, replayed, rgb565, sample, shows

import glide
from glide import Texture
from glide import glide3 as gr3
from glide.traces import open_trace
from hw.cards import CARDS

KINDS = [glide.Card, glide.Card3]


@pytest.fixture(params=["voodoo2", "voodoo3"])
def later(request):
    with glide.Card3(card=request.param, gamma=1, threads=1) as card:
        card.grDitherMode(gr3.GR_DITHER_DISABLE)
        yield card


def test_arguments_come_before_variables_and_a_recording_names_the_result(tmp_path, monkeypatch):
    monkeypatch.setenv("GLIDE_CARD", "voodoo1-2mb")
    monkeypatch.setenv("GLIDE_MIP_RULE", "dosbox")
    with glide.Glide3(mip_rule="footprint") as library, glide.Card(record=tmp_path / "a.gtrace") as card:
        assert (library.spec.name, library.spec.mip_rule) == ("voodoo1-2mb", "footprint")
        assert (card.spec.name, card.spec.mip_rule) == ("voodoo1-2mb", "dosbox")
    with open_trace(tmp_path / "a.gtrace") as trace:
        assert trace.card == card.spec


def test_3dfxs_variables_change_a_card_and_its_recording_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setenv("SST_TMUMEM_SIZE", "1")
    monkeypatch.setenv("SST_GAMMA", "1")
    with glide.Card(record=tmp_path / "a.gtrace") as card:
        assert card.grTexMaxAddress(0) == (1 << 20) - 8
        assert all(shows(card, large_texture(seed)) for seed in range(7))
        card.write([[0x8410]])
        frame = card.swap()
    monkeypatch.undo()
    assert frame.display[0, 0].tolist() == pytest.approx([132, 130, 132], abs=1)
    assert replayed(tmp_path / "a.gtrace") == [frame.hashes]


@pytest.mark.parametrize("name", CARDS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_card_draws_textures_past_its_memory_and_replays(tmp_path, kind, name):
    small = [Texture([[255]]), Texture(noise(2, 1, 3), "P_8"), Texture(noise(8, 4, 3), "YIQ_422")]
    with kind(card=name, threads=1) as card:
        textures = small + [large_texture(seed) for seed in range(card.grTexMaxAddress(0) // 170_000 + 2)]
        assert all(shows(card, texture) for texture in textures + small + textures[:-4:-1])
        with card.record(tmp_path / "a.gtrace"):
            assert shows(card, small[1])
            frame = card.swap()
    assert replayed(tmp_path / "a.gtrace") == [frame.hashes]


@pytest.mark.parametrize(
    ("name", "size", "aux"),
    [("voodoo1-2mb", (800, 600), False), ("voodoo2-sli", (1024, 768), True), ("voodoo3", (1600, 1200), True)],
)
@pytest.mark.parametrize("kind", KINDS)
def test_a_large_screen_can_be_written_locked_and_read_to_its_last_pixel(kind, name, size, aux):
    width, height = size
    words = noise(height, 2 * width).view(np.uint16)
    with kind(*size, card=name, aux=aux, threads=1) as card:
        card.write(words)
        with card.lock_for_writing() as pixels:
            pixels[-1, -3:] = words[-1, -3:] = RED
        with card.lock_for_writing(mode=gr3.GR_LFBWRITEMODE_888) as pixels:
            pixels[-2, -1], words[-2, -1] = 0xFFFFFF, WHITE
        assert np.array_equal(card.grLfbReadRegion(gr3.GR_BUFFER_BACKBUFFER, 0, 0, width, height), words)
        assert card.grLfbLock(0, 1, 0, 0, False).strideInBytes == (4096 if name == "voodoo3" else 2048)
        assert (card.swap().aux is not None) == aux
        assert np.array_equal(card.front, words)


def indexed(seed):
    return Texture(noise(4, 4, 3, seed=seed), "P_8")


LACKS = {
    "on voodoo1, not 1024x768. Cards that have it: voodoo2-sli, voodoo3": lambda: glide.Card(1024, 768),
    "fits only without a depth buffer": lambda: glide.Card(800, 600, card="voodoo1-2mb"),
    "without an aux buffer": lambda: glide.Card(aux=False).aux,
    "second needs a second TMU": lambda: glide.Card(card="voodoo1-2mb").shade(indexed(0), indexed(0)),
    "voodoo1-2mb has no such TMU": lambda: glide.Card3(card="voodoo1-2mb").bind(indexed(0), 1),
    "different palettes": lambda: glide.Card(card="voodoo2").shade(indexed(0), indexed(1)),
    "mirror needs .*TEXMIRROR.*voodoo2": lambda: glide.Card3().shade(indexed(0), mirror=True),
    "CHROMARANGE, but this is Glide 2": lambda: glide.Card(card="voodoo3").chroma_key(0, 0x101010),
    "palette with alpha needs .*PALETTE6666": lambda: glide.Card3().bind(indexed(0), palette=noise(4, 4)),
    "Card3: the card must be one of": lambda: glide.Card3(card="voodoo9"),
}


@pytest.mark.parametrize("message", LACKS)
def test_what_a_card_lacks_is_a_clear_error(message):
    with pytest.raises(glide.UsageError, match=message):
        LACKS[message]()


def test_a_palette_that_reached_both_tmus_is_loaded_again():
    with glide.Card(card="voodoo2") as card:
        first = indexed(0)
        card.bind(first)
        card.bind(indexed(1), tmu=1)
        assert shows(card, first)


def test_every_second_repeat_of_a_mirrored_texture_runs_backwards(later):
    later.shade(Texture([[(255, 0, 0), (0, 0, 255)]] * 2, mipmaps=False), bilinear=False, mirror=True)
    fill(later, 6, 2, st=CORNERS * (768, 256))
    assert later.back[0, :6].tolist() == [RED, BLUE, BLUE, RED, RED, BLUE]


def test_a_palette_can_hold_alpha_and_take_turns_with_one_that_does_not(later):
    rgba = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)]])
    cut_out, plain = Texture(rgba, palette=glide.fit_palette(rgba), mipmaps=False), indexed(0)
    assert np.array_equal(cut_out.decode(), rgba)
    later.grAlphaTestFunction(gr3.GR_CMP_GREATER)
    for _ in range(2):
        later.clear(0x0000FF)
        later.bind(cut_out)
        later.bind(plain, tmu=1)
        later.shade(cut_out, bilinear=False)
        assert sample(later, cut_out).tolist() == [[RED, BLUE]]
        assert shows(later, plain)


def test_a_fitted_palette_with_alpha_is_near_its_picture_and_is_what_the_tmu_sees(later):
    y, x = np.mgrid[0:256:4, 0:256:4]
    rgba = np.dstack([x, 255 - x, x // 2, y])
    texture = Texture(rgba, palette=glide.fit_palette(rgba), mipmaps=False)
    assert abs(texture.decode() - rgba).mean() < 6
    assert shows(later, texture)


def test_a_chroma_key_drops_one_colour_or_a_range_of_them(later):
    greys = Texture(np.uint8([[40, 80, 120, 160]]), mipmaps=False)
    later.shade(greys, bilinear=False)
    for key, dropped in [((0x505050, 0x787878), [1, 2]), ((0x505050,), [1]), ((None,), [])]:
        later.clear(0x00FF00)
        later.chroma_key(*key)
        assert np.flatnonzero(sample(later, greys) == GREEN).tolist() == dropped


def test_two_textures_keep_apart_in_the_memory_that_both_tmus_share():
    first, white = Texture(noise(8, 8, 3), mipmaps=False), Texture(np.full((8, 8), 255), mipmaps=False)
    with glide.Card3(card="voodoo3", gamma=1) as card:
        card.bind(white, tmu=1)
        card.grEnable(gr3.GR_TEXTURE_UMA_EXT)
        card.shade(first, white, bilinear=False)
        assert np.array_equal(sample(card, first), rgb565(first.decode()))


def test_queries_answer_for_the_card():
    with glide.Card3(card="voodoo3") as card:
        card.grBufferSwap(2)
        assert card.grGet(gr3.GR_SWAP_HISTORY) == (2, 0, 0, 0, 0, 0, 0, 0)
        assert card.grGetProcAddress("grChromaRangeExt") == card.grChromaRangeExt
        assert card.grQueryResolutions(gr3.GrResolution(gr3.GR_RESOLUTION_1600x1200))
    assert glide.Glide3().grGetProcAddress("grChromaRangeExt") is None
    assert glide.Glide2(card="voodoo2").grGlideGetVersion() == "2.53"
    assert len(glide.Card(card="voodoo1-2mb").grSstQueryHardware().SSTs[0].tmuConfig) == 1
