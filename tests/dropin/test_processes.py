"""The device's life beside its host's, and `glide run`."""

import os
import re
import select
import shlex
import shutil
import signal
import sys
from contextlib import contextmanager

import pytest
from dropin import hosts

from glide.dropin import LIBDIR
from glide.errors import TraceError
from glide.traces import replay

RED, GREEN, BLUE, WHITE = 0xF800, 0x07E0, 0x001F, 0xFFFF
KERNEL = [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]]


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "é and.gtrace"


def colors(trace):
    return [frame.color[0, 0] for frame in replay(trace)]


def colors_before_the_cut(trace):
    found = []
    with pytest.raises(TraceError):
        found.extend(frame.color[0, 0] for frame in replay(trace))
    return found


@contextmanager
def watched(program, scenario, folder, **settings):
    """A host that is ready, and a pidfd for its device."""
    launcher, pid_file = folder / "launcher", folder / "pid"
    launcher.write_text(f'echo $$ >{shlex.quote(str(pid_file))}; exec /bin/sh "$REAL_LAUNCHER" "$@"')
    with hosts.start(
        program, scenario, GLIDE_DEVICE=launcher, REAL_LAUNCHER=LIBDIR / "glide-device", **settings
    ) as host:
        assert host.stdout.readline() == "ready\n"
        device = os.pidfd_open(int(pid_file.read_text()))
        try:
            yield host, device
        finally:
            os.close(device)


def has_ended(device):
    return bool(select.select([device], [], [], hosts.TIMEOUT)[0])


def test_the_device_ends_when_its_host_is_killed_and_the_frames_are_kept(host, tmp_path, trace):
    with watched(host("processes"), "waits_after_two_frames", tmp_path, GLIDE_RECORD=trace) as (program, device):
        program.kill()
        assert has_ended(device)
    assert colors_before_the_cut(trace) == [RED, GREEN]


def test_a_child_of_the_host_does_not_keep_the_device_alive(host, tmp_path):
    with watched(host("processes"), "outlived_by_a_child", tmp_path) as (program, device):
        program.kill()
        assert has_ended(device)


def test_a_host_whose_device_is_killed_is_told_once_and_runs_on(host, tmp_path, trace):
    with watched(host("processes"), "loses_its_device", tmp_path, GLIDE_RECORD=trace) as (program, device):
        signal.pidfd_send_signal(device, signal.SIGKILL)
        assert has_ended(device)
        assert program.communicate("\n", hosts.TIMEOUT)[0] == ""
    assert program.returncode == 0
    assert colors_before_the_cut(trace) == [RED, GREEN]


def test_a_forked_child_goes_on_from_the_same_card_in_a_trace_of_its_own(host, tmp_path):
    hosts.succeed(host("processes"), "forks", GLIDE_RECORD=tmp_path / "a.gtrace")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.2.gtrace", "a.gtrace"]
    assert [frame.color[0, :2].tolist() for frame in replay(tmp_path / "a.gtrace")] == [[RED, RED], [WHITE, GREEN]]
    assert [frame.color[0, :2].tolist() for frame in replay(tmp_path / "a.2.gtrace")] == [[BLUE, GREEN]]


def test_the_environment_alone_never_replaces_an_earlier_recording(host, tmp_path):
    (tmp_path / "a.JSONL").write_text("mine")
    (tmp_path / "frame-00000.png").write_text("mine")
    hosts.succeed(host("processes"), "three_frames", GLIDE_RECORD=tmp_path / "a.JSONL", GLIDE_OUT=tmp_path)
    assert (tmp_path / "a.JSONL").read_text() == (tmp_path / "frame-00000.png").read_text() == "mine"
    assert colors(tmp_path / "a.2.JSONL") == [RED, GREEN, BLUE]
    assert len(list((tmp_path / "2").glob("*.png"))) == 3


