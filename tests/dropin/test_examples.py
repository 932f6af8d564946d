import hashlib

import pytest
from dropin import hosts
from PIL import Image

from glide.traces import replay


def test_the_filter_changes_the_pictures_and_not_the_recording(cli, tmp_path):
    program = hosts.compile_host(hosts.ROOT / "examples/c/tunnel.c", tmp_path / "tunnel")
    assert cli("run", "--filter", "--record", tmp_path / "a.gtrace", "--out", tmp_path, program, 1).exit_code == 0
    (frame,) = replay(tmp_path / "a.gtrace")
    with Image.open(tmp_path / "frame-00000.png") as picture:
        assert picture.tobytes() == frame.picture(filter=True).tobytes() != frame.display.tobytes()


@pytest.mark.parametrize(("name", "api"), [("tunnel", 2), ("torus", 3)])
def test_an_example_shows_the_same_frames_live_and_on_replay(cli, tmp_path, name, api):
    program = hosts.compile_host(hosts.ROOT / f"examples/c/{name}.c", tmp_path / name, api=api)
    trace, out = tmp_path / "example.gtrace", tmp_path / "frames"
    assert cli("run", "--record", trace, "--out", out, "--", program, 3).exit_code == 0

    live = []
    for path in sorted(out.glob("*.png")):
        with Image.open(path) as picture:
            assert len(picture.getcolors(1 << 16)) > 100
            live.append(hashlib.sha256(picture.tobytes()).hexdigest())
    assert len(set(live)) == 3
    assert [frame.hashes["display"] for frame in replay(trace)] == live
