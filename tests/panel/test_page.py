from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.daemon import PIN, RunningTable


def test_a_round_and_a_void_by_touch(tmp_path, broker):
    with RunningTable(tmp_path, broker, "baccarat") as table, open_page(table.url) as page:
        prompt = page.locator("#prompt")

        def tap(name, **fields):
            page.get_by_role("button", name=name, exact=True).click(delay=450)  # no double tap
            for field, value in fields.items():
                page.locator(f"[name={field}]").fill(value)
            if fields:
                page.get_by_role("button", name="OK").tap()

        expect(page.locator("#no-supervisor")).to_be_visible()
        table.hire("boss", "supervisor")
        expect(page.locator("#no-supervisor")).to_be_hidden()
        tap("Inspect")
        tap("New cards", batch="B1", colour="red")
        tap("Spread")
        tap("Shuffle")
        table.lock()
        expect(prompt).to_have_text("Card to player")
        table.scan("9S 2H TD 3C")
        expect(page.locator(".card")).to_have_text(["9♠", "10♦", "2♥", "3♣"])
        tap("Confirm")
        assert table.next("round.result")["data"]["winner"] == "player"

        table.lock()
        tap("Void (supervisor)", by_pin="000000")
        expect(page.locator("#ask-error")).to_have_text("Wrong pin")
        page.locator("[name=by_pin]").fill(PIN)
        page.get_by_role("button", name="OK").tap()
        assert table.next("override.recorded")["data"]["by"] == "boss"
        table.next("round.voided")

        expect(page.locator("#stale")).to_be_hidden()
        assert table.stop() == 0
        expect(page.locator("#stale")).to_be_visible()
