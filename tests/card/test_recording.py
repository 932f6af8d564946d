import contextlib
import gc
import os
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from card.drawing import CORNERS, fill, noise, replayed

import glide
from glide import glide2 as gr
from glide import glide3 as gr3
from glide.traces import TraceWriter, open_trace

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


def run_program(folder, *parts):
    """Run Python that has `show(card, color)`, and give the hashes of the frames that it showed."""
    start = """
        import os, sys, threading, glide
        def show(card, color):
            card.clear(color)
            print(card.swap().hashes["color"], flush=True)
    """
    source = "\n".join(map(textwrap.dedent, [start, *parts]))
    done = subprocess.run([sys.executable, "-c", source], cwd=folder, capture_output=True, text=True, timeout=60)
    assert not done.stderr
    return done.stdout.split()


def colors(path):
    return [hashes["color"] for hashes in replayed(path)]


@pytest.mark.parametrize("ending", [SystemExit, KeyboardInterrupt])
@pytest.mark.parametrize("extension", [".gtrace", ".jsonl.xz", ".vood"])
def test_an_exit_or_ctrl_c_leaves_a_whole_recording(tmp_path, ending, extension):
    outer, inner = tmp_path / f"card{extension}", tmp_path / f"block{extension}"
    with contextlib.suppress(ending), glide.Card(512, 256, record=outer) as card, card.record(inner):
        frames = [draw_frame(card, 1)]
        raise ending
    assert replayed(outer) == replayed(inner) == frames


def test_the_end_of_the_interpreter_leaves_a_whole_recording(tmp_path):
    program = """
        card = glide.Card(record="left.gtrace")
        show(card, 0xFF)
        def draw_for_ever():
            while True:
                card.clear(0xFF00)
        threading.Thread(target=draw_for_ever, daemon=True).start()
    """
    assert run_program(tmp_path, program) == colors(tmp_path / "left.gtrace")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("extension", [".gtrace", ".jsonl"])
def test_forked_children_can_draw_and_record_but_leave_their_parents_recording_alone(tmp_path, extension, live):
    program = f"""
        import gc, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        with glide.Card() as card, card.record("parent{extension}", live={live}):
            show(card, 0xFF)
            card.clear(0xFF0000)
            for ending in (sys.exit, card.close, gc.collect):
                if not os.fork():
                    if ending == card.close:
                        card.record("child.gtrace")
                        show(card, 0xFFFFFF)
                    ending()
                    os._exit(0)
                assert os.wait()[1] == 0
            print(card.swap().hashes["color"])
    """
    first, childs, second = run_program(tmp_path, program)
    assert colors(tmp_path / f"parent{extension}") == [first, second]
    assert colors(tmp_path / "child.gtrace") == [childs]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer signal")
def test_a_signal_handler_may_close_the_card_in_the_middle_of_a_call(tmp_path):
    program = """
        import signal
        card = glide.Card(512, 256, threads=1, record="handler.gtrace")
        def leave(*_):
            card.close()
            print(card.frame.hashes["color"])
            sys.exit()
        signal.signal(signal.SIGALRM, leave)
        card.swap()
        signal.setitimer(signal.ITIMER_REAL, 0.005)
        for color in range(1 << 24):
            card.clear(8 * color)
            card.grBufferSwap(1)
    """
    assert run_program(tmp_path, program) == colors(tmp_path / "handler.gtrace")[-1:]


