"""A real browser, which can reach nothing but this machine."""

import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver

needs_browser = pytest.mark.skipif(not shutil.which("chromedriver"), reason="chromium-driver is not installed")

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}<!--<script>"


@contextmanager
def open_browser(width, height):
    options = webdriver.ChromeOptions()
    # Containers give Chromium neither the namespaces for its sandbox nor much shared memory.
    for flag in "headless", "no-sandbox", "disable-dev-shm-usage", f"window-size={width},{height}", "no-proxy-server":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as chrome:
        yield chrome
