"""What the table is waiting for, read from the public state alone."""

from typing import Literal

from msgspec import Struct

from studio.games.steps import Deal, Step
from studio.table.state import Table

Chore = Literal["sign-in", "count", "inspect", "new-cards", "check", "shuffle", "burn"]

# These are burned before any card is dealt. Other burns wait for the round to end.
SHUFFLE_BURN, FIRST_CARD = "shuffle", "first-card"


class Burn(Struct, frozen=True):
    why: str


class Count(Struct, frozen=True):
    pass


Destination = Deal | Burn | Count


def current_step(table: Table) -> Step | None:
    """The game's next step, once a round has its bets locked and somebody to play for."""
    live = table.live
    if not live or not live.locked or (table.game.seats and not live.felt.seats):
        return None
    return table.game.next_step(live.felt)


def shoe_is_spent(table: Table) -> bool:
    ending = table.shoe and table.shoe.ending
    return bool(ending and ending.rounds_left <= 0 and not table.live)


def card_chore(table: Table) -> Chore | None:
    """The step of the shoe's life that is owed before a round can open."""
    if table.live or not table.deals_cards:
        return None
    if shoe_is_spent(table):
        return "count"
    if table.shoe:
        return "burn" if table.shoe.burns_owed else None
    if table.inspected_day != table.day:
        return "inspect"
    if not table.batch:
        return "new-cards"
    return "shuffle" if table.batch.checked else "check"


def chore(table: Table) -> Chore | None:
    needs_dealer = table.rules.require_dealer and "dealer" in table.staff.values()
    return "sign-in" if needs_dealer and not table.dealer and not table.live else card_chore(table)


def burns_due(table: Table) -> list[str]:
    owed = table.shoe.burns_owed if table.shoe else ()
    return [why for why in owed if not table.live or why in (SHUFFLE_BURN, FIRST_CARD)]


def destination(table: Table) -> Destination | None:
    """Where the procedure puts the next card, holds aside."""
    if card_chore(table) in ("count", "check"):
        return Count()
    if due := burns_due(table):
        return Burn(due[0])
    step = current_step(table)
    return step if isinstance(step, Deal) else None


def lacks_device(table: Table) -> bool:
    return bool(table.down) and not table.manual


def lacks_server(table: Table) -> bool:
    return table.rules.require_server and not table.server_alive


def lacks_wheel(table: Table) -> bool:
    ready = table.wheel is not None and table.wheel.phase == "ready"
    return not table.deals_cards and not ready and not (table.manual and table.wheel is None)
