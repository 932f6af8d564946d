"""What concerns a whole baked frame: the dome, the tone curve and the diagnostics."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scene.baked import formula
from scene.baked.boards import RAYS, baked_stage, board, look, solid
from scene.staging import QUAD, Spy, draw_with_spy, mean_color, panel, patches, rgb, stage

import glide
from glide.errors import AssetError, UsageError
from glide.scene import (
    Baked,
    Dome,
    Environment,
    Finish,
    Fog,
    Hud,
    Lighting,
    Material,
    Mesh,
    Model,
    Renderer,
    Scene,
    Sky,
    Surface,
    overlap,
    render,
)
from glide.scene.rendering.baked.tone import TonePass, tone
from hw.model.dither import MATRIX_4X4

GREY, BLACK = solid(132, 132, 132), solid(0, 0, 0)


def blocks(pixels):
    return pixels.reshape(120, 4, 160, 4, 3).mean(axis=(1, 3))


def sky_scene(*meshes, sun=(0, 0, -1), materials=None, **dome):
    return baked_stage(*meshes, sun=sun, baked=Baked(sky=Dome(**dome)), **materials or {})


def ramps(width, height):
    """A panorama whose red runs round the horizon and back, and whose green runs down."""
    v, u = np.meshgrid((np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width, indexing="ij")
    return np.rint(255 * ramp_color(u, v)).astype(np.uint8)


def ramp_color(u, v):
    return np.stack([0.4 + 0.3 * np.sin(2 * np.pi * u), 0.8 * v, np.full_like(u, 0.3)], axis=-1)


def test_the_dome_gives_the_worked_examples():
    p, glow = np.full(3, 132 / 255), np.array([0.25, 0.25, 0.25, 0.5])
    assert formula.sky(p) == pytest.approx(0.093785, abs=5e-7)
    assert formula.sky(p, glow) == pytest.approx(0.136678, abs=5e-7)
    assert formula.displayed(np.array([0.093785, 0.136678])) == pytest.approx([163.58, 191.38], abs=0.005)
    assert formula.gradient_place(np.array([0.5, 0, 0.75**0.5]), (0, 0, 1)) == pytest.approx(0.66667, abs=5e-6)
    assert blocks(rgb(render(sky_scene(panorama=GREY)))) == pytest.approx(163.58, abs=3)
    assert blocks(rgb(render(sky_scene(panorama=GREY, gradient=solid(64, 64, 64, 128))))) == pytest.approx(
        191.38, abs=3
    )


def test_the_dome_follows_the_camera_in_x_and_z_only():
    scene = sky_scene(panorama=ramps(256, 128), radius=1000, height=100)
    scene.camera.far = 50  # The far plane does not clip the dome.

    def seen_from(x, y, z):
        scene.camera.position, scene.camera.target = (x, y, z), (x, y, z - 1)
        return render(scene)

    level = seen_from(0, 100, 0)
    assert (level.aux == 0xFFFF).all()
    assert seen_from(5000, 100, -70000).hashes == level.hashes
    for height in (100, 600):
        v = np.arccos((height - 100) / 1000) / np.pi
        expected = formula.displayed(formula.sky(ramp_color(np.array(0.5), v)))
        assert mean_color(seen_from(0, height, 0), 320, 240) == pytest.approx(expected, abs=5)


@pytest.mark.parametrize("size", [(256, 128), (700, 200), (2048, 1024)])
@pytest.mark.parametrize("heading", [1, -1])
def test_dome_wraps_a_panorama_of_any_size_without_seams(size, heading):
    frame = render(look(sky_scene(panorama=ramps(*size)), (0, 0, 0), (0, 0, -heading)))
    x, y, z = np.moveaxis(RAYS * (heading, 1, heading), -1, 0)
    expected = formula.displayed(formula.sky(ramp_color(np.arctan2(x, -z) / (2 * np.pi) + 0.5, np.arccos(y) / np.pi)))
    assert np.abs(blocks(rgb(frame) - expected)).max() <= 9
    assert np.abs(rgb(frame) - expected).max() <= 25


@pytest.mark.parametrize(("sun", "scale"), [((0.3, 0.2, -1), 0.75), ((1, 0.4, -0.5), 0.95), ((0, 1, 0), 2)])
def test_dome_has_a_radial_sun(sun, scale):
    gradient = np.zeros((16, 512, 4), np.uint8)  # Only its top row counts.
    gradient[0] = np.linspace((250, 200, 90, 160), (0, 0, 0, 255), 512).round()
    frame = render(sky_scene(sun=sun, panorama=GREY // 2, gradient=gradient, scale=scale, multiplier=0.2))
    places = formula.gradient_place(RAYS, sun, scale)
    glow = np.stack([np.interp(places, (np.arange(512) + 0.5) / 512, c / 255) for c in gradient[0].T], axis=-1)
    errors = blocks(rgb(frame) - formula.displayed(formula.sky(66 / 255, glow, 0.2)))
    assert np.abs(errors).max() <= 6  # The limit is wider because the glow varies within a block.


def test_dome_and_sun_are_hidden_by_the_farthest_surface():
    materials = {"board": Finish(family="emissive", color=(0, 0, 0))}
    scene = sky_scene(board(depth=64000), panorama=GREY, gradient=solid(255, 255, 255, 255), materials=materials)
    scene.camera.far = 65000
    frame = render(scene)
    assert frame.color[112:364, 192:444].max() == 0
    assert rgb(frame)[:100].min() > 240


def test_dome_takes_a_mesh():
    frame = render(sky_scene(panorama=GREY, mesh=panel()))
    assert mean_color(frame, 320, 240) == pytest.approx(163.58, abs=3)
    assert frame.color[:100].max() == 0
    with pytest.raises(AssetError, match="needs texture coordinates"):
        render(sky_scene(panorama=GREY, mesh=Mesh([replace(panel().surfaces[0], uvs={})])))


def test_dome_is_inherited():
    red, green = Dome(solid(200, 0, 0)), Dome(solid(0, 200, 0))
    environments = {
        "town": Environment(sky=green),
        "square": Environment("town"),
        "alley": Environment("square"),
        "field": Environment(),
        "loop": Environment("loop"),
        "orphan": Environment("nobody"),
    }

    def brightest(name):
        scene = baked_stage(baked=Baked(sky=red, environment=name, environments=environments))
        return mean_color(render(scene), 320, 240).argmax()

    assert [brightest(name) for name in (None, "field", "town", "alley")] == [0, 0, 1, 1]
    with pytest.raises(AssetError, match=r"environments\.loop\.parent: 'loop' would be its own ancestor"):
        brightest("loop")
    with pytest.raises(AssetError, match=r"environments\.orphan\.parent: there is no environment 'nobody'"):
        brightest("orphan")


@pytest.mark.parametrize("curve", [tone, formula.tone])
def test_the_tone_curve_gives_the_worked_examples(curve):
    shown = 255 * curve(np.array([0.01, 0.1, 0.25, 0.5, 1, 2]))
    assert shown == pytest.approx([35.86, 110.82, 168.16, 220.18, 254.24, 255], abs=0.005)
    assert curve(1.02393) < 1 == curve(1.02395)
    assert 255 * formula.reduced(2) == pytest.approx(254.24, abs=0.005)


def test_tone_pass_equals_its_plain_statement():
    layers = np.random.default_rng(0).integers(1 << 16, size=(3, 64, 96), dtype=np.uint16)
    layers[1:, :32] &= 0x18E3  # Dark enough to stay on the curve.
    threshold = 15 - np.tile(MATRIX_4X4, (16, 24))
    expected = 0
    for shift, top in ((11, 31), (5, 63), (0, 31)):
        s1, s2, s3 = (layers >> shift & top) / top
        c = np.rint(255 * formula.tone(1.7 * (s1**2 + 2.1 * s2**2 + 1.5 * s3**2))).astype(int)
        scaled = 2 * c - (c >> 4) + (c >> 7) if top == 31 else 4 * c - (c >> 4) + (c >> 6)
        expected |= scaled + threshold >> 4 << shift
    assert (TonePass(1.7).picture(*layers) == expected).all()


def test_the_hud_is_not_tone_mapped():
    """The HUD comes after the curve, with the bytes that it has in a classic scene."""
    hud = [Hud(patches(3)[0], (10, 20))]
    classic = render(stage(hud=hud))
    for exposure in (0.5, 2.5, 9):
        frame = render(stage(hud=hud, baked=Baked(exposure=exposure, sky=Dome(GREY))))
        assert (frame.color[20:276, 10:266] == classic.color[20:276, 10:266]).all()
        assert mean_color(frame, 400, 240) == pytest.approx(formula.displayed(0.093785, exposure=exposure), abs=5)


@pytest.mark.parametrize("exposure", [0.5, 2.5])
def test_tone_covers_classic_meshes_and_the_backdrop(exposure):
    scene = baked_stage(
        panel(color=(200, 100, 50), name="actor"),
        board(left=0, depth=400),
        baked=Baked(exposure=exposure),
        lighting=Lighting((128, 128, 128), (0, 0, 0)),
        board=Finish(family="base"),
    )
    scene.fog = Fog((30, 60, 90))
    frame = render(scene)
    assert mean_color(frame, 320, 240) == pytest.approx(255 * formula.tone((np.array([100, 50, 25]) / 255) ** 2), abs=5)
    assert mean_color(frame, 600, 20) == pytest.approx(255 * formula.tone((np.array([30, 60, 90]) / 255) ** 2), abs=5)


def test_specular_layers_are_skipped_when_nothing_in_view_needs_them():
    scene = baked_stage(board(), board=Finish(mask_color=(255, 0, 255), cube=[GREY] * 6))

    def reads():
        return [name for name, _ in draw_with_spy(scene)[1].calls].count("grLfbReadRegion")

    assert reads() == 3
    look(scene, (0, 0, 0), (0, 0, 1))
    assert reads() == 1


def test_a_scene_with_no_baked_material_stays_classic():
    plain = stage(models=[Model(board(image=GREY))])
    named = stage(models=plain.models, materials={"board": Finish(family="classic")})
    calls = [[name for name, _ in draw_with_spy(scene)[1].calls] for scene in (plain, named)]
    assert calls[0] == calls[1]
    assert not {"grLfbReadRegion", "write"} & set(calls[0])
    assert calls[0].count("grDitherMode") == 1


def test_a_baked_scene_refuses_a_sky_plane():
    with pytest.raises(AssetError, match="sky: only a classic scene has this"):
        Renderer(stage(sky=Sky(GREY), baked=Baked()))


def test_a_trace_holds_the_layers_that_were_read_back(tmp_path):
    renderer = Renderer(baked_stage(board(), board=Finish(texture=GREY, mask_color=(99, 0, 99), cube=[GREY] * 6)))
    with renderer.open_card(record=tmp_path / "baked.jsonl") as card:
        renderer.draw(Spy(card))
        frame = card.swap()
    assert [replayed.hashes for replayed in glide.replay(tmp_path / "baked.jsonl")] == [frame.hashes]

    # With a draw missing, the picture would be the same, since the tone pass uploads it. Each layer must notice.
    lines = (tmp_path / "baked.jsonl").read_text().splitlines()
    reads = [n for n, line in enumerate(lines) if "grLfbReadRegion" in line]
    assert len(reads) == 3
    for read in reads:
        assert "grDrawTriangle" in lines[read - 1]
        (tmp_path / "cut.jsonl").write_text("\n".join(lines[: read - 1] + lines[read:]))
        with pytest.raises(glide.MismatchError, match="grLfbReadRegion"):
            list(glide.replay(tmp_path / "cut.jsonl"))


def test_foliage_colours_fill_holes_and_stay_hidden_behind_walls():
    holes = solid(90, 140, 60, 0)
    materials = {
        "tree": Finish(family="tree", texture=holes, lightmap=BLACK),
        "swaying": Finish(family="animated_tree", texture=holes),
        "hedge": Finish(family="alpha_tested", texture=holes, tree_wall=True, mask_color=(255, 0, 0)),
        "wall": Finish(family="base", texture=GREY),
    }
    meshes = [board(name, 160 * n, 100, side=128) for n, name in enumerate(["tree", "swaying", "hedge"])]
    scene = baked_stage(board("wall", 0, 164, depth=300), *meshes, baked=Baked(), **materials)
    renderer = Renderer(scene)
    plain, _ = draw_with_spy(renderer)
    scene.baked.debug_foliage = True
    marked, _ = draw_with_spy(renderer)

    expected = plain.color.copy()
    expected[100:228, :128] = expected[100:228, 160:288] = 0xF81F
    expected[100:228, 320:448] = 0x07FF
    expected[164:420, :256] = plain.color[164:420, :256]
    assert (marked.color == expected).all()
    assert ((marked.aux != plain.aux) == (marked.color != plain.color)).all()


CORNERS = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)


def compared(corners=CORNERS, triangles=QUAD, box=None, **placement):
    full = Mesh([Surface(CORNERS, QUAD, material=Material("full"))])
    proxy = Mesh([Surface(corners, triangles, material=Material("proxy_1"))])
    return overlap(Scene(models=[Model(full), Model(proxy, **placement)]), ["full"], ["proxy_*"], box)


def test_overlap_ignores_winding_and_rounds_to_millimetres():
    assert compared() == (2, 2, 2, 0, 0)
    assert compared(triangles=[(2, 1, 0), (0, 3, 2), (0, 2, 3)]) == (2, 2, 2, 0, 0)
    assert compared(triangles=[(0, 1, 3), (1, 2, 3)]) == (2, 2, 0, 2, 2)
    assert [compared(CORNERS * (x, 1, 1)).shared for x in (1.0004, 0.9996, 1.0006)] == [2, 2, 0]
    assert compared(CORNERS - 0.0004).shared == 2


def test_overlap_is_in_the_world_and_rounds_ties_to_even():
    assert compared(CORNERS - (5, 0, 0), position=(100, 0, 0)).shared == 2
    assert compared(rotation=(0, 0, 180), position=(20, 20, 0)).shared == 2
    tied = [
        Mesh([Surface(np.add(CORNERS, (0, 0, z)), QUAD, material=Material(name))])
        for name, z in [("a", 0.062), ("b", 0.0625), ("c", 0.063)]
    ]
    scene = Scene(models=[Model(mesh) for mesh in tied])
    assert [overlap(scene, "b", other).shared for other in "ac"] == [2, 0]


def test_overlap_keeps_to_its_box():
    assert compared(box=[(20, -1, -1), (10, 10, 1)]) == (1, 1, 1, 0, 0)
    assert compared(box=[(50, 50, 50), (60, 60, 60)]) == (0, 0, 0, 0, 0)
    with pytest.raises(UsageError, match="two opposite corners"):
        compared(box=(1, 2, 3))


def test_overlap_on_the_command_line(cli, tmp_path):
    model = tmp_path / "trees.obj"
    model.write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl full\nf 1 2 3\nf 1 3 4\nusemtl far\nf 3 2 1\n")
    result = cli("overlap", model, "--first", "full", "--second", "far", "--json")
    assert json.loads(result.stdout) == {"first": 2, "second": 1, "shared": 1, "only_first": 1, "only_second": 0}
    assert "shared: 0" in cli("overlap", model, "--first", "f*", "--second", "far", "--box", 0, 0.5, -1, 1, 1, 1).stdout
    result = cli("overlap", model, "--first", "full", "--second", "oak")
    assert result.exit_code == 2
    assert "no model has a material like 'oak'" in result.stderr
