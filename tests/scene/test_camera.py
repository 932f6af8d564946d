"""The camera: its roll, and its use by a program that has its own geometry."""

import numpy as np
import pytest
from scene.staging import mean_color, models, panel, stage

import glide
from glide import glide2 as gr
from glide.scene import Animation, Camera, Waypoint, render
from glide.scene.geometry.camera_path import frame_camera

SQUARE = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)])
QUAD = [0, 1, 2, 0, 2, 3]


@pytest.fixture
def card():
    with glide.Card(gamma=1, threads=1) as opened:
        yield opened


def ahead(**keys):
    return glide.Camera((0, 0, 0), (0, 0, -1), field_of_view=90, **keys)


def test_a_camera_that_leans_right_sees_the_picture_turn_counter_clockwise():
    frame = render(stage(models=models(panel(400, 220, 40)), camera=ahead(roll=90)))
    assert mean_color(frame, 320, 140).min() > 150
    assert not mean_color(frame, 420, 240).any()


def test_a_path_blends_the_roll_and_the_field():
    path = [Waypoint((0, 0, 0), (0, 0, -1), 10, 40), Waypoint((0, 0, 0), (0, 0, -1))]
    camera = frame_camera(Camera(field_of_view=60, roll=30), Animation(frames=3, path=path), 1)
    assert (camera.roll, camera.field_of_view) == (20, 50)


def test_projection_gives_the_vertices_that_a_program_would_compute(card):
    points = np.array([(0, 0, -320), (100, 0, -320), (0, 100, -640)])
    keys = {"rgb": 255 * np.eye(3), "alpha": (1, 2, 3), "st": [(0, 0), (256, 0), (0, 256)], "st1": 7}
    vertices, triangles = ahead().project(card, points, **keys)
    expected = glide.vertices([(320, 240), (420, 240), (320, 190)], w=-points[:, 2], **keys)
    got = vertices[triangles[0]].view(glide.VERTEX)[:, 0]
    for field in "x", "y", "r", "g", "b", "a", "oow", "sow0", "tow0", "sow1", "tow1":
        assert got[field] == pytest.approx(expected[field])


def test_back_faces_are_dropped_and_a_transform_places_the_mesh(card):
    transform = np.diag([50.0, 50, 50, 1])
    transform[:3, 3] = 100, 0, -320
    assert sorted(set(ahead().project(card, SQUARE, QUAD, transform=transform).vertices[:, 0])) == [370, 470]
    assert len(ahead().project(card, SQUARE, QUAD[::-1], transform=transform).triangles) == 0
    assert len(ahead().project(card, SQUARE, QUAD[::-1], transform=transform[:3], two_sided=True).triangles) == 2


@pytest.mark.parametrize("kind", [glide.Card, glide.Card3])
@pytest.mark.parametrize("mode", ["GR_DEPTHBUFFER_WBUFFER", "GR_DEPTHBUFFER_ZBUFFER"])
def test_a_floor_that_runs_behind_the_eye_is_clipped_and_hidden_by_nearer_things(kind, mode):
    with kind(gamma=1, threads=1) as card:
        card.grDepthBufferMode(int(getattr(gr, mode)))
        card.grDepthMask(True)
        card.shade()
        card.clear()
        card.draw(*ahead().project(card, 20 * SQUARE + (0, -20, -80), QUAD, rgb=(255, 0, 0)))
        card.draw(*ahead().project(card, 1e5 * SQUARE[:, [0, 2, 1]] - (0, 20, 0), QUAD[::-1], rgb=(0, 255, 0)))
        frame = card.swap()
    assert [mean_color(frame, 320, y).round().tolist() for y in (100, 280, 360)] == [
        [0, 0, 0],
        [255, 0, 0],
        [0, 255, 0],
    ]


def test_a_camera_moves_and_turns_with_its_target():
    camera = glide.Camera((0, 0, 0), (0, 0, -10), roll=45)
    camera.move(right=1, up=2, ahead=3)
    assert (camera.position, camera.target) == ((1, 2, -3), (1, 2, -13))
    camera.turn(right=90)
    assert camera.target == pytest.approx((11, 2, -3))
    camera.turn(up=200)
    assert camera.target[1] == pytest.approx(2 + 10 * np.sin(np.radians(89)))


@pytest.mark.parametrize(
    ("camera", "keys", "message"),
    [
        (ahead(), {"positions": SQUARE[:, :2]}, "positions must have x, y and z"),
        (ahead(), {"indices": None}, "positions must come in threes"),
        (ahead(), {"indices": [0, 1, 4]}, "indices must be from 0 to 3"),
        (ahead(), {"rgb": [1, 2]}, r"rgb has shape \(2,\)"),
        (ahead(), {"transform": np.eye(3)}, "3x4 or 4x4"),
        (ahead(), {"transform": np.ones((4, 4))}, "transpose it"),
        (ahead(near=0.1), {}, "1 <= near"),
        (glide.Camera((1, 2, 3)), {}, "position and target must each be x, y and z"),
        (glide.Camera((1, 2, 3), (1, 2, 3)), {}, "two different points"),
    ],
)
def test_a_wrong_argument_is_named(card, camera, keys, message):
    with pytest.raises(glide.UsageError, match=message):
        camera.project(card, **{"positions": SQUARE, "indices": QUAD} | keys)
