"""Builds the native parts. The project's metadata is in pyproject.toml."""

import os
import runpy
import shlex
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NATIVE = Path("cext")
GENERATED = Path("build/generated")
LIBDIR = Path("glide/dropin/lib")
DROPIN = runpy.run_path(str(NATIVE / "dropin/build.py"))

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


def generate_sources() -> None:
    """Write the files that follow from the register and API tables."""
    DROPIN["import_tables_alone"]()
    GENERATED.mkdir(parents=True, exist_ok=True)
    for generator in sorted(NATIVE.glob("generate/*.py")):
        for name, text in runpy.run_path(str(generator))["sources"]().items():
            path = Path(name) if name.startswith("glide/") else GENERATED / name  # Python goes in its package.
            if not path.exists() or path.read_text() != text:  # An untouched file rebuilds nothing.
                path.write_text(text)


def extension(name: str, source: Path, *flags: str) -> Extension:
    headers: list[Path] = []
    if "# distutils: language = c++" in source.read_text():
        flags = (*KERNEL_FLAGS, *flags)
        headers = sorted(NATIVE.glob("**/*.hpp"))  # Cython sees those that a .pxd names, but not what they include.
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(NATIVE), str(GENERATED)],
        extra_compile_args=[*COMPILE_FLAGS, *flags],
        depends=[str(path) for path in headers],
    )


def extensions() -> list[Extension]:
    """Each .pyx opens by naming its module."""
    found = []
    for source in sorted(NATIVE.glob("**/*.pyx")):
        if source.parent.name == "dropin" and sys.platform != "linux":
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
        if sys.platform == "linux":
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

    def build_dropin_libraries(self) -> None:
        """These are plain shared objects, and no Python modules."""
        folder = LIBDIR if self.inplace else self.build_lib / LIBDIR
        compiler = os.environ.get("CC", sysconfig.get_config_var("CC"))
        command = shlex.split(f"{compiler} {os.environ.get('CFLAGS', '')} {os.environ.get('LDFLAGS', '')}")
        DROPIN["build_libraries"](folder, Path(self.build_temp), command)
        DROPIN["install_launcher"](folder, sys.executable if self.inplace else "")


if __name__ == "__main__":  # Cython's worker processes may import this file.
    generate_sources()
    setup(
        cmdclass={"build_ext": BuildNativeParts},
        ext_modules=extensions(),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
