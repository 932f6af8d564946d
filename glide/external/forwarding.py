"""Recording a program in front of an external library (docs/reference/external.md)."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from glide.api.constants import VERSIONS
from glide.dropin import LIBDIR, build
from glide.dropin.libraries import target_libdir
from glide.errors import UsageError
from glide.external.build import NATIVE, forwarder_folder
from glide.external.library import Library, find_library
from glide.files import StrPath
from glide.platform import system


class Forwarding(NamedTuple):
    """`variables` go in the program's environment, over any others. `folder` has the forwarding libraries."""

    variables: dict[str, str]
    folder: Path


@contextmanager
def forwarding_to(path: StrPath, environment: Mapping[str, str]) -> Iterator[Forwarding]:
    """`path` is a library, or a folder that has one for either version of Glide or for both."""
    libraries = _libraries_in(Path(path))
    first = next(iter(libraries.values()))
    if any(library.target != first.target for library in libraries.values()):
        raise UsageError(f"{path}: its libraries are for different systems. Name one of them")
    own_folder = LIBDIR if first.target == NATIVE else target_libdir(first.target)
    platform = build.LINUX if first.target == NATIVE else build.TARGETS[first.target].platform
    folder = forwarder_folder(first.target)
    search_path = "WINEPATH" if first.is_dll and sys.platform != "win32" else system.library_path_variable()
    separator = ";" if first.is_dll else os.pathsep
    variables = {search_path: separator.join(filter(None, [str(folder), environment.get(search_path)]))}
    with tempfile.TemporaryDirectory(prefix="softglide-", ignore_cleanup_errors=True) as scratch:
        for api, library in libraries.items():
            # The recorder is a copy, so that it stays apart from the other library even if that is ours too.
            recorder = Path(scratch, f"recorder{api}{'.dll' if first.is_dll else '.so'}")
            shutil.copy(own_folder / platform.libraries[api][0][0], recorder)
            variables |= {f"GLIDE_LIBRARY_{api}": str(library.path), f"GLIDE_RECORDER_{api}": str(recorder)}
        yield Forwarding(variables, folder)


def _libraries_in(path: Path) -> dict[int, Library]:
    found = {}
    for api in VERSIONS:
        with suppress(UsageError):
            found[api] = find_library(path, api)
    return found or {2: find_library(path, 2)}  # That raises the error which says why there is none.
