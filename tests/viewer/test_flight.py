"""The window of a program that draws its own frames, and flying through a scene in it."""

import runpy
import tomllib
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import glide
from glide.scene import Renderer, load_scene, render
from glide.viewer import window as window_module
from glide.window import Window, pygame

SCENE = """\
camera = { position = [500, 300, -100], target = [500, 300, -900] }
terrain = { heightmap = "hills.png", scale = 1 }
"""


@pytest.fixture
def play(monkeypatch):
    """Scripts a window. Each step is the keys that are held for one frame, of 1/8 s. Returns the pictures shown."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    clock = count()
    monkeypatch.setattr(
        window_module, "time", SimpleNamespace(monotonic=lambda: next(clock) / 16, sleep=lambda _: None)
    )

    def script(*steps):
        pictures, held, show = [], set(), Window.show

        def scripted(window, picture):
            show(window, picture)
            wanted = set((*steps, "escape")[len(pictures)].split())
            for kind, names in (pygame.KEYUP, held - wanted), (pygame.KEYDOWN, wanted - held):
                for name in sorted(names):
                    pygame.event.post(
                        pygame.event.Event(kind, key=getattr(pygame, f"K_{name if len(name) == 1 else name.upper()}"))
                    )
            held.clear()
            held.update(wanted)
            pictures.append(picture)

        monkeypatch.setattr(Window, "show", scripted)
        return pictures

    return script


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(np.random.default_rng(0).integers(100, 102, (9, 9), np.uint8)).save("hills.png")
    Path("land.toml").write_text(SCENE)
    return "land.toml"


def test_a_window_keeps_the_keys_that_are_held_and_those_just_pressed(play):
    play("w", "w space", "")
    seen = []
    with glide.Window() as window:
        while window.is_open:
            window.show(np.zeros((8, 8, 3), np.uint8))
            seen.append((sorted(window.keys), window.pressed, window.axis("s", "w")))
    assert seen[:3] == [(["w"], ["w"], 1), (["space", "w"], ["space"], 1), ([], [], 0)]
    assert len(seen) == 4


def test_the_level_viewer_flies_forward(play):
    pictures = play("w", "w", "")
    path = Path(__file__).parents[2] / "examples/level_viewer.py"
    assert runpy.run_path(str(path))["camera"].position[0] > 180
    assert len(np.unique(pictures[0].reshape(-1, 3), axis=0)) > 100
    assert len(path.read_text().splitlines()) <= 42


def test_a_flight_follows_the_keys_stays_above_the_ground_and_prints_its_camera(cli, play, scene):
    play("w", "w", "x", *["q"] * 6)
    result = cli("view", scene)
    camera = tomllib.loads(result.stdout)["camera"]
    assert camera["position"] == pytest.approx([500, 121.5, -200], abs=0.6)
    assert camera["roll"] == 2.5


def test_r_starts_again(cli, play, scene):
    play("w left", "r")
    assert tomllib.loads(cli("view", scene).stdout)["camera"]["position"] == [500, 300, -100]


def test_a_shot_is_saved_with_the_scene_that_draws_it_again(cli, play, scene):
    play("w right down z", "p", "", "p")
    assert cli("view", scene).exit_code == 0
    assert cli("compare", "land-shot-1.toml", "land-shot-1.png").exit_code == 0
    assert render("land-shot-2.toml").hashes != render(scene).hashes


def test_a_flown_path_is_saved_as_an_animation_of_the_same_length(cli, play, scene):
    play("f", *["w"] * 7, "w f")
    assert cli("view", scene).exit_code == 0
    renderer = Renderer(load_scene("land-path-1.toml"))
    path = renderer.scene.animation.path
    assert (renderer.frame_count, len(path)) == (31, 5)
    assert [point.position[2] for point in path] == [-100, -200, -300, -400, -500]


def test_a_screenshot_is_laid_over_the_view_and_tab_changes_its_share(cli, play, scene):
    Image.new("RGB", (320, 240), "white").save("shot.png")
    pictures = play("tab", "", "tab")
    assert cli("view", scene, "--over", "shot.png").exit_code == 0
    assert [picture[0, 0, 0] for picture in pictures] == [127, 255, 255, 0]
