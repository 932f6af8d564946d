import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from card.drawing import RED, noise

import glide


def test_a_closed_card_takes_no_calls_but_keeps_its_picture(card):
    front, back, aux = noise(3, 256, 1024).view(np.uint16)
    for name, words in {"front": front, "back": back, "aux": aux}.items():
        card.write(words, buffer=name)
    hashes = card.frame.hashes
    card.close()
    card.close()
    for use in (card.clear, card.swap, lambda: card.write(back), lambda: card.record("never.gtrace")):
        with pytest.raises(glide.UsageError, match="closed"):
            use()
    assert card.frame.hashes == hashes
    assert np.array_equal([card.front, card.back, card.aux], [front, back, aux])
    assert repr(card).endswith(" 512x256 on voodoo1, closed>")


def test_closing_sends_the_stores_of_a_lock_that_is_still_held(card):
    pixels = card.grLfbLock(1, 0, 0, 0, False).lfbPtr
    pixels[0, 0] = RED
    card.close()
    assert card.front[0, 0] == RED
    assert not pixels.flags.writeable


def test_a_closed_card_keeps_no_texture_alive(card):
    texture = glide.Texture(noise(8, 8, 3))
    card.bind(texture)
    watch = weakref.ref(texture)
    del texture
    card.close()
    assert watch() is None


@pytest.mark.parametrize("arguments", [{"width": 1}, {"record": "a.unknown"}, {"record": "a.gtrace", "title": 5}])
def test_a_constructor_that_fails_leaves_no_thread_and_no_file(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    before = set(threading.enumerate())
    with pytest.raises(glide.UsageError) as held:
        glide.Card(threads=3, **arguments)
    assert held.value.__traceback__
    assert set(threading.enumerate()) <= before
    assert not list(tmp_path.iterdir())


KEEPS_CLOSED_CARDS = """
import gc, resource, glide
gc.disable()
cards = []
for number in range(60):
    with glide.Card(threads=1) as card:
        card.clear(number)
        card.swap()
        cards.append(card)
    if number in (9, 59):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in KiB only on Linux")
def test_closed_cards_take_almost_no_memory():
    early, late = map(int, subprocess.check_output([sys.executable, "-c", KEEPS_CLOSED_CARDS]).split())
    assert (late - early) / 50 < 200  # One buffer alone has 600 KiB.
