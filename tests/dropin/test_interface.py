"""What a compiler, a linker and a loader see, and the calls that never leave the host."""

import ctypes
import struct
import subprocess
from pathlib import Path

import pytest
from dropin import hosts

from glide.api import constants, table
from glide.api.schema import Linkage
from glide.dropin import LIBDIR

SIZES = {
    2: {"GrVertex": 60, "GrState": 312, "GrHwConfiguration": 148, "GrMipMapInfo": 208, "GrMPState": 12},
    3: {"GrResolution": 16},
}
COMMON_SIZES = {"GrTexInfo": 24, "GrLfbInfo_t": 32, "GuNccTable": 112, "Gu3dfInfo": 1064, "GrSstPerfStats_t": 20}


def exported(api):
    return {name for name, call in table.calls(api).items() if call.linkage in (Linkage.DECLARED, Linkage.UNDECLARED)}


def library(api):
    return ctypes.CDLL(str(LIBDIR / f"libglide{api}x.so"))


def test_libdir_prints_the_folder(cli):
    names = {path.name for path in Path(cli("libdir").stdout.strip()).iterdir()}
    assert names >= {"libglide2x.so", "libglide.so.2", "libglide.so", "libglide3x.so", "libglide3.so.3"}


def test_libdir_names_the_package_to_install_when_a_target_has_no_compiler(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    result = cli("libdir", "--target", "i686-linux")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "apt install gcc-i686-linux-gnu" in result.stderr


@pytest.mark.parametrize(("api", "soname"), [(2, "libglide.so.2"), (3, "libglide3.so.3")])
def test_a_library_exports_the_api_and_nothing_else(api, soname):
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", LIBDIR / soname], text=True).splitlines()
    assert {line.split()[2] for line in symbols} == exported(api) | {"softglideBecomeRecorder"}
    assert f"[{soname}]" in subprocess.check_output(["readelf", "-d", LIBDIR / f"libglide{api}x.so"], text=True)


@pytest.mark.parametrize("language", [["-xc", "-std=c89"], ["-xc++"]])
@pytest.mark.parametrize("api", constants.VERSIONS)
def test_the_headers_compile_with_the_right_sizes(api, language):
    names = ["sst1vid", "3dfx", "glidesys", "glide", "glideutl", *(["g3ext"] if api == 3 else [])]
    source = "".join(f"#include <{name}.h>\n" for name in names)
    for name, size in (SIZES[api] | COMMON_SIZES).items():
        source += f"typedef char size_of_{name}[sizeof({name}) == {size} ? 1 : -1];\n"
    flags = ["-pedantic", "-Wall", "-Werror", "-fsyntax-only", f"-I{LIBDIR}/include/glide{api}x"]
    subprocess.run(["cc", *language, *flags, "-"], input=source, text=True, check=True)


@pytest.mark.parametrize("api", constants.VERSIONS)
def test_the_headers_have_what_programs_test_and_name(api):
    guards = ["__GLIDE_H__", "__3DFX_H__", "__GLIDESYS_H__", "__GLIDEUTL_H__", "__SST1VID_H__"]
    source = "#include <glide.h>\n" + "".join(f"#ifndef {name}\n#error {name}\n#endif\n" for name in guards)
    source += "#if !(GLIDE_PLATFORM & GLIDE_OS_UNIX) || GLIDE_PLATFORM & GLIDE_OS_DOS32\n#error platform\n#endif\n"
    if api == 3:  # Programs compile their code for the Voodoo5 in, and choose at run time.
        source += "#include <g3ext.h>\nGrPixelFormat_t format = GR_PIXFMT_ARGB_8888 + GR_CMBX_ITRGB + GR_LOD_LOG2_2048;"
    flags = ["-Wall", "-Werror", "-fsyntax-only", f"-I{LIBDIR}/include/glide{api}x"]
    subprocess.run(["cc", "-xc", *flags, "-"], input=source, text=True, check=True)


def test_dosbox_xs_pass_through_works_and_unloads(tmp_path):
    texture = tmp_path / "two.3df"
    texture.write_bytes(b"3df v1.1\nrgb565\nlod range: 1 2\naspect ratio: 1 1\n" + b"\x12\x34" * 5)
    names = {name for name in exported(2) if not table.calls(2)[name].is_glide_2_1 and not name.startswith("guFb")}
    assert len(names) == 130
    program = hosts.compile_host(hosts.SOURCES / "pass_through.c", tmp_path / "host", link=False)
    hosts.succeed(program, texture, *names, LD_LIBRARY_PATH=LIBDIR)


def load_3df(api, path, content):
    path.write_bytes(content)
    texels = ctypes.create_string_buffer(1 << 18)
    info = ctypes.create_string_buffer(bytes(1048) + struct.pack("P", ctypes.addressof(texels)), 1064)
    if not library(api).gu3dfLoad(bytes(path), info):
        return None
    return struct.unpack_from("6i", info), info.raw[24:1048], texels.raw[: struct.unpack_from("I", info, 1056)[0]]


@pytest.mark.parametrize(("api", "header"), [(2, (4, 1, 7, 6, 1, 14)), (3, (4, 1, 1, 2, 2, 14))])
def test_a_3df_file_is_read_in_each_versions_numbering(tmp_path, api, header):
    text = b"3df v1.1\r\nAP88\r\nlod range: 2 4\r\naspect ratio: 4 1\r\n"
    content = text + struct.pack(">256I6H", *range(256), *range(6))
    expected = header, struct.pack("<256I", *range(256)), struct.pack("<6H", *range(6))
    assert load_3df(api, tmp_path / "a.3df", content) == expected
    assert load_3df(api, tmp_path / "a.3df", content[:20]) is None


@pytest.mark.parametrize(
    ("levels", "ratio", "body", "size", "texels"),
    [
        ("1 2", "1 1", b"abc", (2, 2), b"abc\0\0"),
        ("1 2", "1 1", b"", (2, 2), bytes(5)),
        ("2 2", "6 3", b"ab", (2, 1), b"ab"),
        ("0x10 020", "8 1", b"a" * 32, (16, 2), b"a" * 32),
        ("016 016", "256 32", b"a" * 32, (16, 2), b"a" * 32),
        ("2 1", "1 1", b"ab", (1, 1), b""),
    ],
)
def test_a_3df_file_that_3dfxs_loader_took_is_loaded(tmp_path, capfd, levels, ratio, body, size, texels):
    text = f"3df v1.0\ni8\nlod range: {levels}\naspect ratio: {ratio}\n".encode()
    header, _, loaded = load_3df(2, tmp_path / "a.3df", text + body)
    assert (header[:2], loaded) == (size, texels)
    assert ("bytes early" in capfd.readouterr().err) == (len(body) < len(texels))


def test_runs_cross_rows_and_are_split():
    pixels, words = b"\x01\x80" * 32769 + b"\x02\x00", ctypes.create_string_buffer(12)
    assert library(2).guEncodeRLE16(None, pixels, 16385, 2) == library(2).guEncodeRLE16(words, pixels, 16385, 2) == 12
    assert struct.unpack("<3I", words) == (0x7FFF8001, 0x00028001, 0x00010002)
