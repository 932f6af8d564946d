"""Builds the native parts. The project's metadata is in pyproject.toml."""

import os
import runpy
import shlex
import shutil
import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NATIVE = Path("cext")
GENERATED = Path("build/generated")
LIBDIR = Path("glide/dropin/lib")

# The machine to build for, such as linux and x86_64, win and amd64, or macosx and arm64. It may not be this one.
SYSTEM, *_, PROCESSOR = sysconfig.get_platform().split("-")

# Floats are float32 operations, one rounding each, and integers wrap as the chip's do.
COMPILE_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fwrapv", "-fno-strict-aliasing"]
# GCC 12 can address a store from a null base, and then deletes the function that makes it as unreachable.
COMPILE_FLAGS += ["-fno-delete-null-pointer-checks"]
# The chip's kernels keep some work in scalar registers on purpose, and the compiler must not vectorise it back.
KERNEL_FLAGS = ["-std=c++17", "-fno-tree-slp-vectorize", "-Wno-unused-function"]
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2"]
if SYSTEM == "win":  # There GCC takes the stack to be aligned for AVX when it is not (its bug 54412).
    AVX2_FLAGS += ["-Wa,-muse-unaligned-vector-move"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": "SOFTGLIDE_CHECK_BOUNDS" in os.environ,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}


def allow_imports_before_build() -> None:
    """Let single modules be imported without their packages' __init__, which needs what is still to be built."""
    for package in "glide", "hw":
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(Path(package).resolve())]


def write_if_changed(path: Path, text: str) -> None:
    """An untouched file causes no rebuild."""
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def generate_sources() -> None:
    """Write the files that follow from the tables. Python modules go in their package."""
    for generator in sorted(NATIVE.glob("generate/*.py")):
        for name, text in runpy.run_path(str(generator))["sources"]().items():
            write_if_changed(Path(name) if name.startswith("glide/") else GENERATED / name, text)


def dropin_platform() -> Any:
    """Says how the drop-in libraries are built for this system. It is None if the system has none."""
    build = import_module("glide.dropin.build")
    return {"linux": build.LINUX, "win": build.WINDOWS_64}.get(SYSTEM)


def extension(name: str, source: Path, *flags: str) -> Extension:
    sources, headers = [source], []
    if source.parent.name == "dropin":  # The device uses the same system calls as the libraries.
        sources += [source.parent / name for name in dropin_platform().device_sources]
    if source.parts[1] in ("dropin", "utilities"):
        headers = [*Path(*source.parts[:2]).glob("**/*.h"), NATIVE / "lengths.h", GENERATED / "library_constants.h"]
    if "# distutils: language = c++" in source.read_text():
        flags = (*KERNEL_FLAGS, *flags)
        headers = sorted(NATIVE.glob("**/*.hpp"))  # Cython sees those that a .pxd names, but not what they include.
    return Extension(
        name,
        [str(path) for path in sources],
        include_dirs=[str(NATIVE), str(GENERATED)],
        extra_compile_args=[*COMPILE_FLAGS, *flags],
        depends=[str(path) for path in headers],
    )


def extensions() -> list[Extension]:
    """Each .pyx opens by naming its module."""
    found = []
    for source in sorted(NATIVE.glob("**/*.pyx")):
        if source.parts[1] == "dropin" and not dropin_platform():
            continue
        name = source.read_text().splitlines()[0].removeprefix("# module: ")
        if not name.endswith("_avx2"):
            found.append(extension(name, source))
        elif PROCESSOR in ("x86_64", "amd64"):
            found.append(extension(name, source, *AVX2_FLAGS))
    return found


def compile_if_changed(libdir: Path, folder: Path, platform: Any, compiler: list[str]) -> None:
    build = import_module("glide.dropin.build")
    stamp, digest = folder / "built-from", build.source_digest(libdir, compiler)
    if not (
        all((folder / name).exists() for name in [stamp.name, *platform.file_names]) and stamp.read_text() == digest
    ):
        folder.mkdir(exist_ok=True)
        stamp.unlink(missing_ok=True)
        build.compile_libraries(libdir, folder, platform, compiler)
        stamp.write_text(digest)


class BuildNativeParts(build_ext):
    def run(self) -> None:
        if sys.platform == "win32":
            sys.exit("Visual C++ cannot compile softglide. Install its wheel for Windows: see docs/windows.md.")
        self.translate()
        super().run()
        self.copy_sample_trace()
        if dropin_platform():
            self.build_dropin_libraries()

    def translate(self) -> None:
        """Cython runs here, so that reading the metadata or making an sdist does not wait for it."""
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=[".", str(NATIVE), str(GENERATED)],
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
        )
        for module, result in zip(self.extensions, translated, strict=True):
            module.sources, module.depends, module.language = result.sources, result.depends, result.language

    def package_path(self, path: Path) -> Path:
        return path if self.inplace else self.build_lib / path

    def copy_sample_trace(self) -> None:
        """The package carries one of the sample traces, for `glide sample`."""
        target = self.package_path(Path("glide/traces/sample.gtrace"))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        shutil.copyfile("traces/lake.gtrace", target)

    def build_dropin_libraries(self) -> None:
        """These are plain shared objects, and not Python modules."""
        build, folder = import_module("glide.dropin.build"), self.package_path(LIBDIR)
        shutil.rmtree(folder / "source", ignore_errors=True)  # A file that has been renamed must not be compiled twice.
        for name, text in runpy.run_path(str(NATIVE / "generate/libraries.py"))["library_files"](GENERATED).items():
            write_if_changed(folder / name, text)
        shutil.copytree(GENERATED / "windows", folder / "source/os/windows", dirs_exist_ok=True)

        players, package = import_module("glide.external.build"), self.package_path(Path("glide/external"))
        if SYSTEM == "win":
            for name in build.WINDOWS_TARGETS:
                compile_if_changed(folder, folder / name, build.TARGETS[name].platform, build.find_compiler(name))
                players.prebuild(folder, package, name, build.find_compiler(name))
        else:
            self.install_device_script(folder)
            compiler = os.environ.get("CC", sysconfig.get_config_var("CC"))
            command = shlex.split(f"{compiler} {os.environ.get('CFLAGS', '')} {os.environ.get('LDFLAGS', '')}")
            compile_if_changed(folder, folder, dropin_platform(), command)
            players.prebuild(folder, package, players.NATIVE, command)

    def install_device_script(self, folder: Path) -> None:
        """Only a build in place knows which Python will run the device."""
        shutil.copy(NATIVE / "dropin/os/linux-device.sh", folder / "glide-device")
        name = f"python{sys.version_info.major}.{sys.version_info.minor}"
        built_by = shlex.quote(sys.executable if self.inplace else "")
        write_if_changed(folder / "glide-device.conf", f"python_name={name}\nbuilt_by={built_by}\n")


if __name__ == "__main__":  # Cython's worker processes may import this file.
    allow_imports_before_build()
    generate_sources()
    setup(
        cmdclass={"build_ext": BuildNativeParts},
        ext_modules=extensions(),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
