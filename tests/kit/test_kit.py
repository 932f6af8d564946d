"""Writing a kit, running it, and reading the folder that comes back."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from external.libraries import four_frames, write_trace

from glide.dropin import LIBDIR
from glide.dropin.libraries import target_libdir
from glide.external.build import NATIVE, player_path
from glide.kit import verdicts, writer
from glide.kit.probes import PROBES

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("i686-w64-mingw32-gcc"), reason="needs gcc-mingw-w64-i686"
)

# Win32 has had each of these since Windows 95. Add none whose name ends in W, since those are stubs there.
WINDOWS_98_IMPORTS = {
    "KERNEL32.dll": """CloseHandle CreateDirectoryA CreateFileA CreateFileMappingA CreateThread ExitProcess
        FlushFileBuffers GetCommandLineA GetCurrentProcess GetLastError GetModuleHandleA GetProcAddress GetProcessHeap
        GetStdHandle GetVersion HeapAlloc HeapFree LoadLibraryExA MapViewOfFile MultiByteToWideChar ReadFile
        SetErrorMode SetUnhandledExceptionFilter Sleep TerminateProcess WideCharToMultiByte WriteFile lstrcpynA""",
    "USER32.dll": """CreateWindowExA DefWindowProcA DispatchMessageA PeekMessageA RegisterClassA SetForegroundWindow
        SetWindowPos""",
}


@pytest.fixture(scope="module", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def kit(cli, tmp_path, monkeypatch):
    """A kit of two probes."""
    chosen = [probe for probe in PROBES if probe.name in ("mip-rule", "setup-gradients")]
    for module in writer, verdicts:
        monkeypatch.setattr(module, "probes_for", lambda card: chosen)
    assert cli("export", "--kit", "-o", tmp_path / "kit").exit_code == 0
    return tmp_path / "kit"


def run_natively(kit, **variables):
    """Follows the batch file with the player and the libraries of this machine."""
    for api, script, results in re.findall(r"PLAYER(.)\.EXE \S+ (\S+) (\S+)", (kit / "RUN.BAT").read_text()):
        paths = (name.replace("\\", "/") for name in (script, results))
        command = [player_path(NATIVE, int(api)), LIBDIR / f"libglide{api}x.so", *paths, "120"]
        subprocess.run(command, cwd=kit, env=os.environ | {"GLIDE_WINDOW": "0"} | variables, check=True)


def outcomes(cli, *arguments):
    result = cli("verdict", *arguments, "--json")
    return result.exit_code, [json.loads(line)["outcome"] for line in result.stdout.splitlines()]


def objdump(option, path):
    return subprocess.check_output(["i686-w64-mingw32-objdump", option, "--no-show-raw-insn", path], text=True)


@pytest.mark.parametrize("api", [2, 3])
def test_the_player_needs_only_windows_98(api):
    headers = objdump("-p", player_path("i686-windows", api))
    for table in headers.split("DLL Name: ")[1:]:
        imported = set(re.findall(r"^\t[0-9a-f]+\s+(?:<none>\s+)?[0-9a-f]+\s+(\w+)$", table.split("\n\n")[0], re.M))
        assert set() < imported <= set(WINDOWS_98_IMPORTS[table.split()[0]].split())
    assert re.findall(r"^Major(?:OSystem|Subsystem)Version\s+(\d+)", headers, re.M) == ["4", "4"]
    assert re.search(r"00000000 00000000 Thread Storage Directory", headers)


def assembles_for_a_pentium(instructions, folder):
    (folder / "code.s").write_text("\n".join(instructions) + "\n")
    command = ["i686-w64-mingw32-as", "-march=pentium", "code.s", "-o", "code.o"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr


@pytest.mark.parametrize("api", [2, 3])
def test_the_player_has_only_a_pentiums_instructions(api, tmp_path):
    """The assembler knows which processor has what. The linker's empty lists of constructors end the code."""
    listed = re.findall(r"^ +[0-9a-f]+:\t(.*)", objdump("-d", player_path("i686-windows", api)), re.M)
    code = listed[: next(at for at, line in enumerate(listed) if line.startswith("(bad)"))]
    assert len(code) > len(listed) - 12 > 1000
    assert assembles_for_a_pentium({line.replace(",%eiz,1", "") for line in code}, tmp_path) == ""
    assert "not supported" in assembles_for_a_pentium(["cmove %eax,%ebx"], tmp_path)


