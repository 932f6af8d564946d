import json
from pathlib import Path

import numpy as np
import pytest
from compare.logs import GREEN, RED, box, call, clear, frames, screen, start, write_log

from glide.compare import compare
from glide.errors import OutputError
from glide.inspect import trim
from glide.testbench import export
from glide.traces import open_trace
from hw import Chip
from hw.registers import TO_TMU1

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    """Two textured frames that start from a snapshot."""
    path = tmp_path_factory.mktemp("cube") / "cube.gtrace"
    trim(ROOT / "traces/cube.gtrace", path, range(3, 5))
    return path


@pytest.mark.parametrize("tmus", [1, 2])
def test_the_written_trace_and_buffers_are_those_of_the_original(cube, cli, tmp_path, tmus):
    assert cli("export", cube, "-o", tmp_path, "--tmus", tmus).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "manifest.json", "trace.bin"]
    for side in tmp_path, tmp_path / "frames":
        comparison = compare(cube, side)
        assert comparison.equal
        assert [list(frame.buffers) for frame in comparison.frames] == [["color", "aux", "display"]] * 2
    with open_trace(tmp_path) as trace:
        assert trace.card.tmus == tmus


def test_a_bench_that_knows_only_the_hex_files_gets_each_frame(tmp_path):
    store = [call("grLfbLock", 1, 1, 0, 0, 0, None), call("lfbWrite", 3, 3, "NBI="), call("grLfbUnlock", 1, 1)]
    calls = [*frames(RED), call("grSstWinClose"), *screen((512, 384)), clear(GREEN), *store, call("grBufferSwap", 1)]
    manifest = export(write_log(tmp_path / "a.jsonl", calls), tmp_path / "out", tmus=1, with_hex=True)
    assert manifest == json.loads((tmp_path / "out/manifest.json").read_text())

    def read_hex(name):
        return [int(line, 16) for line in (tmp_path / "out" / name).read_text().split()]

    writes, done, chip = read_hex("writes.hex"), 0, Chip(manifest["tmus"], threads=1)
    chip.set_init_enable(1)
    for frame in manifest["frames"]:
        for word in writes[done : frame["writes"]]:
            address = word >> 32 & 0xFFFFFF
            (chip.write16 if word >> 56 else chip.write)(address, word & 0xFFFFFFFF)
        done = frame["writes"]
        assert address & 0x3FC == 0x128
        expected = np.reshape(
            read_hex(f"frames/frame-{frame['frame']:05}.color.hex"), (frame["height"], frame["width"])
        )
        assert np.array_equal(chip.buffer("front"), expected)
    assert not [word for word in writes[: manifest["frames"][0]["writes"]] if word >> 32 & 0xC01C00 == TO_TMU1]
    assert expected[3, 2:5].tolist() == [0x07E0, 0x1234, 0x07E0]


@pytest.mark.parametrize("version", [1, 2])
def test_the_manifest_has_every_key_of_each_version(tmp_path, version):
    export(write_log(tmp_path / "a.jsonl", [*frames(RED), box(1, 1, 9, 9, GREEN)], start(aux=0)), tmp_path / "out")
    written, sample = (
        json.loads(path.read_text()) for path in (tmp_path / "out/manifest.json", SAMPLES / f"v{version}.json")
    )
    for frame in written["frames"] + sample["frames"]:
        assert frame.pop("writes") > 0  # The driver may come to need fewer.
    added = {"version": 2, "card": "voodoo1", "mip_rule": "dosbox"} if version == 1 else {}
    assert written == sample | added


def test_a_last_frame_that_reaches_no_pixel_is_still_exported(tmp_path):
    nothing = call("grDrawTriangle", {}, {}, {})
    manifest = export(write_log(tmp_path / "a.jsonl", [nothing]), tmp_path / "out")
    assert [frame["finished"] for frame in manifest["frames"]] == [False]


def test_a_second_export_into_the_same_folder_is_refused(cube, tmp_path):
    refusals = []

    def export_again(*_):
        with pytest.raises(OutputError, match="another command is writing") as caught:
            export(cube, tmp_path)
        refusals.append(caught.value)

    export(cube, tmp_path, on_progress=export_again)
    assert refusals
    assert compare(cube, tmp_path).equal


def test_what_one_tmu_cannot_draw_is_refused_with_the_reason(cli, tmp_path):
    large = write_log(
        tmp_path / "a.jsonl", [call("grDepthBufferMode", 1), call("grDepthMask", 1), *frames(RED)], start((800, 600))
    )
    for trace, reason in (ROOT / "traces/lake.gtrace", "uses the second TMU"), (large, "800x600 buffers do not fit"):
        run = cli("export", trace, "-o", tmp_path / "out", "--tmus", 1)
        assert run.exit_code == 2
        assert reason in run.stderr
        assert not list((tmp_path / "out").iterdir())


def test_a_folder_with_anything_in_it_is_left_alone(cube, cli, tmp_path):
    (tmp_path / "trace.bin").write_text("mine")
    assert "not empty" in cli("export", cube, "-o", tmp_path).stderr
    assert (tmp_path / "trace.bin").read_text() == "mine"
