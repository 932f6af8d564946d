"""Screenshots, raw buffers and folders of them."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from compare.logs import BLUE, GREEN, GREY, RED, SWAP, box, call, clear, frames, ramps, screen, start, write_log
from PIL import Image

import glide
from glide.compare import Region, compare
from hw.frame import widen

BITS = np.array([5, 6, 5])
WIDENINGS = {
    "by repeating the top bits": lambda v: v << 8 - BITS | v >> 2 * BITS - 8,
    "with zeros": lambda v: v << 8 - BITS,
    "by scaling and rounding": lambda v: (v * [527, 259, 527] + [23, 33, 23]) >> 6,
    "by scaling and rounding down": lambda v: v * 255 // (2**BITS - 1),
    "with ones": lambda v: v << 8 - BITS | [7, 3, 7],
    "with half a step": lambda v: v << 8 - BITS | [4, 2, 4],
    "in a way of its own": lambda v: v << 8 - BITS | v & [7, 3, 7],
}


def widened(color, way="with zeros"):
    fields = np.stack([color >> 11, color >> 5 & 63, color & 31], axis=-1).astype(int)
    return WIDENINGS[way](fields).astype(np.uint8)


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return write_log(tmp_path_factory.mktemp("ramps") / "ramps.jsonl", [ramps(), box(9, 9, 90, 40, GREY), SWAP])


@pytest.fixture(scope="module")
def frame(trace):
    return next(glide.replay(trace))


@pytest.mark.parametrize("way", WIDENINGS)
def test_any_widening_is_equal_and_is_named(frame, way):
    picture = widened(frame.color, way)
    for comparison in compare(frame, picture), compare(picture, frame):
        assert comparison.equal
        assert f"matches the colour buffer, widened {way}." in str(comparison)


def test_the_displayed_picture_is_equal_and_is_named(frame):
    assert "matches the displayed picture" in str(compare(frame, frame.image()))
    assert not compare(frame, frame.image(), buffers=["color"])


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "RGB"), ("a.png", "RGBA"), ("a.png", "P"), ("A é.BMP", "RGB"), ("no-suffix", "RGB")]
)
def test_an_image_file_of_any_form_is_read(log, cli, name, mode):
    trace = log("a", [clear(BLUE), box(5, 5, 20, 20, GREY), SWAP])
    image = Image.fromarray(widened(next(glide.replay(trace)).color))
    if mode == "RGBA":
        image.putalpha(0)
    (image.quantize() if mode == "P" else image).save(name, "BMP" if "BMP" in name else "PNG")
    assert cli("compare", trace, name).exit_code == 0


@pytest.mark.parametrize("way", ["display", "with zeros", "by scaling and rounding"])
@pytest.mark.parametrize(("change", "steps"), [(1, 1), (16, 2)])
def test_one_changed_byte_is_found(frame, way, change, steps):
    picture = frame.display.copy() if way == "display" else widened(frame.color, way)
    picture[20, 30, 2] -= change
    (difference,) = compare(frame, picture).frames[0].buffers.values()
    assert (difference.pixels, difference.bounds, difference.largest) == (1, Region(30, 20, 1, 1), steps)
    assert difference.first.a.word == 0x8410
    assert difference.first.b.rgb == tuple(picture[20, 30])


def test_two_pictures_are_equal_if_they_widen_the_same_words(frame):
    zeros, scaled = widened(frame.color), widened(frame.color, "by scaling and rounding")
    assert compare(zeros, scaled)
    zeros[3, 4] = 1, 2, 3
    for pair in (zeros, scaled), (scaled, zeros):
        assert compare(*pair).frames[0].buffers["color"].pixels == 1


def test_two_close_shades_of_displayed_pictures_differ():
    assert not compare(*(np.full((8, 8, 3), shade, np.uint8) for shade in (250, 252)))


def test_an_ignored_overlay_has_no_say_in_how_the_picture_is_read(frame):
    picture = frame.display.copy()
    picture[:200] = widened(frame.color)[:200]
    assert compare(frame, picture, ignore=[(0, 0, 512, 200)])


@pytest.mark.parametrize(
    ("spoil", "hint"),
    [
        (np.flipud, "upside down"),
        (lambda picture: picture[..., ::-1], "red and blue swapped"),
        (lambda picture: np.roll(picture, 1, axis=0), "one pixel below"),
        (lambda picture: (255 * (picture / 255) ** 0.4).astype(np.uint8), "another gamma table"),
        (lambda picture: picture.repeat(3, 0).repeat(3, 1)[::2, ::2], "size times 1.5"),
    ],
)
def test_a_usual_mistake_of_capture_is_recognised(frame, spoil, hint):
    comparison = compare(frame, spoil(widened(frame.color)))
    assert not comparison.equal
    assert hint in str(comparison)


def test_a_size_mismatch_says_so(trace, cli, tmp_path):
    Image.new("RGB", (320, 240)).save(tmp_path / "small.png")
    run = cli("compare", trace, tmp_path / "small.png")
    assert run.exit_code == 1
    assert "the sizes differ: A is 512x256, and B is 320x240" in run.stdout


def test_raw_pixels_take_their_size_from_an_option_or_their_name(trace, frame, cli, tmp_path):
    for name in "dump.bin", "dump.raw", "dump-512x256.565":
        frame.color.tofile(tmp_path / name)
    assert cli("compare", trace, tmp_path / "dump.bin", "--size", "512x256").exit_code == 0
    assert cli("compare", trace, tmp_path / "dump-512x256.565").exit_code == 0
    for arguments, message in [
        (["dump.raw"], "needs a size"),
        (["dump.bin"], "If it is raw RGB565, give --size"),
        (["dump.bin", "--size", "640x480"], "640x480 of 16 bits takes 614,400. That would fit 512x256"),
    ]:
        run = cli("compare", trace, tmp_path / arguments[0], *arguments[1:])
        assert run.exit_code == 2
        assert message in run.stderr


def test_a_lone_picture_finds_its_frame_unless_it_is_told_or_named_one(log):
    trace = log("a", frames(RED, GREEN, BLUE))
    Image.new("RGB", (512, 256), "#00ff00").save("shot.png")
    Image.open("shot.png").save("frame-00002.png")
    assert str(compare(trace, "shot.png")).endswith("Equal: frame 1, in color.")
    assert str(compare(trace, "shot.png", frames=0)).endswith("Different: frame 0.")
    assert str(compare(trace, "frame-00002.png")).endswith("Different: frame 2.")


@pytest.mark.parametrize("swapped", [False, True])
def test_the_draw_that_last_wrote_the_first_differing_pixel_is_named(log, swapped):
    trace = log("a", [*frames(RED), clear(BLUE), box(10, 10, 50, 50, GREY), box(90, 10, 9, 9, RED), SWAP])
    picture = list(glide.replay(trace))[1].display.copy()
    picture[30:32, 20:25] = 0
    comparison = compare(picture, trace) if swapped else compare(trace, picture)
    assert (comparison.last_write.frame, comparison.last_write.call.line) == (1, 9)
    assert "frame 1 is the nearest" in str(comparison)
    assert "glide pixel a.jsonl 20 30 --frame 1" in str(comparison)


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_our_own_folder_is_equal_through_a_change_of_size_and_an_unfinished_frame(log, cli, raw):
    calls = [ramps(), SWAP, call("grSstWinClose"), *screen((512, 384), aux=0), ramps(), SWAP, box(1, 1, 9, 9, RED)]
    trace = log("a", calls)
    cli("replay", trace, "--out", "frames", *raw)
    Path("hashes").write_text(cli("replay", trace, "--hashes").stdout)
    comparison = compare(trace, "frames")
    assert comparison.equal
    assert [frame.size for frame in comparison.frames] == [(512, 256), (512, 384), (512, 384)]
    assert list(comparison.frames[0].buffers) == (["color", "aux", "display"] if raw else ["display"])
    assert compare("frames", "frames")
    assert compare("hashes", "frames")


def test_a_folder_is_in_the_order_of_its_numbers_and_may_start_at_one(log):
    colors = [8 * shade for shade in range(11)]
    trace = log("a", frames(*colors))
    Path("shots").mkdir()
    for number, color in enumerate(colors, 1):
        Image.new("RGB", (512, 256), (0, 0, color)).save(f"shots/quake2_{number}.png")
    assert "give --offset -1" in str(compare(trace, "shots", explain=False))
    assert compare(trace, "shots", offset=-1)
    Path("shots/quake2_5.png").unlink()
    assert [(one.frame, one.problem) for one in compare(trace, "shots", offset=-1).different] == [(4, "only A has it")]


def test_a_16_bit_grey_image_is_the_aux_buffer(log):
    trace = log("a", [call("grDepthBufferMode", 1), call("grDepthMask", 1), clear(depth=0x1234), SWAP])
    Image.fromarray(np.full((256, 512), 0x1236, np.uint16)).save("depth.png")
    assert compare(trace, "depth.png").frames[0].buffers["aux"].largest == 2
    assert compare(trace, "depth.png", aux_tolerance=2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"b/notes.txt": b""}, "holds no frames"),
        ({"b/a1.png": b"", "b/b1.png": b""}, "both a1.png and b1.png are named as frame 1"),
        ({"b/a0.png": b"", "b/cover.png": b""}, "cover.png: unlike the other pictures"),
        ({"b/a0.png": b"\x89PNG\r\n\x1a\n"}, "a0.png: not an image"),
        ({"b": b"hello"}, "not a trace, an image or a baseline"),
        ({}, "b: cannot read: No such file"),
    ],
)
def test_a_bad_side_is_named(trace, cli, tmp_path, files, message):
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    run = cli("compare", trace, tmp_path / "b")
    assert run.exit_code == 2
    assert message in run.stderr


def test_a_wrong_low_bit_in_a_colour_of_its_own_is_no_widening():
    color = np.zeros((8, 8), np.uint16)
    color[3, 4] = 0x8410
    picture = widened(color)
    picture[3, 4, 0] |= 2
    assert compare(color, picture).frames[0].buffers["color"].pixels == 1


@pytest.mark.parametrize(("across", "down"), [(2, 2), (3, 3), (1, 2)])
def test_a_picture_scaled_by_a_whole_number_is_equal_only_if_every_copy_of_a_pixel_is(trace, frame, log, across, down):
    Path("hashes").write_text(json.dumps({"frame": 0, **frame.hashes}))
    for original in frame.display, widened(frame.color):
        large = original.repeat(down, 0).repeat(across, 1)
        assert all(compare(side, large) and compare(large, side) for side in (trace, "hashes", original))
        large[21 * down - 1, 31 * across - 1, 1] ^= 1
        assert not any(compare(side, large, explain=False) for side in (trace, "hashes", original))
        (difference,) = compare(frame, large).frames[0].buffers.values()
        assert difference.bounds == Region(30, 20, 1, 1)
        assert compare(frame, large, tolerance=1)


def test_our_picture_of_a_larger_screen_is_not_taken_for_a_scaled_one(log, cli):
    cli("replay", log("tall", frames(0), start((640, 480))), "--out", "tall.png")
    assert compare(np.zeros((240, 320), np.uint16), np.asarray(Image.open("tall.png")))
    assert not compare(np.zeros((240, 320), np.uint16), "tall.png")


def write_16_bits(path, samples):
    height, width, channels = samples.shape
    if path.suffix == ".ppm":
        path.write_bytes(b"P6 %d %d 65535\n" % (width, height) + samples.astype(">u2").tobytes())
        return
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    header = struct.pack(">IIBB3x", width, height, 16, {3: 2, 4: 6}[channels])
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND"]
    body = b"".join(struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + body)


@pytest.mark.parametrize(("name", "channels"), [("a.png", 3), ("a.png", 4), ("a.ppm", 3)])
@pytest.mark.parametrize("way", ["times 257", "shifted", "from the fields"])
def test_16_bits_a_channel_are_equal_only_if_the_low_bits_are_right_too(frame, tmp_path, name, channels, way):
    samples = np.zeros((*frame.color.shape, channels), np.uint16)
    samples[..., :3] = {
        "times 257": frame.display * np.uint16(257),
        "shifted": frame.display * np.uint16(256),
        "from the fields": np.rint((widened(frame.color) >> 8 - BITS) * 0xFFFF / (2**BITS - 1)),
    }[way]
    write_16_bits(tmp_path / name, samples)
    assert compare(frame, tmp_path / name)
    samples[20, 30, 2] ^= 1
    write_16_bits(tmp_path / name, samples)
    (difference,) = compare(frame, tmp_path / name).frames[0].buffers.values()
    assert (difference.equal, difference.bounds) == (False, Region(30, 20, 1, 1))


@pytest.mark.parametrize(
    "name", ["frame_{}_rgb565.png", "shot{}_16bit.png", "q2-{:03}@2x.png", "Frame {} (voodoo2).PNG", "s{}-1997.bmp"]
)
@pytest.mark.parametrize("count", [1, 2])
def test_the_frame_number_is_told_from_other_numbers_in_a_name(log, name, count):
    colors = [RED, GREEN][:count]
    Path("shots").mkdir()
    for number, color in enumerate(colors):
        Image.new("RGB", (512, 256), f"#{color:06x}").save(Path("shots", name.format(number)))
    is_ambiguous = count == 1 and "1997" in name
    assert compare(log("a", frames(*colors)), "shots", explain=False).equal != is_ambiguous


@pytest.mark.parametrize(
    ("name", "equal"), [("frame_1_rgb565", True), ("frame_0_rgb565", False), ("frame-00009", False)]
)
def test_a_lone_picture_is_held_to_the_frame_that_it_is_named_after(log, name, equal):
    Image.new("RGB", (512, 256), "#00ff00").save(f"{name}.png")
    assert compare(log("a", frames(RED, GREEN)), f"{name}.png").equal == equal
    assert compare("a.jsonl", f"{name}.png", frames=1)


def test_an_offset_drops_no_picture_of_a_folder_in_silence(log):
    Path("shots").mkdir()
    for number, color in enumerate(["blue", "red"]):
        Image.new("RGB", (512, 256), color).save(f"shots/{number}.png")
    assert "puts B's frame 0 before A's first" in compare(log("a", frames(RED)), "shots", offset=-1).problems[0]
    assert compare("a.jsonl", "shots", offset=-1, frames=0)


def test_a_picture_with_a_huge_number_is_a_frame_too(log):
    Path("shots").mkdir()
    for number in 0, 10**30:
        Image.new("RGB", (512, 256), "red").save(f"shots/{number}.png")
    assert [one.frame for one in compare(log("a", frames(RED)), "shots").different] == [10**30]


def test_an_animation_is_not_taken_for_its_first_picture(log, cli):
    cli("replay", log("a", frames(RED, GREEN)), "--out", "film.webp")
    run = cli("compare", log("b", frames(RED, BLUE)), "film.webp")
    assert (run.exit_code, "holds several pictures" in run.stderr) == (2, True)


@pytest.mark.parametrize("against", ["trace", "hashes", "raw", "plain"])
def test_a_wrong_picture_fails_beside_a_right_colour_buffer(trace, frame, log, against):
    Path("shots").mkdir()
    Path("hashes").write_text(json.dumps({"frame": 0, "color": frame.hashes["color"]}))
    side = {"trace": trace, "hashes": "hashes", "raw": frame.color, "plain": widened(frame.color)}[against]
    frame.color.tofile("shots/0.512x256.raw")
    picture = widened(frame.color)
    Image.fromarray(picture).save("shots/0.png")
    assert compare(side, "shots")
    picture[20, 30, 0] ^= 1
    Image.fromarray(picture).save("shots/0.png")
    assert not compare(side, "shots")


def test_a_filtered_picture_is_never_taken_for_a_frame(trace, frame, log, cli):
    run = cli("replay", trace, "--filter", "--raw", "--hashes", "--out", "frames")
    assert json.loads(run.stdout) == {"frame": 0, **frame.hashes}
    assert Path("frames/frame-00000.color.512x256.raw").read_bytes() == frame.color.tobytes()
    cli("replay", trace, "--filter", "--out", "last.png")
    cli("replay", trace, "--filter", "--out", "film.webp")
    assert not np.array_equal(frame.picture(filter=True), frame.display)
    for name in "frames/frame-00000.png", "last.png", "film.webp":
        with Image.open(name) as image:
            assert np.array_equal(image.convert("RGB"), frame.picture(filter=True))
    for name in "frames", "last.png":
        run = cli("compare", trace, name)
        assert (run.exit_code, "written with --filter" in run.stderr) == (2, True)


def test_a_gamma_table_of_256_entries_on_the_largest_screen():
    random = np.random.default_rng(0)
    color = random.integers(0, 1 << 16, (2048, 2048), np.uint16)
    gamma = (255 - np.arange(256, dtype=np.uint8))[:, None].repeat(3, axis=1)
    frame = glide.Frame(color, None, gamma)
    assert compare(frame, 255 - widen(color))
    other = gamma.copy()
    other[255, 0] = 1  # Only a full red shows this entry.
    difference = compare(frame, glide.Frame(color, None, other)).frames[0].buffers["display"]
    assert difference.pixels == np.count_nonzero(color >> 11 == 31)
