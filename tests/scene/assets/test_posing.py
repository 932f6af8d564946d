"""Clips move nodes, skins and morph targets as glTF's specification says."""

import numpy as np
import pytest
from scene.assets.gltf_files import TRIANGLE

from glide import AssetError, GlideWarning
from glide.scene import budget

UP = [(0, 0, 1)] * 3


def about(axis, degrees):
    return [*np.eye(3)[axis] * np.sin(np.radians(degrees / 2)), np.cos(np.radians(degrees / 2))]


def near(rows):
    return pytest.approx(np.array(rows, float), abs=1e-4)


def posed(file, seconds, **options):
    mesh = file.prepared()
    return mesh.posed(mesh.clip(0), seconds, **options).surfaces[0]


@pytest.mark.parametrize(
    ("interpolation", "seconds", "x"),
    [("LINEAR", 0, 2), ("LINEAR", 1.5, 3), ("LINEAR", 3.5, 3), ("LINEAR", 9, 0), ("STEP", 2.9, 2), ("STEP", 3, 6)],
)
def test_a_channel_is_interpolated_and_holds_at_its_ends(file, interpolation, seconds, x):
    file.clip(file.node(mesh=file.mesh()), "translation", [1, 3, 4], np.outer([2, 6, 0], (1, 0, 0)), interpolation)
    assert posed(file, seconds, loop=False).positions == near(np.add(TRIANGLE, (x, 0, 0)))


@pytest.mark.parametrize("seconds", [0.5, 2.5, -1.5])
def test_a_clip_loops(file, seconds):
    file.clip(file.node(mesh=file.mesh()), "translation", [0, 2], [(0, 0, 0), (4, 0, 0)])
    assert posed(file, seconds).positions[0, 0] == 1


def test_a_cubic_spline_follows_its_slopes(file):
    rows = np.outer([99, 0, 0, 12, 8, 99], (1, 0, 0))  # These are the values and the slopes of t cubed.
    file.clip(file.node(mesh=file.mesh()), "translation", [0, 2], rows, "CUBICSPLINE")
    assert posed(file, 1.5).positions[0, 0] == 1.5**3


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_turns_evenly_the_shorter_way_with_its_children_and_normals(file, sign):
    file.node(children=[file.node(mesh=file.mesh(NORMAL=[(2, 0, 0)] * 3), translation=[1, 0, 0])])
    file.clip(1, "rotation", [0, 1], [about(2, 0), np.multiply(about(2, 120), sign)])
    surface = posed(file, 0.25)
    assert surface.positions[1] == near((3**0.5, 1, 0))
    assert surface.normals[0] == near((3**0.5, 1, 0))


def test_faces_without_normals_take_those_of_their_posed_faces(file):
    file.clip(
        file.node(mesh=file.mesh(targets=[{"POSITION": [(0, 0, 0), (0, 0, 0), (0, 0, 2)]}])), "weights", [0, 1], [0, 1]
    )
    assert posed(file, 0.5).normals == near([(0, -(0.5**0.5), 0.5**0.5)] * 3)


def test_flat_shading_holds_while_a_model_moves(file):
    file.clip(file.node(mesh=file.mesh(NORMAL=[(0, 1, 0)] * 3)), "rotation", [0], [about(1, 90)])
    mesh = file.load().prepared(np.zeros(3), 1, flat=True)
    assert mesh.posed(mesh.clip(0), 0).surfaces[0].normals == near([(1, 0, 0)] * 3)


def test_a_skin_blends_two_sets_of_joints_and_ignores_its_own_node(file):
    first, second = np.zeros((3, 4), np.uint8), np.ones((3, 4), np.uint16)
    weights = {"WEIGHTS_0": np.outer([2, 1, 0], (1, 0, 0, 0)), "WEIGHTS_1": np.outer([0, 1, 2], (0, 0, 0, 1))}
    file.node(mesh=file.mesh(JOINTS_0=first, JOINTS_1=second, **weights), skin=0, translation=[9, 9, 9])
    file.node(children=[file.node(translation=[0, 0, 1])])
    unbind = np.eye(4)
    unbind[3, 2] = -1
    file.add("skins", {"joints": [2, 1], "inverseBindMatrices": file.array([np.eye(4), unbind])})
    file.add("scenes", {"nodes": [0]})
    file.clip(1, "translation", [0], [(0, 0, 5)])
    assert file.load().surfaces[0].positions == near(TRIANGLE)
    assert posed(file, 0).positions[:, 2].tolist() == [0, 2, 4]