@pytest.fixture
def ctrl_c():
    """A background job ignores Ctrl-C, and a finalizer that the collector ran would swallow it."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()
    yield
    gc.enable()
    signal.signal(signal.SIGINT, earlier)


def interrupt_at(step):
    """A profiler that sends Ctrl-C at the nth call or return of any function."""
    steps = iter(range(step, -1, -1))

    def profiler(*_):
        if next(steps) == 0:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    return profiler


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("call", ["grDrawTriangle", "grBufferSwap", "refused"])
def test_wherever_ctrl_c_lands_the_recording_has_just_what_took_effect(card2, tmp_path, call):
    triangle = [gr.GrVertex(x=x, y=y) for x, y in [(0, 0), (9, 0), (0, 9)]]
    name, arguments = {
        "grDrawTriangle": (call, triangle),
        "grBufferSwap": (call, [1]),
        "refused": ("grDepthBufferMode", [9]),
    }[call]
    effects = 0
    with card2.record(tmp_path / "interrupted.gtrace"):
        for step in range(0, 10_000, 7 if name == "grBufferSwap" else 1):
            before = card2.grTriStats(), card2.chip.state.tobytes()
            try:
                sys.setprofile(interrupt_at(step))
                with contextlib.suppress(glide.UsageError):
                    getattr(card2, name)(*arguments)
                sys.setprofile(None)
                break
            except KeyboardInterrupt:
                pass
            finally:
                effects += before != (card2.grTriStats(), card2.chip.state.tobytes())
    assert step > 20
    assert names(tmp_path / "interrupted.gtrace").count(name) == effects
    assert (effects == 0) == (call == "refused")


def test_a_recording_that_cannot_be_written_says_so_and_spares_the_others(card, tmp_path, monkeypatch):
    def write(writer, records, write=TraceWriter.write):
        if writer.path.stem == "full":
            raise glide.OutputError("No space left on device")
        write(writer, records)

    with card.record(tmp_path / "good.gtrace"), card.record(tmp_path / "full.gtrace"):
        monkeypatch.setattr(TraceWriter, "write", write)
        with pytest.raises(glide.OutputError, match="No space"):
            card.swap()
        frames = [card.frame.hashes, draw_frame(card, 1)]
    assert replayed(tmp_path / "good.gtrace") == frames
    with pytest.raises(glide.TraceError):
        replayed(tmp_path / "full.gtrace")


def draw_with_unread_bytes(card, path, filler):
    """Draw from arrays in which every byte that Glide does not read is `filler`."""

    def filled(shape, dtype):
        return np.full((*shape, np.dtype(dtype).itemsize), filler, np.uint8).view(dtype)[..., 0]

    padded = {"names": ["x", "y", "rgb"], "formats": ["f4", "f4", "3f4"], "offsets": [0, 4, 12], "itemsize": 64}
    vertices = filled((8,), padded if card.api == 3 else glide.VERTEX)
    used = vertices[:6:2]
    used["x"], used["y"] = (0, 50, 0), (0, 0, 50)
    for name in ["rgb"] if card.api == 3 else "rgb":
        used[name] = 200
    pixels = filled((4, 16), np.uint16)
    pixels[:, :5] = 0x1234
    with card.record(path):
        card.draw(used)
        card.draw(vertices, [0, 2, 4])
        card.grDrawTriangle(*used)
        if card.api == 3:
            card.grDrawVertexArrayContiguous(gr3.GR_TRIANGLES, 3, vertices, 2 * vertices.itemsize)
        else:
            card.grDrawPolygon(3, [0, 2, 4], vertices)
        card.write(pixels[:, :5], 60, 0)
        card.grLfbWriteRegion(1, 70, 0, 0, 5, 4, *[False] * (card.api == 3), 32, pixels)
        card.grTexDownloadMipMap(
            0, 0, 3, (gr3 if card.api == 3 else gr).GrTexInfo(*[8 * (card.api == 2)] * 2, data=pixels)
        )
        return card.swap().hashes


@pytest.mark.parametrize("kind", [glide.Card, glide.Card3])
def test_padding_unused_fields_and_skipped_rows_stay_out_of_a_recording(tmp_path, kind):
    for filler in (0x11, 0x42):
        with kind(512, 256) as card:
            drawn = draw_with_unread_bytes(card, tmp_path / f"{filler}.jsonl", filler)
        assert replayed(tmp_path / f"{filler}.jsonl") == [drawn]
    first, second = (path.read_text() for path in tmp_path.iterdir())
    assert first == second
