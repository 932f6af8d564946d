import numpy as np
import pytest

import glide
from glide import glide2 as gr

TRIANGLE = np.array([(0, 0), (40, 0), (0, 40)])


@pytest.mark.parametrize("name", ["voodoo1", "voodoo3"])
def test_a_batch_draws_what_single_calls_do_even_when_textures_are_evicted(name):
    random = np.random.default_rng(0)
    textures = [
        glide.Texture.from_texels([random.integers(0, 256, (256, 256))], "P_8", random.integers(0, 256, (256, 3)))
        for _ in range(80)
    ]
    order = random.integers(0, len(textures), 190)

    def draw(call, target):
        for n, number in enumerate(order):
            call("grDitherMode", n % 3)
            target.bind(textures[number], 0)
            target.draw(glide.vertices(TRIANGLE + 40 * np.array(divmod(n, 12)), st=6 * TRIANGLE))

    with glide.Card(card=name) as card:
        card.shade(textures[0])
        draw(lambda call, *args: getattr(card, call)(*args), card)
        expected = card.back
        card.clear()
        with card.batch() as batch:
            draw(batch.call, batch)
        assert (card.back == expected).all()


@pytest.mark.parametrize("call", [("grTriStats",), ("grNothing",), ("grCullMode",), ("grCullMode", gr.GR_CMP_LESS)])
def test_a_batch_refuses_what_is_not_a_right_change_of_state(call):
    with glide.Card() as card, card.batch() as batch, pytest.raises(glide.UsageError):
        batch.call(*call)
