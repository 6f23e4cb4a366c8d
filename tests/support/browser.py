"""The system's Chromium, through Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.broker import PATIENCE

_running = []


@contextmanager
def chromium():
    """Pages opened meanwhile share this browser, which is slow to start. They share no storage."""
    if _running:
        yield _running[0]
        return
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Chromium is not installed; on Debian: apt install chromium"
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=path))
        try:
            yield _running[0]
        finally:
            _running.pop().close()


@contextmanager
def open_page(url, width=1024, height=600, prepare=None, **options):
    """Yields a touch screen. A script's error or a breach of the CSP fails the test.

    `prepare(page)` runs before the page is loaded.
    """
    problems = []

    def note(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    with chromium() as browser:
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, has_touch=True, **options)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", note)
        if prepare:
            prepare(page)
        page.goto(url)
        try:
            yield page
        finally:
            page.close()
            assert not problems, problems


class Finger:
    """Works the panel by touch alone."""

    def __init__(self, page):
        self.page = page

    def touch(self, selector):
        self.page.locator(f"body > :not([inert]) {selector}").tap()

    def do(self, *names):
        for name in names:
            self.touch(f'[data-do="{name}"]')

    def pick(self, value):
        self.touch(f'[data-pick="{value}"]')

    def choose(self, value):
        self.touch(f'[data-choice="{value}"]')

    def type(self, text):
        for key in text:
            self.touch(f'[data-key="{key}"]')

    def sign(self, staff_id, pin):
        self.touch(f'[data-person="{staff_id}"]')
        self.type(pin)
        self.do("sign-in")

    def reads(self, sentence):
        expect(self.page.locator("#prompt h1")).to_have_text(sentence)
