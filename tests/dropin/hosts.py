"""Compiling and running C hosts."""

import os
import re
import subprocess
import time
from pathlib import Path

import jinja2

from glide.api import schema, table
from glide.dropin import LIBDIR
from glide.traces import open_trace

ROOT = Path(__file__).parents[2]
SOURCES = Path(__file__).parent / "c"
TIMEOUT = 120  # Only against a hang.


def compile_host(source, output, *, api=2, compiler="cc", libdir=LIBDIR, link=True):
    """As the manual says to, but with the libraries' folder built in."""
    flags = [f"-L{libdir}", f"-Wl,-rpath,{libdir}", f"-lglide{api}x"] if link else []
    libraries = [f"-I{libdir}/include/glide{api}x", *flags, "-lm", "-ldl", "-pthread"]
    if "ASAN_OPTIONS" in os.environ:  # The sanitizer's runtime comes by LD_PRELOAD.
        libraries.append("-Wl,--allow-shlib-undefined")
    subprocess.run([compiler, "-O1", "-Wall", "-Werror", source, *libraries, "-o", output], check=True)
    return output


def write_player_source(folder, api):
    """A host that plays a file made by `write_stream`."""
    template = jinja2.Template((SOURCES / "player.c.j2").read_text(), trim_blocks=True)
    source = folder / f"player{api}.c"
    source.write_text(template.render(vars(schema), api=api, calls=table.calls(api).values(), by_name=table.calls(api)))
    return source


def compile_player(folder, api, **options):
    source = write_player_source(folder, api)
    return compile_host(source, source.with_suffix(""), api=api, **options)


def write_stream(trace_path, output):
    """Gives the trace's version of Glide."""
    with open_trace(trace_path) as trace:
        output.write_bytes(b"".join(bytes(batch.records) for batch in trace.batches()))
        return trace.api


def scenarios(name):
    return re.findall(r"^SCENARIO\((\w+)\)", (SOURCES / f"{name}.c").read_text(), re.MULTILINE)


def environment(**settings):
    """No PATH, no display and no Python variables: the library must need none of them."""
    for_sanitizers = ("SAN_OPTIONS", "LD_PRELOAD", "GLIDE_PYTHON")
    kept = {name: value for name, value in os.environ.items() if name.endswith(for_sanitizers)}
    return kept | {name: str(value) for name, value in settings.items()}


def run(*command, **settings):
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=TIMEOUT)


def succeed(*command, **settings):
    result = run(*command, **settings)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def start(*command, **settings):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment(**settings), text=True, bufsize=1, **pipes)


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
