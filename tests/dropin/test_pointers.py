"""A frame-buffer pointer lasts, and a store through it counts whenever it is made."""

import functools
from random import Random

import numpy as np
import pytest
from driver.program import record, vertex
from dropin import hosts

from glide.api import constants as gr
from glide.driver import Driver, Event
from glide.traces import replay
from hw import Chip
from hw.cards import CARDS

MODE, WRITE = gr.LfbWriteMode, gr.Lock.WRITE_ONLY


@pytest.mark.parametrize("settings", [{}, {"NO_PAGE_WATCH": 1, "GLIDE_CARD": "voodoo3"}], ids=["watched", "compared"])
@pytest.mark.parametrize("scenario", hosts.scenarios("pointers"))
def test_a_lasting_pointer_works_and_its_recording_replays(host, scenario, settings, tmp_path):
    hosts.succeed(host("pointers"), scenario, GLIDE_RECORD=tmp_path / "a.gtrace", **settings)
    list(replay(tmp_path / "a.gtrace"))  # Raises unless every pixel that the host read is read again.


@pytest.mark.parametrize("pattern", ["noise", "gradient", "dots", "checkerboard", "rectangles"])
def test_markers_get_about_one_pixel_in_65536_wrong_whatever_the_pattern(host, pattern):
    stored, lost, spared, invented = map(int, hosts.run(host("rates"), pattern, "0", "8").stdout.split())
    assert stored > 500_000
    allowed = 0 if pattern == "rectangles" else 2.5 / 65536
    assert lost <= allowed * stored
    assert invented <= allowed * spared


class RandomProgram:
    """It stores with and without locks, among other calls, in the modes that are exact. Few colours make repeats."""

    def __init__(self, api, seed):
        self.api, self.random, self.records = api, Random(seed), []
        self.lock, self.pixel_bytes = None, 0
        self.call("grGlideInit")
        self.call("grSstWinOpen", 0, gr.Resolution.RESOLUTION_512x384, 0, 0, seed % 2, 2, 1)
        self.call("grDitherMode", gr.DitherMode.DISABLE)
        if api == 3:
            self.call("grVertexLayout", gr.VertexParameter.XY, 0, 1)
        self.call("grColorCombine", 1, 0, gr.CombineLocal.CONSTANT, gr.CombineOther.CONSTANT, False)
        self.change_lock()
        for _ in range(12):
            for step in self.random.choices([self.store, self.draw, self.change_lock, self.other], [4, 3, 1, 1], k=10):
                step()
            self.call("grBufferSwap", 0)

    def call(self, name, *args):
        self.records.append(record(self.api, name, *args))

    def change_lock(self):
        if self.lock is not None:
            self.call("grLfbUnlock", WRITE, self.lock)
            self.lock = None
            return
        self.lock = self.random.choice([0, 1, 1, 2])
        mode, pipeline = self.random.choice([(MODE.LFBWRITEMODE_565, 0)] * 2 + [(MODE.LFBWRITEMODE_8888, 1)])
        mode, pipeline = (MODE.ZA16, 0) if self.lock == 2 else (mode, pipeline)
        self.call("grLfbLock", WRITE, self.lock, mode, self.random.randrange(2), pipeline, None)
        self.pixel_bytes = 4 if pipeline else 2

    def store(self):
        colors = self.random.choices([b"\0", b"\xff", b"\x55"], k=self.random.randrange(1, 30))
        y = self.random.choice([3, 4, 20, 380])
        self.call("lfbStore", self.random.randrange(20), y, b"".join(byte * self.pixel_bytes for byte in colors))

    def draw(self):
        self.call("grConstantColorValue", self.random.choice([0, 0xFFFFFFFF]))
        if self.random.random() < 0.2:
            self.call("grBufferClear", self.random.choice([0, 0xFFFFFF]), 0, 0)
            return
        top = self.random.choice([0, 10, 370])
        corners = [vertex(x, top + y) for x, y in ((0, 0), (self.random.randrange(60), 0), (0, 25))]
        self.call("grDrawTriangle", *(corner if self.api == 2 else corner[:8] for corner in corners))

    def other(self):
        match self.random.randrange(3):
            case 0:
                self.call("grRenderBuffer", self.random.randrange(2))
            case 1:
                self.call("grLfbReadRegion", 0, 0, 0, 4, 4, 8, None)
            case _:
                self.call("grSstIdle" if self.api == 2 else "grFinish")


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    return functools.cache(functools.partial(hosts.compile_player, tmp_path_factory.mktemp("players")))


@pytest.mark.parametrize(("seed", "card"), list(enumerate([*CARDS, "voodoo3"])))
def test_random_stores_and_draws_give_the_frames_of_a_card(player, tmp_path, seed, card):
    api = 2 + seed // 2 % 2
    records = b"".join(RandomProgram(api, seed).records)
    (tmp_path / "stream").write_bytes(records)
    hosts.succeed(player(api), tmp_path / "stream", GLIDE_RECORD=tmp_path / "a.gtrace", GLIDE_CARD=card)
    with Chip(card=card, threads=1) as chip:
        expected = [chip.frame() for _ in Driver(api, chip).play(records, stop_at=Event.SWAP)]
    for frame, right in zip(replay(tmp_path / "a.gtrace"), expected, strict=True):
        assert np.array_equal(frame.color, right.color)
        assert np.array_equal(frame.aux, right.aux)
