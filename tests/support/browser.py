"""The system's Chromium, through Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.broker import PATIENCE


@contextmanager
def open_page(url, width=1024, height=600):
    """Yields a touch screen. A script's error or a breach of the CSP fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed; on Debian: apt install chromium"
    expect.set_options(timeout=PATIENCE * 1000)
    problems = []

    def note(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": height}, has_touch=True)
        page.on("pageerror", problems.append)
        page.on("console", note)
        page.goto(url)
        yield page
        browser.close()
    assert not problems
