import base64

import pytest

from glide.errors import MismatchError, TraceError
from glide.traces import Reached, TraceWriter, open_player, replay
from glide.traces.convert import convert

RED, GREEN, BLUE = 0xF800, 0x07E0, 0x001F
WRONG_WIDTH = {"call": "grSstScreenWidth", "args": [], "result": 640}


@pytest.fixture(params=[".jsonl", ".gtrace", ".vood"])
def in_each_format(request, logs):
    def write(*calls):
        path = logs.folder / f"converted{request.param}"
        convert(logs.write(*calls), path)
        return path

    return write


def test_frames_are_numbered_arrays_that_later_frames_leave_alone(logs, in_each_format):
    first, second = replay(in_each_format(logs.clear(0xFF0000), logs.SWAP, logs.clear(0xFF), logs.SWAP))
    assert (first.number, second.number) == (0, 1)
    assert first.color.shape == first.aux.shape == first.display.shape[:2] == (256, 512)
    assert (first.color == RED).all()
    assert (second.color == BLUE).all()


def test_a_screen_opened_without_an_aux_buffer_has_no_aux_hash(logs):
    (frame,) = replay(logs.write(("grSstWinOpen", 0, 7, 0, 0, 0, 2, 0), logs.SWAP))
    assert list(frame.hashes) == ["color", "display"]


@pytest.mark.parametrize("buffer", [0, 1])
def test_what_was_drawn_after_the_last_swap_comes_on_request_from_either_buffer(logs, in_each_format, buffer):
    path = in_each_format(logs.SWAP, ("grRenderBuffer", buffer), logs.TRIANGLE, ("grRenderBuffer", 1))
    assert len(list(replay(path))) == 1
    _, last = replay(path, unfinished=True)
    assert (last.number, last.finished, last.color[20, 20]) == (1, False, GREEN)


def test_closing_the_screen_does_not_lose_the_unfinished_frame(logs):
    (frame,) = replay(logs.write(logs.TRIANGLE, ("grGlideShutdown",)), unfinished=True)
    assert frame.color[20, 20] == GREEN


def test_a_change_of_state_alone_is_no_unfinished_frame(logs, in_each_format):
    assert len(list(replay(in_each_format(logs.TRIANGLE, logs.SWAP, ("grDitherMode", 1)), unfinished=True))) == 1


def test_a_logged_result_that_differs_raises_unless_it_is_listened_for(logs):
    path = logs.write(WRONG_WIDTH, logs.SWAP)
    with pytest.raises(MismatchError, match=rf":{logs.FIRST_LINE}: grSstScreenWidth .*512.*640"):
        list(replay(path))
    heard = []
    assert len(list(replay(path, on_mismatch=heard.append))) == len(heard) == 1


def test_too_few_texels_name_their_line_after_the_frames_before(logs):
    frames = replay(logs.write(logs.SWAP, logs.download(base64.b64encode(bytes(100)).decode())))
    assert next(frames).number == 0
    with pytest.raises(TraceError, match=rf":{logs.FIRST_LINE + 1}: grTexDownloadMipMap.* 100 .* 2048"):
        next(frames)


def test_stepping_gives_each_call_with_its_place_and_what_came_of_it(logs):
    heard = []
    with open_player(logs.write("", WRONG_WIDTH, logs.TRIANGLE, logs.SWAP), on_mismatch=heard.append) as player:
        assert player.advance(until=3) is Reached.INDEX
        logged, stop = player.step()
        assert (logged.index, logged.line, stop.reply.result, len(heard)) == (3, 6, 512, 1)
        assert player.upcoming().call.name == "grDrawTriangle"
        assert player.unfinished_frame().color[20, 20] == 0
        player.step()
        assert player.unfinished_frame().color[20, 20] == GREEN
        player.step()
        assert (player.frame_number, player.index, player.step()) == (1, 6, None)


def test_advancing_one_number_at_a_time_gives_the_same_frames(logs, in_each_format):
    path = in_each_format(WRONG_WIDTH | {"result": 512}, logs.TRIANGLE, logs.SWAP, logs.clear(0xFF), logs.SWAP)
    hashes = []
    with open_player(path) as player:
        while (reached := player.advance(until=player.index + 1)) is not Reached.END:
            if reached is Reached.FRAME:
                hashes.append(player.frame().hashes)
    assert hashes == [frame.hashes for frame in replay(path)]


@pytest.mark.parametrize("extension", [".jsonl", ".gtrace", ".vood"])
def test_a_trace_that_starts_with_a_snapshot_stands_alone(logs, extension):
    path = logs.write(logs.clear(0xFF), logs.TRIANGLE, logs.SWAP)
    with open_player(path) as player, TraceWriter(logs.folder / f"tail{extension}", 2) as writer:
        player.advance(until=4)
        writer.write(player.driver.snapshot())
        while step := player.step():
            writer.write(step[0].records)
    assert [frame.hashes for frame in replay(writer.path)] == [frame.hashes for frame in replay(path)]


@pytest.mark.parametrize("frames", [0, 1, 2])
def test_a_player_opened_at_a_bookmark_goes_on_like_the_one_that_made_it(logs, in_each_format, frames):
    path = in_each_format(logs.TRIANGLE, logs.SWAP, *[("grSstIdle",)] * 17_000, logs.SWAP, logs.SWAP)

    def rest(player):
        return [(frame.number, frame.hashes, player.index) for frame in player.frames()]

    with open_player(path) as first:
        for _ in range(frames):
            first.advance()
        with open_player(path, start=first.bookmark()) as second:
            assert rest(second) == rest(first) != []


def test_a_screen_of_no_pixels_is_an_error(logs):
    with pytest.raises(TraceError, match=r"frame 0: videoDimensions makes the screen \d+x0"):
        list(replay(logs.write(("grSstConfigPipeline", 3, 0x20C // 4, 1 << 31), logs.SWAP)))


def test_a_register_trace_in_cut_xz_keeps_its_frames(logs):
    convert(logs.write(logs.TRIANGLE, logs.SWAP), logs.folder / "a.vood.xz")
    frames = replay(logs.save((logs.folder / "a.vood.xz").read_bytes()[:-8]))
    assert next(frames).color[20, 20] == GREEN
    with pytest.raises(TraceError, match="cut short"):
        next(frames)
