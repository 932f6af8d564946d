"""The folder that `--out` writes, and its list of files."""

import hashlib
import json
from pathlib import Path

import pytest
from compare.logs import BLUE, GREEN, RED, call, clear, frames

from glide.compare import compare
from glide.errors import OutputError
from glide.output_folder import OutputFolder

LIST = Path("out/.glide-frames")


def names(folder="out"):
    return sorted(path.name for path in Path(folder).glob("frame*"))


@pytest.fixture
def long(log, cli):
    """A trace of three frames, which has been replayed to `out`."""
    trace = log("long", frames(RED, GREEN, BLUE))
    cli("replay", trace, "--out", "out")
    return trace


def test_an_earlier_runs_files_are_removed(log, cli):
    cli("replay", log("a", [*frames(RED, GREEN), clear()]), "--out", "out", "--raw")
    cli("replay", log("b", frames(RED)), "--out", "out")
    assert names() == ["frame-00000.png"]
    assert compare("b.jsonl", "out")


@pytest.mark.parametrize("calls", [[*frames(RED), call("oops")], [*frames(RED, GREEN, BLUE), call("oops")], None])
def test_a_run_that_died_is_not_equal(long, log, cli, calls):
    assert cli("replay", log("dies", calls) if calls else "absent.jsonl", "--out", "out").exit_code == 2
    assert compare(long, "out").problems == ["The run that wrote out ended early, or has not ended yet."]
    assert not compare("out", "out")
    assert compare(long, "out", frames=0).equal == bool(calls)


def test_a_run_that_was_killed_while_it_wrote_its_list_is_not_equal(long):
    LIST.write_bytes(LIST.read_bytes()[:-5])
    assert not compare(long, "out")


def test_a_users_screenshots_are_kept_but_pass_for_no_frame_of_the_run(long, log, cli):
    LIST.unlink()
    assert compare(long, "out")
    screenshots = {name: Path("out", name).read_bytes() for name in names()}
    run = cli("replay", log("short", frames(RED)), "--out", "out")
    assert "They are now in out/replaced" in run.stderr
    assert Path("out/replaced/frame-00000.png").read_bytes() == screenshots.pop("frame-00000.png")
    cli("replay", "short.jsonl", "--out", "out")
    assert {name: Path("out", name).read_bytes() for name in screenshots} == screenshots
    assert [one.frame for one in compare(long, "out").different] == [1, 2]
    assert "did not write frame-00001.png, frame-00002.png" in str(compare("short.jsonl", "out"))


def test_a_file_that_has_changed_since_we_wrote_it_is_the_users(long, log, cli):
    for name in "frame-00000.png", "frame-00002.png":
        Path("out", name).write_text(name)
    cli("replay", log("short", frames(RED)), "--out", "out")
    assert names() == ["frame-00000.png", "frame-00002.png"]
    assert Path("out/replaced/frame-00000.png").read_text() == "frame-00000.png"


def test_other_files_are_named_but_make_no_difference(long):
    Path("out/cover.png").write_text("")
    comparison = compare(long, "out")
    assert (comparison.equal, comparison.notes) == (
        True,
        ["In out, these are not frames, and were left out: cover.png."],
    )


def test_the_list_stops_counting_once_the_folder_is_used_for_other_pictures(long):
    for number, name in enumerate(names()):
        Path("out", name).rename(f"out/shot{number}.png")
    assert compare(long, "out")


@pytest.mark.parametrize("name", ["../mine.png", "link/mine.png", "linked.png", "notes.txt", "{}/mine.png"])
def test_a_list_cannot_have_other_files_removed(long, cli, name):
    for path in "mine.png", "out/notes.txt":
        Path(path).write_text("mine")
    Path("out/link").symlink_to("..")
    Path("out/linked.png").symlink_to("../mine.png")
    entry = {"type": "file", "name": name.format(Path.cwd()), "sha256": hashlib.sha256(b"mine").hexdigest()}
    LIST.write_text(f"{LIST.read_text()}{json.dumps(entry)}\n")
    assert cli("replay", long, "--out", "out").exit_code == 0
    assert [Path(path).read_text() for path in ("mine.png", "out/notes.txt", "out/linked.png")] == ["mine"] * 3


@pytest.mark.parametrize("text", ["", "[]\n", '{"format": "glide-folder", "version": 1}\n\xff\n', "[" * 9000])
def test_a_damaged_list_is_an_error(long, cli, text):
    LIST.write_text(text, "latin-1")
    run = cli("compare", long, "out")
    assert (run.exit_code, "the list of this folder's files is damaged" in run.stderr) == (2, True)


def test_links_in_the_folder_are_never_written_through(long, cli):
    Path("mine").write_text("mine")
    Path("out/frame-00000.png").unlink()
    Path("out/frame-00000.png").symlink_to("../mine")
    assert cli("replay", long, "--out", "out").exit_code == 0
    LIST.unlink()
    LIST.symlink_to("../mine")
    assert cli("replay", long, "--out", "out").exit_code == 2
    assert Path("mine").read_text() == "mine"


def test_a_full_disk_costs_no_earlier_file(long, monkeypatch):
    def full(path, data):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OutputError), OutputFolder("out", "frames", on_notice=print) as folder:
        folder.write("frame-00000.png", b"new")
    assert len(names()) == 3
    assert not compare(long, "out")
