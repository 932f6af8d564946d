"""What the DLLs export and import. This needs MinGW, but not Wine."""

import re
import shutil
import subprocess

import pytest

from glide.api import table
from glide.dropin import LIBDIR
from glide.dropin.build import TARGETS, WINDOWS_TARGETS
from glide.dropin.libraries import target_libdir
from glide.errors import UsageError

DLLS = [(target, name) for target in WINDOWS_TARGETS for name in TARGETS[target].platform.file_names]

# What 3dfx's import libraries have beside the calls of their headers, as docs/reference/windows.md lists it.
PCI = """Close@0 DeviceExists@4 FindCard@12 FindCardMulti@16 FindFreeMTRR@4 FindMTRRMatch@16 GetConfigData@20 MapCard@20
MapCardMulti@24 MapPhysicalToLinear@12 Open@0 SetConfigData@20 SetMTRR@16 UnmapPhysical@8 GetErrorCode@0
GetErrorString@0 LinearRangeSetPermission@12 OutputDebugString@4 SetPassThroughBase@8"""
OTHER_NAMES = {
    "glide.dll": """grSstOpen@24 grSstPassthruMode@4 grLfbGetReadPtr@4 grLfbGetWritePtr@4 grLfbWriteMode@4 grLfbOrigin@4
        grLfbBypassMode@4 grLfbBegin@0 grLfbEnd@0 grSplash@0 guFbReadRegion@24 guFbWriteRegion@24""",
    "glide2x.dll": re.sub(r"(\S+)", r"pci\1", PCI) + " grSstWinOpen@28 grSplash@20 ConvertAndDownloadRle@64",
    "glide3x.dll": re.sub(r"(\S+)", r"pci\1", PCI)
    + " grCheckForRoom@4 grSstConfigPipeline@12 grSetNumPendingBuffers@4 grSstVidMode@8 grStippleMode@4",
}


@pytest.fixture(scope="module")
def objdump(tmp_path_factory):
    if not all(shutil.which(TARGETS[target].compilers[0]) for target in WINDOWS_TARGETS):
        pytest.skip("needs gcc-mingw-w64-i686 and gcc-mingw-w64-x86-64")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        folders = {target: target_libdir(target) for target in WINDOWS_TARGETS}
    return lambda option, target, name: subprocess.check_output(
        ["x86_64-w64-mingw32-objdump", option, folders[target] / name], text=True
    )


@pytest.mark.parametrize(("target", "name"), DLLS)
def test_a_dll_exports_every_name_of_3dfx_with_its_decoration(objdump, target, name):
    exported = set(re.findall(r"^\t\[ *\d+\] (\S+)$", objdump("-p", target, name), re.MULTILINE))
    calls = table.calls(3 if "3" in name else 2).values()
    declared = {f"{call.name}@{4 * len(call.params)}" for call in calls if call.linkage.name == "DECLARED"}
    if name == "glide.dll":
        declared.remove("grSplash@20")
    assert {f"_{each}" for each in declared | set(OTHER_NAMES[name].split())} - exported == set()


@pytest.mark.parametrize(("target", "name"), DLLS)
def test_a_dll_needs_only_what_every_windows_has(objdump, target, name):
    needed = re.findall(r"DLL Name: (\S+)", objdump("-p", target, name))
    assert {each.lower() for each in needed} == {"kernel32.dll", "user32.dll", "gdi32.dll", "msvcrt.dll"}


def test_a_missing_compiler_is_named_with_its_package(monkeypatch, tmp_path):
    if (LIBDIR / "i686-windows").is_dir():
        pytest.skip("this package has the DLLs")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match=r"apt install gcc-mingw-w64-i686$"):
        target_libdir("i686-windows")
