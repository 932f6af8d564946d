"""The inspector, in a real browser."""

import io
import json

import numpy as np
import pytest
from browser import MARKUP, needs_browser, open_browser
from call_logs import write_log as write_titled_log
from compare.logs import BLUE, GREEN, RED, SWAP, box_in_halves, call, clear, frames, start, write_log
from inspector.hunt import FLOOR_CALL, STRAY_CALL, write_hunt
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from glide.traces import TraceWriter, open_trace, replay
from glide.traces.convert import convert

pytestmark = needs_browser


class Page:
    """Each action waits until the page has caught up. Elements are built again often, so text is read by script."""

    def __init__(self, browser, url):
        self.browser = browser
        browser.get("about:blank")
        browser.get(url)
        self.wait()

    def wait(self, condition=lambda: True):
        is_ready = lambda _: not self.all("body[aria-busy=true]") and condition()  # noqa: E731
        WebDriverWait(self.browser, 60, 0.02).until(is_ready)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText)"
        return [" ".join(text.split()) for text in self.browser.execute_script(script, selector)]

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, text=""):
        self.wait(lambda: any(text in one for one in self.texts(selector)))
        position = next(at for at, one in enumerate(self.texts(selector)) if text in one)
        self.all(selector)[position].click()
        self.wait()

    def click_pixel(self, x, y):
        """The picture must be 512x384, and in the middle at 100%."""
        ActionChains(self.browser).move_to_element_with_offset(self.canvas("a"), x - 256, y - 192).click().perform()
        self.wait()

    def press(self, keys, shift=False):
        actions = ActionChains(self.browser)
        (actions.key_down(Keys.SHIFT) if shift else actions).send_keys(keys).key_up(Keys.SHIFT).perform()
        self.wait()

    def canvas(self, pane):
        return self.all(f"#pane-{pane} canvas")[0]

    def middle_row(self, pane="a"):
        screenshot = Image.open(io.BytesIO(self.canvas(pane).screenshot_as_png)).convert("RGB")
        row = np.asarray(screenshot)[screenshot.height // 2]
        row = np.where(row == 254, 255, row)  # The gamma table makes full brightness 254.
        return (row @ [1 << 16, 1 << 8, 1]).tolist()

    def color(self, pane="a"):
        """That near the middle of a pane, off the diagonal of an outline."""
        row = self.middle_row(pane)
        return row[len(row) // 2 - 12]


@pytest.fixture(scope="module")
def browser():
    with open_browser(1440, 960) as chrome:
        yield chrome


@pytest.fixture
def visit(browser, serve):
    def visit(*sides, view="", **options):
        return Page(browser, serve(*sides, **options).launch_url + view)

    yield visit
    log = browser.get_log("browser")
    browser.get("about:blank")
    assert log == []


@pytest.fixture
def faulty(tmp_path):
    return write_hunt(tmp_path / "faulty.jsonl")


def test_a_hunt_leads_from_a_thumbnail_to_the_faulty_call(visit, faulty, browser):
    page = visit(faulty)
    page.wait(lambda: len(page.all("#filmstrip img[src]")) == 4)
    thumbnails = [Image.open(io.BytesIO(one.screenshot_as_png)).convert("RGB") for one in page.all("#filmstrip img")]
    middles = [one.getpixel((one.width // 2, one.height // 2)) for one in thumbnails]
    (frame,) = [number for number, (red, green, _) in enumerate(middles) if red > green]
    assert page.color() == GREEN
    page.click("#filmstrip .number", str(frame))
    assert (frame, page.color()) == (2, RED)

    page.click_pixel(220, 170)
    assert page.texts(".touch .outcome") == ["writes color, aux"] * 3
    assert any(text.startswith("depth test") and "ALWAYS" in text for text in page.texts(".touch[open] .stage"))
    page.click("#panel button", "Go to its draw")
    assert page.text("#list [aria-current=true]").startswith(f"{FLOOR_CALL} grDrawPolygonVertexList")

    page.click("#tabs button", "State")
    (change,) = [text for text in page.texts(".changes .value") if "ALWAYS" in text]
    assert "LESS" in change
    page.click(".changes .setter button", str(STRAY_CALL))
    assert page.text("#list [aria-current=true]") == f"{STRAY_CALL} grDepthBufferFunction(ALWAYS)"
    assert page.color() == GREEN

    browser.back()
    page.wait(lambda: page.text("#place") == f"after call {FLOOR_CALL}")
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map((one) => one.name)")
    assert {name.startswith(browser.current_url.partition("#")[0]) for name in loaded} == {True}


def test_keys_step_and_zoom_and_the_address_brings_the_view_back(visit, faulty, browser):
    page = visit(faulty, view=f"#call={STRAY_CALL}")
    assert page.text("#filmstrip [aria-current=true] .number") == "2"
    page.press(Keys.ARROW_UP, shift=True)
    assert (page.text("#place"), page.color()) == (f"after call {STRAY_CALL - 2}", GREEN)
    outlined = set(page.middle_row())
    page.press("h++")
    assert set(page.middle_row()) == {BLUE, GREEN} < outlined
    page.press("d")
    assert page.color() not in (0, 0xFFFFFF, GREEN)
    page.press(Keys.PAGE_DOWN + "o]]]")
    page.wait(lambda: "tab=textures" in browser.current_url)

    again = Page(browser, browser.current_url)
    assert (again.text("#zoom"), again.color()) == ("300%", 0x1E8CAA)
    assert again.texts(".texture[open] .choices button") == ["4x4", "2x2", "1x1"]
    assert (again.text(".texture[open] h2"), len(again.all(".memory canvas"))) == ("PALETTE", 2)
    again.press(Keys.ARROW_RIGHT + "c")
    assert (again.text("#place"), again.color()) == ("end of frame", GREEN)


def test_two_sides_stay_in_step_and_a_key_goes_to_where_they_part(visit, faulty, tmp_path):
    page = visit(write_hunt(tmp_path / "good.jsonl", faulty=False), faulty, view="#outline=0")
    page.press("p")
    assert (page.text("#place"), page.text("#verdict")) == (f"after call {FLOOR_CALL}", "1 frame differs")
    assert page.texts("#filmstrip .different .number") == ["2"]
    assert (page.color("a"), page.color("b"), page.text("#picture-notes")) == (GREEN, RED, "6,000 pixels differ here")
    page.click("#panel .link", "pixel (200, 160)")
    assert page.text("#panel .differences h2") == "THE HISTORIES PART AT DEPTH TEST"
    page.click("#tabs button", "Cause")
    page.click("#panel .differences .place:last-child .link")
    assert page.text("#side-choice [aria-pressed=true]") == "B"
    assert page.text("#list [aria-current=true]") == f"{STRAY_CALL} grDepthBufferFunction(ALWAYS)"
    assert (page.color("b"), page.text("#picture-notes")) == (GREEN, "The sides are equal here")


def test_40000_rows_can_be_scrolled_and_searched_with_few_elements(visit, tmp_path, browser):
    small = write_log(tmp_path / "small.jsonl", [*box_in_halves(5, 5, 2, 2, RED), call("grDepthBiasLevel", 123), SWAP])
    with open_trace(small) as trace:
        *opening, triangle, _, rare, swap = (bytes(one.records) for one in trace.calls())
    with TraceWriter(tmp_path / "long.gtrace", 2) as writer:
        writer.write(b"".join([*opening, triangle * 30_000, rare, triangle * 9_994, swap]))
    page = visit(tmp_path / "long.gtrace")
    page.click("#fold")
    assert page.text("#list-facts") == "40,000 calls in 4 groups"
    browser.execute_script("document.querySelector('#list').scrollTop = 1e9")
    page.wait(lambda: page.texts("#list .row")[-1] == "39999 grBufferSwap(interval=1)")
    assert len(page.all("#list [data-item]")) < 100
    before = page.texts("#list .index")
    browser.execute_script("document.querySelector('#list').scrollTop -= 220")
    page.wait(lambda: page.texts("#list .index")[:20] == [str(int(index) - 10) for index in before[:20]])
    page.press("/depthbias 123")
    assert page.texts("#list .row") == ["30004 grDepthBiasLevel(level=123)"]
    page.press(Keys.ESCAPE + "/20,000" + Keys.ENTER)
    page.wait(lambda: page.texts("#list [aria-current=true] .index") == ["20000"])


def test_a_register_trace_can_be_searched_and_saved(visit, faulty, tmp_path, browser):
    convert(faulty, tmp_path / "bus.vood")
    page = visit(tmp_path / "bus.vood", view="#frame=2&search=fbzmode+always&x=220&y=170")
    assert "depth_function=ALWAYS" in page.text("#list .row")
    page.press("g")
    assert page.text("#place").startswith("after record")
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.press("s")
    page.wait((saved := tmp_path / "bus-frame-2.vood.xz").exists)
    assert [frame.color[170, 220] for frame in replay(saved)] == [0xF800]


def test_a_damaged_trace_shows_its_good_frames_and_its_text_stays_text(visit, tmp_path, browser):
    calls = [*start(), *frames(RED), clear(GREEN), json.dumps({"call": MARKUP[:30], "args": []})]
    page = visit(
        write_titled_log(tmp_path / f"{MARKUP}.jsonl", calls, title=f"title {MARKUP}"), view=f"#search={MARKUP}"
    )
    page.wait(lambda: page.text("#problems"))
    assert f"{MARKUP}.jsonl:9" in page.text("#problems")
    assert f"title {MARKUP}" in page.text("#sides")
    assert MARKUP in browser.title
    assert page.color() == RED
    page.press(Keys.ARROW_RIGHT)
    assert page.color() == GREEN
    assert MARKUP in page.text("#list-facts")
    assert len(page.all("img")) == 3  # The icon and two thumbnails.