def test_a_copied_library_says_what_it_lacks(tmp_path):
    shutil.copy(LIBDIR / "libglide2x.so", tmp_path)
    probe = f"import ctypes; print(ctypes.CDLL({str(tmp_path / 'libglide2x.so')!r}).grTexMaxAddress(0))"
    lost = hosts.run(sys.executable, "-c", probe)
    assert (lost.returncode, lost.stdout) == (0, "0\n")
    assert "set GLIDE_DEVICE" in lost.stderr
    assert hosts.run(sys.executable, "-c", probe, GLIDE_DEVICE=LIBDIR / "glide-device").stdout == f"{(4 << 20) - 8}\n"


def test_a_library_from_another_version_is_refused(host, tmp_path):
    (tmp_path / "launcher").write_text(f'exec /bin/sh {shlex.quote(str(LIBDIR / "glide-device"))} "$1"')
    result = hosts.run(host("processes"), "three_frames", GLIDE_DEVICE=tmp_path / "launcher")
    assert "from another version of softglide" in result.stderr


def test_the_hosts_python_settings_do_not_reach_the_device(host, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    hosts.succeed(host("processes"), "three_frames", PYTHONPATH=tmp_path, PYTHONHOME=tmp_path, PATH=tmp_path)


def test_run_replaces_the_named_trace_and_numbers_those_of_further_processes(host, cli, tmp_path):
    (tmp_path / "a.gtrace").write_text("earlier")
    script = '"$0" three_frames & "$0" three_frames; wait; exit 7'
    assert cli("run", "--record", tmp_path / "a.gtrace", "sh", "-c", script, host("processes")).exit_code == 7
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.2.gtrace", "a.gtrace"]
    assert [colors(path) for path in tmp_path.iterdir()] == [[RED, GREEN, BLUE]] * 2


def test_run_has_all_of_a_crashed_programs_work_on_disk_when_it_returns(host, cli, trace, tmp_path):
    result = cli("run", "--record", trace, "--out", tmp_path, "--", host("processes"), "killed_in_the_third_frame")
    assert result.exit_code == 128 + signal.SIGKILL
    assert colors_before_the_cut(trace) == [RED, GREEN]
    assert cli("replay", trace).exit_code == 2
    assert (tmp_path / "frame-00002-unfinished.png").exists()


@pytest.mark.skipif(KERNEL < [6, 15], reason="older kernels do not tell how a process ended, except to its parent")
def test_a_host_that_leaves_through_exit_alone_has_a_sound_trace(host, cli, trace):
    assert cli("run", "--record", trace, host("processes"), "leaves_through_underscore_exit").exit_code == 0
    assert colors(trace) == [RED, GREEN, BLUE]


def test_a_limit_on_file_size_is_an_error_and_no_signal(host):
    result = hosts.run("/bin/sh", "-c", 'ulimit -f 100; exec "$0" three_frames', host("processes"))
    assert "not true: grSstWinOpen" in result.stdout


def test_a_full_disk_fails_the_run_but_not_the_program(host, cli, trace, capfd):
    trace.symlink_to("/dev/full")
    assert (
        cli("run", "--record", trace, "sh", "-c", '"$0" three_frames && echo survived', host("processes")).exit_code
        == 2
    )
    output = capfd.readouterr()
    assert "survived" in output.out
    assert "No space left" in output.err


def test_run_passes_on_a_request_to_end(host):
    with hosts.start(
        sys.executable, "-m", "glide", "run", host("processes"), "waits_after_two_frames", PYTHONPATH=":".join(sys.path)
    ) as run:
        assert run.stdout.readline() == "ready\n"
        run.terminate()
        assert run.wait(hosts.TIMEOUT) == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--record", "a.txt", "true"], "must end in"),
        (["--out", "/dev/null/frames", "true"], "cannot write"),
        (["--out", "shot.jpg", "true"], "shot.jpg"),
        (["./no-such-program"], "No such file"),
    ],
)
def test_run_refuses_before_it_starts_the_program(cli, arguments, message):
    result = cli("run", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_run_says_when_the_program_never_called_glide(cli, trace):
    assert "no Glide call" in cli("run", "--record", trace, "true").stderr
    assert not trace.exists()
