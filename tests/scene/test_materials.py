"""What a file's materials say, in both looks: emission, alpha, samplers, back faces, occlusion and lightmaps."""

from dataclasses import replace

import numpy as np
import pytest
from scene.baked import formula
from scene.staging import DARK, draw_with_spy, enlarged, mean_color, models, panel, plain, rgb, stage

from glide import GlideWarning
from glide.scene import (
    Baked,
    Camera,
    Detail,
    Finish,
    Flat,
    Fog,
    Light,
    Lighting,
    Map,
    Mesh,
    Model,
    Overlay,
    Picture,
    Textures,
    render,
)

BLUE = Fog((0, 0, 255), table=[(0, 0)])
HALF_FOG = Fog((0, 0, 255), table=[(0, 128)])
CARDS = ["voodoo1", "voodoo1-2mb", "voodoo3"]
LOOKS = [{}, {"baked": Baked(every_material=True)}]


def solid(*channels):
    return np.full((8, 8, len(channels)), channels, np.uint8)


def map_of(pixels, **keys):
    return Map(Picture.of(pixels), **keys)


def changed(mesh, *, alphas=None, **material):
    """The panel with a second UV set, and with other keys in its material."""
    (surface,) = mesh.surfaces
    uvs = {0: surface.uvs[0], 1: surface.uvs[0]}
    return Mesh([replace(surface, uvs=uvs, alphas=alphas, material=replace(surface.material, **material))])


def middle(*meshes, card=None, **settings):
    return mean_color(render(stage(**{"models": models(*meshes)} | settings), card=card), 320, 240)


def near(*color, within=7):
    return pytest.approx(color, abs=within)


def test_emission_adds_to_the_lit_colour():
    half_lit = Lighting((128, 128, 128), DARK)
    glowing = changed(panel(image=plain((200, 0, 0))), emission=(0, 100, 0))
    assert middle(glowing, lighting=half_lit) == near(100, 100, 0)
    mapped = changed(glowing, emission=(255, 255, 128), emission_map=map_of(solid(0, 0, 200)))
    assert middle(mapped, lighting=half_lit) == near(100, 0, 100)
    assert middle(changed(mapped, emission_map=map_of(solid(0, 0, 0))), lighting=half_lit) == near(100, 0, 0, within=2)


def test_baked_emission_adds_linear_light():
    glowing = changed(panel(image=solid(100, 100, 100)), emission=(90, 0, 0))
    light = formula.lin("base", np.full(3, 100 / 255)) + np.array([(90 / 255) ** 2, 0, 0])
    assert middle(glowing, baked=Baked(every_material=True)) == near(*formula.displayed(light))


def test_fog_dims_emission_and_is_added_once():
    glowing = changed(panel(color=(0, 0, 0)), emission=(200, 0, 0))
    assert middle(glowing, fog=HALF_FOG) == near(100, 0, 128)


@pytest.mark.parametrize(
    ("texel", "factor", "vertex"), [(128, 255, 1), (255, 128, 1), (255, 255, 0.5), (204, 204, 0.784)]
)
def test_the_alphas_of_texel_factor_and_vertex_multiply(texel, factor, vertex):
    pane = changed(panel(image=solid(255, 0, 0, texel)), alpha_mode="blend", alpha=factor, alphas=np.full(4, vertex))
    assert middle(pane, fog=BLUE) == near(128, 0, 127)


@pytest.mark.parametrize("look", LOOKS)
def test_a_clear_vertex_shows_the_background_and_an_opaque_material_ignores_alpha(look):
    red = panel(image=solid(255, 0, 0, 255))
    for mode in "blend", "mask":
        assert middle(changed(red, alpha_mode=mode, alphas=np.zeros(4)), fog=BLUE, **look)[0] < 5
    assert middle(changed(panel(image=solid(255, 0, 0, 0)), alphas=np.zeros(4)), fog=BLUE, **look)[0] > 240


@pytest.mark.parametrize(("cutoff", "is_kept"), [(0, True), (100, True), (101, False), (256, False)])
def test_a_mask_is_cut_at_its_own_value(cutoff, is_kept):
    for leaf in (
        changed(panel(image=solid(255, 0, 0, 100)), alpha_mode="mask", cutoff=cutoff),
        changed(panel(color=(255, 0, 0)), alpha_mode="mask", cutoff=cutoff, alphas=np.full(4, 100.4 / 255)),
    ):
        assert middle(leaf, fog=BLUE) == near(*((255, 0, 0) if is_kept else (0, 0, 255)))


def test_a_baked_mask_says_that_it_keeps_the_family_s_cutoff():
    leaf = changed(panel(image=solid(255, 0, 0, 100)), alpha_mode="mask", cutoff=200)
    with pytest.warns(GlideWarning, match="not drawn: alphaCutoff"):
        assert middle(leaf, **LOOKS[1])[0] > 240


