"""A recording is whole, and holds nothing private."""

import os
import sys

import pytest
from dropin import hosts

from glide.errors import TraceError
from glide.traces import open_trace, replay

RED, GREEN, BLUE = 0xF800, 0x07E0, 0x001F


def colors(trace):
    return [frame.color[0, 0] for frame in replay(trace)]


def start_run(*arguments):
    return hosts.start(sys.executable, "-m", "glide", "run", *arguments, PYTHONPATH=os.pathsep.join(sys.path))


@pytest.mark.parametrize(
    ("api", "scenario"), [(api, scenario) for api in (2, 3) for scenario in hosts.scenarios(f"unread{api}")]
)
def test_memory_that_a_call_does_not_read_is_neither_touched_nor_recorded(host, tmp_path, api, scenario):
    hosts.succeed(host(f"unread{api}", api), scenario, GLIDE_RECORD=tmp_path / "a.gtrace")
    paths = list(tmp_path.iterdir())
    assert paths
    for path in paths:
        with open_trace(path) as trace:
            records = b"".join(bytes(batch.records) for batch in trace.batches())
        assert not any(word in records for word in (b"PRIV", b"ATE!"))
        list(replay(path))  # This raises unless every pixel that the host read is read again.


@pytest.mark.parametrize("name", ["a.gtrace", "a.jsonl", "a.jsonl.xz", "a.vood"])
def test_a_killed_recording_has_its_frames_and_says_that_it_was_cut(host, cli, tmp_path, name):
    cli("run", "--record", tmp_path / name, host("processes"), "killed_in_the_third_frame")
    found = []
    with pytest.raises(TraceError):
        found.extend(frame.color[0, 0] for frame in replay(tmp_path / name))
    assert found == [RED, GREEN]


def test_a_second_run_with_the_same_names_gets_numbers_and_says_so(host, cli, tmp_path):
    outputs = ["--record", tmp_path / "a.gtrace", "--out", tmp_path]
    with start_run(*outputs, host("processes"), "waits_after_two_frames") as first:
        assert first.stdout.readline() == "ready\n"
        second = cli("run", *outputs, host("processes"), "three_frames")
    assert (first.returncode, second.exit_code) == (0, 0)
    assert f"this run wrote {tmp_path}/a.2.gtrace, {tmp_path}/2" in second.stderr
    assert (colors(tmp_path / "a.gtrace"), colors(tmp_path / "a.2.gtrace")) == ([RED, GREEN], [RED, GREEN, BLUE])
    assert cli("compare", tmp_path / "a.gtrace", tmp_path).exit_code == 0
    assert cli("compare", tmp_path / "a.2.gtrace", tmp_path / "2").exit_code == 0


def test_a_run_keeps_a_recording_that_was_finished_after_it_started(host, cli, tmp_path):
    trace = tmp_path / "a.gtrace"
    trace.write_text("earlier")
    late_script = 'echo ready; read line; exec "$0" three_frames'
    with start_run("--record", trace, "/bin/sh", "-c", late_script, host("processes")) as late:
        assert late.stdout.readline() == "ready\n"
        assert cli("run", "--record", trace, host("card2"), "describes_the_card").exit_code == 0
    assert (len(colors(trace)), len(colors(tmp_path / "a.2.gtrace"))) == (1, 3)


def test_a_forked_child_does_not_write_into_its_parents_pipe(host, cli, tmp_path):
    pipe = tmp_path / "a.gtrace"
    os.mkfifo(pipe)
    with hosts.start(host("processes"), "forks", GLIDE_RECORD=pipe):
        (tmp_path / "copy.gtrace").write_bytes(pipe.read_bytes())
    assert (len(colors(tmp_path / "copy.gtrace")), colors(tmp_path / "a.2.gtrace")) == (2, [BLUE])


def test_no_frame_of_an_earlier_run_passes_for_one_of_a_run_that_died(host, cli, tmp_path):
    trace, out = tmp_path / "a.gtrace", tmp_path / "out"
    twice = ["sh", "-c", '"$0" three_frames; "$0" three_frames', host("processes")]
    for dying in ["false"], [host("processes"), "killed_in_the_third_frame"]:
        assert cli("run", "--record", trace, "--out", out, *twice).exit_code == 0
        assert [cli("compare", trace, folder).exit_code for folder in (out, out / "2")] == [0, 0]
        cli("run", "--out", out, *dying)
        assert 0 not in [cli("compare", trace, folder).exit_code for folder in (out, out / "2")]
    assert not (out / "3").exists()


def test_a_subfolder_that_the_user_numbered_is_left_alone(host, cli, tmp_path):
    trace = tmp_path / "a.gtrace"
    cli("run", "--record", trace, "--out", tmp_path / "2", host("processes"), "three_frames")
    cli("run", "--out", tmp_path, "false")
    assert cli("compare", trace, tmp_path / "2").exit_code == 0
