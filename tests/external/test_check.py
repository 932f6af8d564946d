"""`glide check` and the plug-in, with a library."""

import subprocess
import sys

import pytest
from external.libraries import four_frames, log_result, write_trace

from glide.dropin import LIBDIR


def test_a_folder_of_libraries_serves_both_versions_without_baselines(cli, trace):
    write_trace(trace.with_name("three.gtrace"), four_frames, api=3)
    result = cli("check", trace.parent, "--library", LIBDIR)
    assert (result.exit_code, result.stdout.count("4 frames, in color and aux")) == (0, 2)


@pytest.mark.parametrize(
    ("leeway", "status"),
    [
        ([], 1),
        (["--tolerance", 1], 0),
        (["--max-pixels", 127], 1),
        (["--max-pixels", 128], 0),
        (["--ignore", "0,16,32,8"], 0),
    ],
)
def test_leeway_lets_just_so_much_pass(cli, trace, wrapper, leeway, status):
    result = cli("check", trace, "--library", wrapper("blue"), *leeway)
    assert result.exit_code == status
    assert ("grDrawTriangle" in result.stdout) == bool(status)


def test_a_missing_aux_buffer_fails_unless_it_is_left_out(cli, trace, wrapper):
    assert cli("check", trace, "--library", wrapper("no aux")).exit_code == 1
    assert cli("check", trace, "--library", wrapper("no aux"), "--buffers", "color").exit_code == 0


def test_no_leeway_excuses_a_crash(cli, trace, wrapper):
    result = cli("check", trace, "--library", wrapper("crash"), "--max-pixels", 10**6, "--ignore-results", "all")
    assert result.exit_code == 1
    assert "in grFogColorValue, the library crashed" in result.stdout


def test_a_result_fails_unless_its_call_is_named(cli, wrapper, tmp_path):
    def draw(canvas):
        four_frames(canvas)
        canvas.call("grTexMaxAddress", 0)
        log_result(canvas, (4 << 20) - 8)

    check = "check", write_trace(tmp_path / "a.gtrace", draw), "--library", wrapper("more memory")
    assert cli(*check, "--ignore-results", "grGet").exit_code == 1
    assert (
        "Ignored, as asked: 1 result of grTexMaxAddress"
        in cli(*check, "--ignore-results", "grGet,grTexMaxAddress").stdout
    )
    assert cli(*check, "--ignore-results", "grTexMaxAdress").exit_code == 2


def test_a_baseline_is_still_checked_and_never_written(cli, trace):
    cli("check", trace, "--update")
    write_trace(trace, lambda canvas: canvas.call("grBufferSwap", 1))
    assert cli("check", trace, "--library", LIBDIR).exit_code == 1
    assert cli("check", trace, "--library", LIBDIR, "--update").exit_code == 2


def test_leeway_without_a_library_is_refused(cli, trace):
    result = cli("check", trace, "--tolerance", 1)
    assert (result.exit_code, "need --library" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("leeway", "summary"), [([], "1 failed"), (["--glide-tolerance=1", "--glide-buffers=color"], "1 passed")]
)
def test_pytest_checks_each_trace_on_the_library(trace, wrapper, leeway, summary):
    command = [sys.executable, "-m", "pytest", "-q", f"--glide-library={wrapper('blue')}", *leeway]
    assert summary in subprocess.run(command, cwd=trace.parent, capture_output=True, text=True).stdout