@pytest.mark.parametrize("position", [(0, 0, 0), (260, 0, -130), (-260, 90, -130)])
def test_blended_faces_are_drawn_from_far_to_near_whatever_their_order(position):
    red = panel(depth=320, color=(255, 0, 0), alpha_mode="blend", alpha=128)
    green = panel(depth=324, color=(0, 255, 0), alpha_mode="blend", alpha=128)
    camera = Camera(position, (0, 0, -320), field_of_view=30)
    for order in (red, green), (green, red):
        seen = rgb(render(stage(models=models(*order), camera=camera, fog=BLUE)))[200:280, 280:360]
        assert np.abs(seen.reshape(20, 4, 20, 4, 3).mean(axis=(1, 3)) - (128, 64, 63)).max() < 10


def test_a_blended_flat_is_sorted_among_blended_faces():
    pane = panel(color=(255, 0, 0), alpha_mode="blend", alpha=128)
    for depth, expected in (400, (128, 64, 63)), (200, (64, 128, 63)):
        flat = Flat(plain((0, 255, 0)), (0, 0, -depth), scale=9, alpha=128)
        assert middle(pane, flats=[flat], fog=BLUE) == near(*expected, within=10)


def test_finely_interleaved_materials_take_a_bounded_number_of_draws():
    def stack(first, color):
        panes = [panel(316, 236, 8, 300 + first + n, color=color, alpha_mode="blend", alpha=9) for n in range(1500)]
        return Mesh([pane.surfaces[0] for pane in panes])

    _, spy = draw_with_spy(stage(models=models(stack(0, (255, 0, 0)), stack(0.5, (0, 255, 0)))))
    assert 100 < len(spy.draws()) <= 514


def test_an_additive_material_or_flat_adds_unlit_and_fades_in_fog():
    dark = Lighting(DARK, DARK)
    glow = {"materials": {"glow": Finish(additive=True)}, "lighting": dark}
    assert middle(panel(color=(200, 0, 0), name="glow"), fog=BLUE, **glow) == near(200, 0, 255)
    assert middle(panel(color=(200, 0, 0), name="glow"), fog=HALF_FOG, **glow) == near(100, 0, 255)
    flat = Flat(solid(200, 0, 0), (0, 0, -320), scale=9, additive=True, alpha=128)
    assert middle(flats=[flat], fog=BLUE, lighting=dark) == near(100, 0, 255)
    assert middle(panel(depth=300, color=(0, 0, 0)), flats=[flat]) == near(0, 0, 0)


@pytest.mark.parametrize("look", LOOKS)
def test_a_nearest_sampler_has_hard_edges_unless_the_model_says_otherwise(look):
    stripes = changed(panel(), texture=map_of(np.uint8([[0, 255] * 4] * 8), nearest=True))

    def greys(**keys):
        row = rgb(render(stage(models=[Model(stripes, **keys)], **look)))[240, 200:440, 1]
        return ((row > 30) & (row < 200)).mean()

    assert greys() == 0
    assert greys(point=False) > 0.2


@pytest.mark.parametrize("look", LOOKS)
def test_a_mirrored_texture_runs_backwards_in_every_second_repeat(look):
    ramp = np.tile(np.linspace(0, 150, 64).astype(np.uint8), (8, 1))
    mirrored = changed(panel(), texture=map_of(ramp, mirror=(True, False), transform=(2, 0, 0, 0, 1, 0)))
    row = rgb(render(stage(models=models(mirrored), **look)))[240:244, 192:448, 1].reshape(4, 16, 16).mean(axis=(0, 2))
    assert (np.diff(row[:8]) > 0).all()
    assert row == pytest.approx(row[::-1], abs=4)


@pytest.mark.parametrize(
    ("asked", "setting", "is_smooth"),
    [(None, None, False), (True, None, True), (None, True, True), (True, False, False)],
)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_mipmaps_follow_the_scene_or_else_the_file(asked, setting, is_smooth, is_indexed):
    noise = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
    picture = Picture.of(noise).image().convert("RGB")
    far = changed(panel(304, 224, 32), texture=map_of(picture.quantize() if is_indexed else picture, mipmaps=asked))
    seen = rgb(render(stage(models=models(far), textures=Textures(mipmaps=setting))))[228:252, 308:332, 1]
    assert (seen.std() < 20) == is_smooth


def test_mipmaps_keep_a_cutout_s_holes():
    holes = np.dstack([np.full((256, 256, 3), 255), enlarged(np.indices((8, 8))[1] < 4) * 255]).astype(np.uint8)
    leaf = panel(304, 224, 32, image=holes, alpha_mode="mask")
    frame = render(stage(models=models(leaf), fog=BLUE, textures=Textures(mipmaps=True)))
    assert (mean_color(frame, 308, 240), mean_color(frame, 328, 240)) == (near(255, 255, 255), near(0, 0, 255))


