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

# Floats are float32 operations, one rounding each, and integers wrap as the chip's do.
COMPILE_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fwrapv", "-fno-strict-aliasing"]
# GCC 12 can address a store from a null base, and then deletes the function that makes it as unreachable.
COMPILE_FLAGS += ["-fno-delete-null-pointer-checks"]
# The chip's kernels keep some work in scalar registers on purpose, and the compiler must not vectorise it back.
KERNEL_FLAGS = ["-std=c++17", "-fno-tree-slp-vectorize", "-Wno-unused-function"]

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
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def generate_sources() -> None:
    """Write the files that follow from the tables. Python modules go in their package."""
    for generator in sorted(NATIVE.glob("generate/*.py")):
        for name, text in runpy.run_path(str(generator))["sources"]().items():
            write_if_changed(Path(name) if name.startswith("glide/") else GENERATED / name, text)


def dropin_platform() -> Any:
    """Says how the drop-in libraries are built for this system. It is None if the system has none."""
    return import_module("glide.dropin.build").PLATFORMS.get(sys.platform)


def extension(name: str, source: Path, *flags: str) -> Extension:
    sources, headers = [source], []
    if source.parent.name == "dropin":  # The device uses the same system calls as the libraries.
        sources.append(source.parent / dropin_platform().source)
    if source.parent.name in ("dropin", "utilities"):
        headers = [*source.parent.glob("**/*.h"), NATIVE / "lengths.h", GENERATED / "library_constants.h"]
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
        if source.parent.name == "dropin" and not dropin_platform():
            continue
        name = source.read_text().splitlines()[0].removeprefix("# module: ")
        if not name.endswith("_avx2"):
            found.append(extension(name, source))
        elif sysconfig.get_platform().endswith("x86_64"):
            found.append(extension(name, source, "-mavx2", "-mbmi", "-mbmi2"))
    return found


class BuildNativeParts(build_ext):
    def run(self) -> None:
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
        self.install_device_script(folder)

        compiler = os.environ.get("CC", sysconfig.get_config_var("CC"))
        command = shlex.split(f"{compiler} {os.environ.get('CFLAGS', '')} {os.environ.get('LDFLAGS', '')}")
        stamp, digest = folder / "built-from", build.source_digest(folder, command)
        libraries = [folder / name for names in dropin_platform().file_names.values() for name in names]
        if not (all(path.exists() for path in [stamp, *libraries]) and stamp.read_text() == digest):
            stamp.unlink(missing_ok=True)
            build.compile_libraries(folder, folder, dropin_platform(), command)
            stamp.write_text(digest)

    def install_device_script(self, folder: Path) -> None:
        """Only a build in place knows which Python will run the device."""
        shutil.copy(NATIVE / f"dropin/os/{sys.platform}-device.sh", folder / "glide-device")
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
