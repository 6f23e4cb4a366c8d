"""Cards that can't be in this shoe, and shuffles that can't be honest."""

from collections import Counter

from studio.table import events as ev
from studio.table import holds, shuffle
from studio.table.betting import close_bets
from studio.table.draft import Draft
from studio.table.entry import Secret
from studio.table.inputs import Scan
from studio.table.state import State


def drawn_cards(state: State) -> list[str | None]:
    """Every card out of the shoe, hidden ones too; None for one dealt unread."""
    table, face = state.table, state.vault.face
    drawn = table.shoe.drawn if table.shoe else ()
    return [card.card or face(card) for card in (*drawn, *table.waiting)]


def why_foreign(state: State, scan: Scan) -> str | None:
    table, vault = state.table, state.vault
    if scan.serial in vault.serials:
        return "serial-seen-twice"
    ours = scan.batch is None or (table.batch is not None and scan.batch == table.batch.id)
    if not ours and scan.serial not in vault.spare_serials:
        return "another-batch"
    if drawn_cards(state).count(scan.card) >= table.card_rules.decks:
        return "one-copy-too-many"
    return None


def take_foreign(draft: Draft, source: str, why: str, card: str | None = None) -> None:
    if draft.table.held_for("foreign-card"):
        draft.emit(ev.ScanRefused(why, source), Secret(card))
    _hold_foreign(draft, why, card)


def _hold_foreign(draft: Draft, why: str, card: str | None = None) -> None:
    close_bets(draft, "card-drawn")
    holds.hold(draft, "foreign-card", detail={"why": why}, secret=Secret(card))


def check_copies(draft: Draft) -> None:
    """For cards that entered the ledger by a ruling, not by a scan."""
    copies = Counter(filter(None, drawn_cards(draft.state)))
    if any(count > draft.table.card_rules.decks for count in copies.values()):
        _hold_foreign(draft, "one-copy-too-many")


def check_shuffle(draft: Draft) -> None:
    shoe, rules = draft.table.shoe, draft.table.card_rules
    if not shoe or not rules.check_shuffle or draft.vault.suspicion:
        return
    public = [drawn.card for drawn in shoe.drawn[-shuffle.WINDOW :]]
    if finding := shuffle.find_pattern(public, draft.vault.earlier_orders, rules.decks):
        holds.hold(draft, "supervisor-called", secret=Secret(finding=finding))
