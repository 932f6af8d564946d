"""Conformance cases, played through the libraries by a C host."""

import functools
import json
import shutil
from dataclasses import replace

import pytest
from dropin import hosts

from glide.dropin import LIBDIR
from glide.dropin.build import LINUX, compile_libraries
from glide.dropin.libraries import target_libdir
from glide.traces import replay

CASES = hosts.ROOT / "tests/cases/calls"
EXPECTED = json.loads((CASES / "expected.json").read_text())

# Between them these pass every kind of pointer. Pixels are the business of tests/cases.
POINTER_CASES = [
    "api-lfb-pipeline", "api-lfb-read", "api-lfb-regions", "api-lfb-sparse", "api-polygons", "api-saved-state",
    "api-texture-manager-ncc", "api-texture-rle", "api-texture-updates", "glide3-arrays", "glide3-saved-state",
    "glide3-queries",
]  # fmt: skip


def recorded_hashes(name, folder, command_for):
    api = hosts.write_stream(CASES / f"{name}.jsonl.xz", folder / "stream")
    settings = {"GLIDE_RECORD": folder / "case.gtrace", "GLIDE_MIP_RULE": "dosbox"}
    result = hosts.run(*command_for(api), folder / "stream", **settings)
    assert result.returncode == 0, result.stderr
    return [frame.hashes for frame in replay(folder / "case.gtrace")]


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    folder = tmp_path_factory.mktemp("players")
    return functools.cache(lambda api: [hosts.compile_player(folder, api)])


@pytest.mark.parametrize("name", POINTER_CASES)
def test_a_case_gives_its_results_and_its_recording_gives_its_hashes(player, name, tmp_path):
    assert recorded_hashes(name, tmp_path, player) == EXPECTED[name]["frames"]


@pytest.fixture(scope="module")
def player_for_i386(tmp_path_factory):
    compiler, emulator = "i686-linux-gnu-gcc", shutil.which("qemu-i386")
    if not (emulator and shutil.which(compiler)):
        pytest.skip(f"needs {compiler} and qemu-i386")
    folder = tmp_path_factory.mktemp("i386")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        libdir = target_libdir("i686-linux")
        patch.setenv("PATH", "")  # The second time needs no compiler.
        assert target_libdir("i686-linux") == libdir
    build = functools.partial(hosts.compile_player, folder, compiler=compiler, libdir=libdir)
    return functools.cache(lambda api: [emulator, "-L", "/usr/i686-linux-gnu", build(api)])


@pytest.mark.parametrize("name", ["api-lfb-write", "api-texture-manager", "glide3-arrays"])
def test_a_32_bit_host_and_library_give_the_same(player_for_i386, name, tmp_path):
    assert recorded_hashes(name, tmp_path, player_for_i386) == EXPECTED[name]["frames"]


@pytest.mark.skipif(not shutil.which("musl-gcc"), reason="needs musl-gcc")
def test_the_libraries_build_and_run_with_musl(tmp_path):
    shutil.copytree(LIBDIR / "include", tmp_path / "include")
    compile_libraries(LIBDIR, tmp_path, replace(LINUX, libraries={2: LINUX.libraries[2]}), ["musl-gcc", "-Werror"])
    program = hosts.compile_player(tmp_path, 2, compiler="musl-gcc", libdir=tmp_path)
    command = [shutil.which("env"), f"GLIDE_DEVICE={LIBDIR / 'glide-device'}", program]
    assert recorded_hashes("api-lfb-sparse", tmp_path, lambda _: command) == EXPECTED["api-lfb-sparse"]["frames"]
