"""A render that fails leaves the earlier output as it was, and no card open."""

import errno
import os

import pytest

from glide.scene import Renderer

NAMES = ["out.png", "out.gif", "out.webp", "out.gtrace", "out.jsonl", "out.vood"]


@pytest.fixture
def opened_cards(monkeypatch):
    cards, open_card = [], Renderer.open_card

    def noted(self, **options):
        cards.append(open_card(self, **options))
        return cards[-1]

    monkeypatch.setattr(Renderer, "open_card", noted)
    return cards


def assert_a_failure_changes_nothing(cli, folder, name, cards):
    (folder / name).write_bytes(b"an earlier result")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cli("render", folder / "scene.toml", "-o", folder / name)
    assert result.exit_code != 0
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert [card.chip.closed for card in cards] == [True]
    return result


@pytest.mark.parametrize("name", NAMES)
def test_ctrl_c_in_the_last_frame_keeps_the_earlier_file(cli, folder, name, opened_cards, monkeypatch):
    draw, frames_left = Renderer.draw, iter(range(0 if name.endswith(".png") else 2))

    def interrupted(self, *arguments):
        draw(self, *arguments)
        if next(frames_left, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr(Renderer, "draw", interrupted)
    assert_a_failure_changes_nothing(cli, folder, name, opened_cards)


@pytest.mark.parametrize("name", NAMES)
def test_a_full_disk_keeps_the_earlier_file(cli, folder, name, opened_cards, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in assert_a_failure_changes_nothing(cli, folder, name, opened_cards).stderr