def test_morph_targets_add_up_before_the_node_moves_them(file):
    targets = [{"POSITION": UP}, {"POSITION": [(1, 0, 0)] * 3, "NORMAL": [(2, 0, 0)] * 3}]
    file.node(mesh=file.mesh(targets=targets, NORMAL=UP), scale=[2, 2, 2], weights=[3, 0])
    assert file.load().surfaces[0].positions[0].tolist() == [0, 0, 6]
    file.clip(0, "weights", [0, 1], [0, 0, 2, 1])
    assert file.load().surfaces[0].positions[0].tolist() == [0, 0, 6]
    assert posed(file, 0.5).positions[0].tolist() == [1, 0, 2]
    assert posed(file, 0.5).normals[0] == near((0.5**0.5, 0, 0.5**0.5))


def test_a_node_that_grows_from_nothing_keeps_its_faces(file):
    file.clip(file.node(mesh=file.mesh(NORMAL=UP), scale=[0, 0, 0]), "scale", [0, 1], [(0, 0, 0), (2, 2, 2)])
    assert posed(file, 0.5).positions == near(TRIANGLE)
    assert np.isfinite(posed(file, 0).normals).all()


def test_instances_and_lights_move_with_their_node_in_units_and_other_surfaces_are_not_copied(file):
    file.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    instances = {"attributes": {"TRANSLATION": file.array([(0, 0, 0), (0, 0, 1)])}}
    file.node(mesh=file.mesh(), extensions={"EXT_mesh_gpu_instancing": instances, "KHR_lights_punctual": {"light": 0}})
    file.node(mesh=0)
    file.clip(0, "translation", [0, 1], [(0, 0, 0), (4, 0, 0)])
    mesh = file.load().prepared(np.array([1, 0, 0]), 10, flat=False)
    later = mesh.posed(mesh.clip(0), 0.5)
    assert later.surfaces[0].positions[[0, 3]].tolist() == [[10, 0, 0], [10, 0, 10]]
    assert later.lights[0].position == (10, 0, 0)
    assert later.surfaces[1] is mesh.surfaces[1]
    assert np.array(mesh.clip_bounds(mesh.clip(0))) == near([(-10, 0, 0), (40, 10, 10)])


def test_a_clip_is_chosen_by_name_or_number_and_leaves_the_rest_at_rest(file):
    file.node(mesh=file.mesh(), translation=[0, 7, 0])
    file.clip(0, "translation", [0, 2], [(1, 0, 0)] * 2, name="Walk")
    file.clip(0, "scale", [0, 3], [(2, 2, 2)] * 2, name="Grow")
    mesh = file.load()
    assert (mesh.clip("Grow"), mesh.clip(1).duration) == (mesh.clips[1], 3)
    assert mesh.posed(mesh.clip("Grow"), 1).checked().surfaces[0].positions[1].tolist() == [2, 7, 0]
    assert mesh.posed(mesh.clip("all"), 2.5).surfaces[0].positions[1].tolist() == [3, 0, 0]
    with pytest.raises(AssetError, match=r"no clip 'Run'\. It has 0 'Walk', 1 'Grow'"):
        mesh.clip("Run")


def test_a_pointer_moves_a_node_and_other_pointers_are_named(file):
    file.node(mesh=file.mesh())
    for number, pointer in enumerate(["/nodes/0/translation", "/materials/0/emissiveFactor"]):
        file.clip(None, "pointer", [0], [(3, 0, 0)])
        target = file.document["animations"][number]["channels"][0]["target"]
        target["extensions"] = {"KHR_animation_pointer": {"pointer": pointer}}
    with pytest.warns(GlideWarning, match="not drawn: the animation of /materials/emissiveFactor"):
        assert posed(file, 0).positions[0, 0] == 3


@pytest.mark.parametrize(
    ("times", "values", "message"),
    [
        ([1, 0], UP[:2], "times .* in order"),
        ([0, 1], UP, "has 9 numbers, but its keys need 6"),
        ([0], [(np.nan, 0, 0)], "not numbers"),
        ([0], [(0, 0)], "must hold VEC3"),
    ],
)
def test_bad_keys_are_refused(file, times, values, message):
    file.clip(file.node(mesh=file.mesh()), "translation", times, values)
    with pytest.raises(AssetError, match=rf"model\.gltf: accessors\[\d\] .*{message}"):
        file.load()


def test_a_joint_outside_the_skin_is_refused(file):
    file.node(mesh=file.mesh(JOINTS_0=np.ones((3, 4), np.uint8), WEIGHTS_0=np.ones((3, 4))), skin=0)
    file.add("skins", {"joints": [0]})
    with pytest.raises(AssetError, match=r"names a joint that does not exist: skins\[0\] has 1"):
        file.load()


def test_posing_counts_as_work(file):
    file.clip(file.node(mesh=file.mesh(POSITION=TRIANGLE * 10_000)), "translation", [0], UP[:1])
    mesh = file.prepared()
    with budget.limited("a frame", 100_000), pytest.raises(AssetError, match="too many vertices move"):
        mesh.posed(mesh.clip(0), 0)