def test_a_back_face_is_lit_by_reversed_normals_only_if_its_file_is_two_sided():
    from_behind = {"camera": Camera((0, 0, -640), (0, 0, 0)), "lighting": Lighting(DARK, (200, 200, 200), (0, 0, 1))}
    assert middle(panel(color=(255, 255, 255), two_sided=True), **from_behind) == near(200, 200, 200)
    assert middle(models=[Model(panel(color=(255, 255, 255)), two_sided=True)], **from_behind) == near(0, 0, 0)


@pytest.mark.parametrize("card", CARDS)
def test_occlusion_darkens_only_the_ambient_share(card):
    lighting = Lighting((100, 100, 100), (200, 200, 200), (0, 0, -1))
    for grey, expected in (255, 200), (0, 100):
        wall = changed(panel(image=plain((200, 200, 200))), occlusion=map_of(solid(grey, grey, grey)))
        assert middle(wall, lighting=lighting, card=card) == near(*[expected] * 3)


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("alpha", [{}, {"alpha_mode": "blend", "alpha": 253}, {"alpha_mode": "mask"}])
def test_a_classic_lightmap_multiplies_the_texture_under_fog(card, alpha):
    texels = solid(200, 240, 100, 255)
    texels[0, 0] = 0
    wall = changed(panel(image=texels), lightmap=map_of(solid(255, 128, 64), uv_set=1), **alpha)
    assert middle(wall, fog=HALF_FOG, card=card, lighting=Lighting(DARK, DARK)) == near(100, 60, 140, within=9)


def test_a_classic_lightmap_takes_one_pass_on_two_tmus_and_no_tone_curve():
    wall = changed(panel(image=plain((200, 200, 200))), lightmap=map_of(solid(128, 128, 128), uv_set=1))
    frame, spy = draw_with_spy(stage(models=models(wall), look="classic"))
    assert (len(spy.draws()), mean_color(frame, 320, 240)) == (1, near(100, 100, 100, within=3))


@pytest.mark.parametrize("look", ["classic", "baked"])
def test_a_dynamic_light_adds_to_a_lightmap(look):
    wall = changed(panel(image=solid(200, 200, 200)), lightmap=map_of(solid(40, 40, 40), uv_set=1))
    lamp = Light((0, 0, 9680), 16 * 10000, (100, 0, 0))
    red, green, _ = middle(wall, look=look, lights=[lamp])
    assert green == pytest.approx(middle(wall, look=look)[1], abs=5)
    linear = formula.lin("base", np.full(3, 200 / 255), np.full(3, np.hypot(40, 100) / 255))
    assert red == pytest.approx(200 * 140 / 255 if look == "classic" else formula.displayed(linear)[0], abs=8)


@pytest.mark.parametrize("look", ["classic", "baked"])
def test_a_lightmap_keeps_the_detail_overlay(look):
    wall = changed(panel(image=solid(150, 150, 150)), lightmap=map_of(solid(200, 200, 200), uv_set=1))
    detail = Detail(Overlay(solid(0, 0, 0, 128)), fade="none")
    with_it, without = (
        middle(models=[Model(wall, category=kind)], detail=detail, look=look) for kind in ("building", "ordinary")
    )
    assert (with_it < 0.7 * without).all()


@pytest.mark.parametrize("card", CARDS[:2])
@pytest.mark.parametrize("finish", [Finish(), Finish(normal_map=solid(128, 128, 255), mask_color=(255, 0, 0))])
def test_fog_covers_a_baked_surface_of_any_number_of_passes(card, finish):
    wall = changed(panel(image=solid(200, 0, 0), name="wall"), lightmap=map_of(solid(255, 255, 255), uv_set=1))
    fog = Fog((0, 90, 160), table=[(0, 255)])
    frame = render(stage(models=models(wall), fog=fog, look="baked", materials={"wall": finish}), card=card)
    assert mean_color(frame, 320, 240) == near(*mean_color(frame, 8, 8), within=9)


def test_what_a_look_does_not_draw_is_named():
    wall = panel(image=solid(9, 9, 9), name="wall", normal_map=map_of(solid(128, 128, 255)))
    with pytest.warns(GlideWarning, match='not drawn: normal maps, which need look = "baked"'):
        middle(wall)
    with pytest.warns(GlideWarning, match=r"no effect: materials\.wall\.mask_color, since the look is classic"):
        middle(panel(name="wall"), look="classic", materials={"wall": Finish(mask_color=(9, 9, 9))})
    with pytest.warns(GlideWarning, match="not drawn: the lightmap of material 'wall', whose faces have no UV set 1"):
        middle(panel(name="wall"), look="classic", materials={"wall": Finish(lightmap=solid(9, 9, 9))})
