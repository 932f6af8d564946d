import time
from collections import defaultdict
from pathlib import Path

import pytest
from rich import box
from rich.console import Console
from rich.table import Table

import glide
from glide.traces.bench import open_loop

TABLES = pytest.StashKey[dict]()


def _absolute(path):
    return Path(path).absolute()  # The tests run in another folder.


def pytest_addoption(parser):
    parser.addoption("--games", type=_absolute, metavar="DIR", help="a folder of recordings to benchmark")
    parser.addoption("--against", type=_absolute, metavar="GLIDE", help="the `glide` command of another installation")


def pytest_configure(config):
    config.stash[TABLES] = defaultdict(list)


@pytest.fixture
def report(request):
    """Adds a row, given as {heading: cell}, to a table that is printed when the run ends."""
    return lambda title, row: request.config.stash[TABLES][title].append(row)


@pytest.fixture
def best_seconds(benchmark):
    """Benchmarks a function, and gives the time of its fastest run."""

    def measure(function):
        if benchmark.disabled:
            start = time.perf_counter()
            benchmark(function)
            return time.perf_counter() - start
        benchmark(function)
        return benchmark.stats["min"]

    return measure


@pytest.fixture
def frame_seconds(best_seconds):
    """Benchmarks a trace as `glide bench` does, and gives the time of a frame."""

    def measure(trace, threads=1):
        with open_loop(trace, threads=threads) as loop:
            frames = loop.play()
            return best_seconds(loop.play) / frames

    return measure


@pytest.fixture
def scene_figures(best_seconds):
    """Benchmarks a scene as each camera sees it, its geometry included, and gives the cells of a report's row."""

    def measure(renderer, cameras, threads):
        with renderer.open_card(threads=threads) as card:

            def draw_all():
                for camera in cameras:
                    renderer.draw(card, camera)
                    card.swap()

            draw_all()
            triangles = card.grTriStats()[0] // len(cameras)
            seconds = best_seconds(draw_all) / len(cameras)
        row = {"Threads": threads, "Triangles drawn": f"{triangles:,}"}
        return row | {"ms a frame": f"{1000 * seconds:.1f}", "fps": f"{1 / seconds:.0f}"}

    return measure


@pytest.fixture
def recording(tmp_path):
    """A card, and the trace that it is writing."""
    path = tmp_path / "scene.gtrace"
    with glide.Card(threads=1, record=path) as card:
        yield card, path


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    console = Console(width=120, color_system=None)
    for title, rows in config.stash[TABLES].items():
        table = Table(*rows[0], box=box.MARKDOWN)
        for column in table.columns[1:]:
            column.justify = "right"
        for row in rows:
            table.add_row(*map(str, row.values()))
        with console.capture() as text:
            console.print(table)
        terminalreporter.section(title)
        terminalreporter.write(text.get())