def test_every_name_suits_dos_and_the_batch_file_has_its_line_ends(kit):
    assert all(re.fullmatch(r"[A-Z0-9]{1,8}(\.[A-Z]{3})?", path.name) for path in kit.rglob("*"))
    batch = (kit / "RUN.BAT").read_bytes()
    assert batch.count(b"\n") == batch.count(b"\r\n") > 0


def test_the_verdict_changes_when_the_mip_rule_does(cli, kit):
    assert outcomes(cli, kit) == (1, ["failed", "failed"])
    run_natively(kit, GLIDE_MIP_RULE="footprint")
    assert outcomes(cli, kit) == (0, ["same", "same"])
    run_natively(kit, GLIDE_MIP_RULE="dosbox")
    assert outcomes(cli, kit) == (1, ["other", "same"])
    assert re.search(r"OTHER +mip-rule .*rule dosbox\)\n +softglide: .*footprint", cli("verdict", kit).stdout)
    assert outcomes(cli, kit, "--mip-rule", "dosbox") == (0, ["same", "same"])


@pytest.mark.skipif("SOFTGLIDE_WINE" not in os.environ, reason="needs Wine: see .ci/windows")
def test_the_batch_file_runs_under_wine_on_our_dll(cli, kit):
    shutil.copy(target_libdir("i686-windows") / "glide2x.dll", kit)
    for rule, expected in ("footprint", (0, ["same", "same"])), ("dosbox", (1, ["other", "same"])):
        command = [Path(os.environ["SOFTGLIDE_WINE"], "wine"), "cmd", "/c", "RUN.BAT"]
        subprocess.run(command, cwd=kit, env=os.environ | {"GLIDE_MIP_RULE": rule}, check=True)
        assert outcomes(cli, kit) == expected


def test_a_folder_that_comes_back_damaged_never_passes(cli, kit):
    run_natively(kit)
    log, frame = kit / "RESULTS/P01/player.log", next((kit / "RESULTS/P01").glob("*.raw"))
    other_log = (kit / "RESULTS/P02/player.log").read_bytes()
    damages = [
        (frame, frame.read_bytes()[:-2], "is gone or has changed"),
        (log, log.read_bytes().removesuffix(b"end\r\n"), "may have frozen"),
        (log, other_log, "of another kit"),
        (log, b"\xff" * 10000, "may have frozen"),
        (kit / "KIT.JSN", b"{", "the kit's list is damaged"),
    ]
    for path, damaged, cause in damages:
        whole = path.read_bytes()
        path.write_bytes(damaged)
        result = cli("verdict", kit)
        assert (result.exit_code != 0, cause in result.output) == (True, True), result.output
        path.write_bytes(whole)


def test_a_folder_whose_names_changed_case_is_read(cli, kit):
    run_natively(kit)
    for path in sorted(kit.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.swapcase()))
    assert outcomes(cli, kit) == (0, ["same", "same"])


def test_a_kit_of_traces_is_compared_frame_by_frame(cli, tmp_path):
    trace, kit = write_trace(tmp_path / "100% & more.gtrace", four_frames, api=3), tmp_path / "kit"
    cli("export", "--kit", trace, "-o", kit)
    assert "more" not in (kit / "RUN.BAT").read_text()
    run_natively(kit)
    assert outcomes(cli, kit) == (0, ["same"])
    (aux,) = (kit / "RESULTS/T01").glob("frame-00002.aux.*")
    aux.write_bytes(b"\1" + aux.read_bytes()[1:])
    assert outcomes(cli, kit) == (1, ["other"])
    for path in (kit / "RESULTS/T01").glob("*.aux.*"):
        path.unlink()
    assert outcomes(cli, kit) == (1, ["failed"])


@pytest.mark.parametrize("library", ["libglide2x.so", "libglide3x.so"])
def test_the_probes_run_straight_on_a_library_of_either_version(cli, kit, library):
    assert outcomes(cli, "--library", LIBDIR / library) == (0, ["same", "same"])


def test_a_kit_never_goes_into_a_folder_that_has_files(cli, kit):
    result = cli("export", "--kit", "-o", kit)
    assert (result.exit_code, "not empty" in result.stderr) == (2, True)
