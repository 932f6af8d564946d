import gc

import pytest
from card.drawing import CORNERS, fill, noise

import glide
from glide import glide2 as gr
from glide.traces import open_trace

TEXTURE = glide.Texture(noise(16, 16, 3), "P_8")


def draw_frame(card, number):
    card.clear(0x102030 * number)
    card.shade(TEXTURE)
    card.fog(0x808080, density=0.1)
    fill(card, 100, 50 + number, st=CORNERS * 256, w=4)
    card.write(noise(4, 4, 3, seed=number), 200, 9)
    with card.lock_for_writing() as pixels:
        pixels[100, number::7] = 0x1234
    return card.swap().hashes


def replayed(path):
    return [frame.hashes for frame in glide.replay(path)]


def names(path):
    with open_trace(path) as trace:
        return [logged.call.name for logged in trace.calls()]


@pytest.mark.parametrize("extension", [".gtrace", ".jsonl", ".vood"])
@pytest.mark.parametrize("kind", [glide.Card, glide.Card3])
def test_a_recording_replays_to_the_same_frames(tmp_path, kind, extension):
    path = tmp_path / f"drawn{extension}"
    with kind(512, 256, record=path) as card:
        frames = [draw_frame(card, number) for number in range(2)]
    assert replayed(path) == frames


def test_a_recording_begun_later_stands_alone_and_ends_with_its_block(card, tmp_path):
    draw_frame(card, 0)
    with card.saved_state(), card.record(tmp_path / "middle.gtrace"):
        frames = [draw_frame(card, 1)]
    draw_frame(card, 2)
    assert replayed(tmp_path / "middle.gtrace") == frames


def test_a_recording_holds_the_calls_that_took_effect(tmp_path):
    with glide.Glide2(record=tmp_path / "calls.jsonl") as library:
        library.grGlideInit()
        with pytest.raises(glide.UsageError):
            library.grDepthMask(True)
        library.grTexMaxAddress(gr.GR_TMU0)
    assert names(tmp_path / "calls.jsonl") == ["grGlideInit", "grTexMaxAddress"]
    assert '"result":4194296' in (tmp_path / "calls.jsonl").read_text()


def test_a_card_that_is_dropped_ends_its_recording(tmp_path):
    card = glide.Card(record=tmp_path / "dropped.gtrace")
    frames = [draw_frame(card, 0)]
    del card
    gc.collect()
    assert replayed(tmp_path / "dropped.gtrace") == frames


def crash(card, path, **options):
    with card.record(path, **options):
        draw_frame(card, 0)
        raise KeyError


def test_a_live_recording_keeps_its_frames_through_an_exception(card, tmp_path):
    with pytest.raises(KeyError):
        crash(card, tmp_path / "crash.gtrace")
    assert next(glide.replay(tmp_path / "crash.gtrace")).hashes == card.frame.hashes


def test_any_other_leaves_an_earlier_file_alone(card, tmp_path):
    path = tmp_path / "kept.gtrace"
    path.write_text("earlier")
    with pytest.raises(KeyError):
        crash(card, path, live=False)
    assert path.read_text() == "earlier"
