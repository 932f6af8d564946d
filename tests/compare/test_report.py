"""The report, in a real browser."""

import io
from pathlib import Path

import numpy as np
import pytest
from browser import MARKUP, needs_browser, open_browser
from compare.logs import BLUE, GREEN, RED, SWAP, box, clear, frames, write_log
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from glide.compare import compare
from glide.compare.report import page

pytestmark = needs_browser


class Report:
    def __init__(self, browser, folder):
        self.browser = browser
        browser.get((folder / "index.html").resolve().as_uri())
        self.wait()

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return " ".join(self.all(selector)[0].text.split())

    def wait(self):
        WebDriverWait(self.browser, 30, 0.02).until(lambda _: not self.all("main[aria-busy=true]"))

    def press(self, keys):
        ActionChains(self.browser).send_keys(keys).perform()
        self.wait()

    def colors(self, pane):
        """Those on the screen along the middle of a pane, in order."""
        screenshot = Image.open(io.BytesIO(self.all(f"#pane-{pane} canvas")[0].screenshot_as_png)).convert("RGB")
        row = np.asarray(screenshot)[screenshot.height // 2 + 2, 2:-2] @ [1 << 16, 1 << 8, 1]
        return row[np.flatnonzero(np.diff(row, prepend=-1))].tolist()


@pytest.fixture(scope="module")
def browser():
    with open_browser(1280, 900) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Frames 1 and 2 differ: first in a box that starts at the middle of the screen."""
    root = tmp_path_factory.mktemp("report")
    a, b = (
        write_log(root / name, [*frames(RED), clear(BLUE), box(256, 120, 12, 20, color), SWAP, *frames(color)])
        for name, color in ((f"{MARKUP}.jsonl", RED), ("b.jsonl", GREEN))
    )
    compare(a, b, report=root / "out")
    return root / "out"


@pytest.fixture
def report(browser, folder):
    yield Report(browser, folder)
    assert browser.get_log("browser") == []


def test_it_is_one_file_that_lists_the_frames_that_differ_and_keeps_names_as_text(report, folder):
    assert [path.name for path in folder.iterdir()] == ["index.html"]
    assert report.browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert [button.text.split("\n")[0] for button in report.all("nav button")] == ["Frame 1", "Frame 2"]
    assert MARKUP in report.text("#sides")
    assert MARKUP in report.browser.title
    assert not report.all("img")
    assert "The buffers part in frame 1" in report.text("footer")


def test_zoom_is_unsmoothed_and_the_cursor_reads_both_values(report):
    report.press("++++")
    assert report.text("#zoom") == "400%"
    assert (report.colors("a"), report.colors("b")) == ([BLUE, RED, BLUE], [BLUE, GREEN, BLUE])
    assert len(set(report.colors("difference"))) > 1
    ActionChains(report.browser).move_to_element_with_offset(report.all("#pane-b canvas")[0], 10, 6).perform()
    assert report.text("#position") in ("(257, 129)", "(258, 129)")  # A pane's middle may fall between two pixels.
    assert report.text("#readout").endswith("A 0xf800 (31, 0, 0) #ff0000 B 0x07e0 (0, 63, 0) #00ff00 off by 63 steps")
    ActionChains(report.browser).move_by_offset(-20, 0).perform()
    assert report.text("#readout").endswith("#0000ff equal")
    ActionChains(report.browser).move_to_element(report.all("h1")[0]).perform()


def test_flip_and_slide_go_between_the_sides(report):
    report.press(Keys.ARROW_DOWN)
    report.press("2++")
    assert report.colors("a") == [RED]
    report.press("f")
    assert report.colors("a") == [GREEN]
    report.press("3")
    assert report.colors("a") == [RED, 0xFFFFFF, GREEN]
    report.all("#slider")[0].send_keys(Keys.END)
    assert report.colors("a") == [RED]


def test_frames_without_a_counterpart_or_past_the_limit_are_listed(browser, log, monkeypatch):
    monkeypatch.setattr(page, "MAX_FRAMES_SHOWN", 1)
    compare(log("a", frames(RED)), log("b", frames(RED, GREEN, BLUE)), report="out")
    report = Report(browser, Path("out"))
    assert [figure.is_displayed() for figure in report.all("figure")] == [False, True, False]
    report.press(Keys.ARROW_DOWN)
    assert "use --frames 2" in report.text("#absent")
    assert browser.get_log("browser") == []


def test_an_equal_comparison_replaces_an_old_report(browser, log):
    compare(log("a", frames(RED)), log("b", frames(GREEN)), report="out")
    compare("a.jsonl", "a.jsonl", report="out")
    assert Report(browser, Path("out")).text("h1").startswith("Equal: frame 0")
