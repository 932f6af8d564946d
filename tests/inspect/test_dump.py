import numpy as np
import pytest
from PIL import Image

from glide import replay
from glide.inspect import listing, moment
from glide.inspect.registers import describe_access
from hw import AccessKind
from hw import registers as reg


def squeezed(lines):
    return [" ".join(line.split()) for line in lines]


def test_calls_are_listed_with_the_names_of_their_constants(story):
    lines = squeezed(listing(story))
    assert lines[:2] == ["# frame 0", "0 grGlideInit()"]
    assert "3 grDepthBufferMode(mode=GR_DEPTHBUFFER_ZBUFFER)" in lines
    assert "9 grBufferClear(color=0x000000ff, alpha=0, depth=0xffff)" in lines
    assert "16 grSstScreenWidth() -> 512" in lines
    assert "info={GR_LOD_2..GR_LOD_2 GR_ASPECT_1x1 GR_TEXFMT_RGB_565 <8 bytes, crc " in lines[6]
    assert lines[11].startswith("10 grDrawTriangle(a={x=10 y=10 r=255 ooz=1000}, b={x=110 ")


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        (["--frames", "2"], ["# frame 2", "18"]),
        (["--calls", "12-13"], ["# frame 0", "12", "# frame 1", "13"]),
        (["--frames", "1-", "--calls", "17-"], ["# frame 1", "17", "# frame 2", "18"]),
    ],
)
def test_ranges_choose_the_lines(cli, story, options, starts):
    lines = squeezed(cli("dump", story, *options).stdout.splitlines())
    assert [line.partition(" gr")[0] for line in lines] == starts


@pytest.mark.parametrize(
    "options",
    [["--frames", "9"], ["--calls", "5-2"], ["--calls", "x"], ["--calls", "99"], ["--at", 19], ["--out", "here"]],
)
def test_a_range_that_means_nothing_is_refused(cli, story, options):
    result = cli("dump", story, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_the_words_that_a_call_returns_are_listed(logs):
    *_, line = listing(logs.write([logs.story[0], ("grSstQueryHardware", None)]))
    assert line.endswith("-> FXTRUE, [1, 0, 4, 2, 2, 0, 1, 4, 1, 4]")


def test_ignored_calls_and_differing_results_are_marked(logs):
    calls = [logs.swap, *logs.story[:2], {"call": "grSstScreenWidth", "args": [], "result": 7}]
    _, ignored, _, _, differs = listing(logs.write(calls))
    assert "# ignored: " in ignored
    assert differs.endswith("-> 512  # the trace logged 7")


def test_register_writes_are_listed_under_their_call_or_by_record(logs, story):
    under_call = squeezed(listing(story, calls=range(3, 4), registers=True))
    assert any(line.startswith("fbzMode") and "depth_test depth_function=LESS" in line for line in under_call)
    records = squeezed(listing(logs.converted(story, ".vood"), frames=range(1, 2)))
    assert records[0] == "# frame 1"
    assert any(line.endswith("fvertexCy 0x42dc0000 110") for line in records)
    assert "swapbufferCMD" in records[-1]


@pytest.mark.parametrize(
    ("address", "value", "text"),
    [
        (0x044, 0xFFF800, "dGdX 0x00fff800 -0.5"),
        (0x200044, 0x1800, "startZ 0x00001800 1.5"),
        (0x0B38, 0x81010203, "tmu0 palette[3] 0x81010203 red=1 green=2 blue=3"),
        (0x004, 0, "0x004 0x00000000 no such register"),
        (0xA20404, 5, "tmu1 texels 0x00000005 level=1 row=2 word=1"),
    ],
)
def test_an_access_is_described(address, value, text):
    assert squeezed([describe_access(AccessKind.WRITE, address, value)]) == [text]


def test_glide_3_vertices_are_shown_by_their_layout(cases):
    lines = list(listing(cases / "calls" / "glide3-arrays.jsonl.xz", calls=range(300)))
    for name in "grDrawVertexArray(", "grDrawVertexArrayContiguous(":
        assert any(name in line and "xy=" in line for line in lines)


def test_a_moment_has_the_picture_depth_and_overdraw_so_far(story):
    before, after = moment(story, 10), moment(story, 11)
    assert (before.picture.color[20, 20], before.picture.aux[20, 20]) == (0xF800, 1000)
    assert before.overdraw.max() == 1
    assert after.overdraw[[20, 55, 150], [20, 55, 150]].tolist() == [2, 1, 0]
    assert "depth_function=LESS" in after.state


def test_a_moment_at_a_swap_is_that_frame(story):
    assert moment(story, 17).picture.hashes == list(replay(story))[1].hashes


def test_a_moment_keeps_each_texture_as_it_was_sampled(logs):
    black = logs.texture(texels=np.zeros(4, "<u2"))
    now = moment(logs.write([*logs.story[:16], *black, logs.story[15]]), 18)
    first, second = (texture for texture in now.textures if texture.tmu == 0)
    assert first.levels[0][0].tolist() == [[255, 0, 0, 255], [0, 255, 0, 255]]
    assert now.current[0] is second
    assert not second.levels[0][..., :3].any()


def test_the_command_writes_a_moments_pictures(cli, story, tmp_path):
    result = cli("dump", story, "--at", 15, "--out", tmp_path / "at")
    assert result.stdout.startswith("After call 15, grDrawTriangle, in frame 1\n")

    def pixels(name):
        with Image.open(tmp_path / "at" / name) as image:
            return np.asarray(image)

    assert pixels("aux.png")[[20, 150], 20].tolist() == [500, 65535]
    assert pixels("depth.png")[[20, 150], 20].tolist() == [0, 255]
    assert pixels("picture.png").shape == pixels("overdraw.png").shape == (256, 512, 3)
    assert pixels("textures/tmu0-000000-RGB565-2x2.png")[1, 0].tolist() == [0, 0, 255, 255]


def test_an_earlier_moments_pictures_are_removed_but_the_users_are_not(cli, logs, tmp_path):
    path, folder = logs.write([*logs.story[:5], *logs.texture(0x800), *logs.story[5:]]), tmp_path / "at"
    cli("dump", path, "--at", 6, "--out", folder)
    assert list(folder.glob("textures/tmu0-000800-*"))
    (folder / "textures/mine.png").write_bytes(b"mine")
    cli("dump", path, "--at", 17, "--out", folder)
    assert not list(folder.glob("textures/tmu0-000800-*"))
    assert (folder / "textures/mine.png").read_bytes() == b"mine"


def test_a_register_trace_has_moments_too(logs, story):
    path = logs.converted(story, ".vood")
    record = next(int(line.split()[0]) for line in listing(path) if "triangleCMD" in line)
    assert [moment(path, index).overdraw.max() for index in (record - 1, record)] == [0, 1]


def test_a_screen_of_no_size_has_no_pictures(cli, logs, tmp_path):
    no_width = ("grSstConfigPipeline", 3, reg.VIDEO_DIMENSIONS.offset // 4, reg.VIDEO_DIMENSIONS.encode(height=2))
    result = cli("dump", logs.write([*logs.story[:2], no_width]), "--at", 2, "--out", tmp_path / "at")
    assert (result.exit_code, "0x2" in result.stderr) == (2, True)
