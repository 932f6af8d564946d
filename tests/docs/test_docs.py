"""The manual's code runs and prints what the manual shows, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page for pattern in ("*.md", "docs/**/*.md", "tests/*/*.md", "traces/*.md") for page in ROOT.glob(pattern)
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def program(page):
    """One Python program that runs a page's python blocks and its console blocks' commands, in order."""
    steps = []
    for block in tokens(page):
        if block.type == "fence" and block.info == "python":
            source = "\n" * (block.map[0] + 1) + block.content  # So that a traceback has the page's line numbers.
            steps.append(f"exec(compile({source!r}, {str(page)!r}, 'exec'))")
        elif block.type == "fence" and block.info == "console":
            shell = ["bash", "-exc", "\n".join(COMMAND.findall(block.content))]
            steps.append(f"__import__('subprocess').run({shell!r}, check=True)")
    return "\n".join(steps)


def shown_output(page):
    """The pieces of output in a page's console blocks. An ellipsis stands for anything."""
    text = "".join(block.content for block in tokens(page) if block.type == "fence" and block.info == "console")
    return [piece.strip() for piece in re.split("[\n…]", COMMAND.sub("", text))]


def page_id(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)], ids=page_id)
def test_the_code_of_a_page_runs(page, tmp_path):
    for folder in "cext", "docs", "examples", "tests", "traces":
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    commands = tmp_path / ".bin"
    commands.mkdir()
    for name, arguments in ("python", ""), ("glide", "-m glide"), ("pytest", "-m pytest"):
        (commands / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        (commands / name).chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    environment["PATH"] = f"{commands}{os.pathsep}{environment['PATH']}"
    run = subprocess.run(
        [sys.executable, "-c", program(page)],
        cwd=tmp_path,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert [piece for piece in shown_output(page) if piece not in run.stdout] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_links_of_a_page_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    links = [token.attrs.get("href") or token.attrs.get("src") for token in inline]
    for link in links:
        if link and "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link
