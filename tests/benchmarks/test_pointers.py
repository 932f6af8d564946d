"""The figures of docs/reference/pointers.md."""

from pathlib import Path

import pytest
from dropin import hosts

from glide.api.constants import LfbWriteMode, Resolution

FRAMES = 10
HABITS = {
    "small-locks": "100 locks, each with a glyph and a triangle",
    "held-lock": "1,000 triangles and a caption, under a lock that is never given back",
    "loose": "The same with no lock",
    "short-lock": "The same under a lock for each frame",
    "film": "A whole screen, stored with no lock",
}
MODES = {"565": (LfbWriteMode.LFBWRITEMODE_565, 0), "1555, pipeline": (LfbWriteMode.LFBWRITEMODE_1555, 1)}
SETUPS = {
    "640x480": (Resolution.RESOLUTION_640x480, {}),
    "no page watch": (Resolution.RESOLUTION_640x480, {"NO_PAGE_WATCH": 1}),
    "voodoo3 1024x768": (Resolution.RESOLUTION_1024x768, {"GLIDE_CARD": "voodoo3"}),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return hosts.compile_host(Path(__file__).with_name("pointers.c"), tmp_path_factory.mktemp("host") / "pointers")


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("habit", HABITS)
def test_frame_rate(best_seconds, report, program, habit, mode, setup):
    (write_mode, pipeline), (resolution, settings) = MODES[mode], SETUPS[setup]
    arguments = (str(int(number)) for number in (write_mode, pipeline, resolution))
    with hosts.start(program, habit, *arguments, GLIDE_THREADS=1, **settings) as host:

        def draw():
            print(FRAMES, file=host.stdin)
            assert host.stdout.readline() == "done\n"

        draw()
        seconds = best_seconds(draw)
    report(
        "Pointers: speed", {"Each frame": HABITS[habit], "Mode": mode, "On": setup, "fps": f"{FRAMES / seconds:.0f}"}
    )


@pytest.mark.parametrize("mode", [LfbWriteMode.LFBWRITEMODE_565, LfbWriteMode.LFBWRITEMODE_8888], ids=["565", "8888"])
@pytest.mark.parametrize("pattern", ["noise", "gradient", "dots", "checkerboard", "rectangles"])
def test_what_markers_get_wrong(benchmark, report, tmp_path, pattern, mode):
    program = hosts.compile_host(hosts.SOURCES / "rates.c", tmp_path / "rates")
    result = benchmark.pedantic(lambda: hosts.run(program, pattern, str(mode.value), "200"), rounds=1)
    counts = (f"{int(number):,}" for number in result.stdout.split())
    row = dict(zip(("Stored", "Lost", "Left alone", "Invented"), counts, strict=True))
    report("Pointers: stores through the pipeline", {"Pattern": pattern, "Mode": mode.name.split("_")[1], **row})
