"""Puts a card on the record: face up, or as a commitment."""

from typing import Any

from msgspec import Struct

from studio.games.cards import pips
from studio.games.steps import Deal
from studio.table import events as ev
from studio.table.draft import Draft
from studio.table.entry import Secret, Sighting, commitment
from studio.table.situation import FIRST_CARD, SHUFFLE_BURN, Burn, Count, Destination
from studio.table.state import Table, Waiting


class InHand(Struct, frozen=True):
    """A card about to be placed: just scanned, or set aside earlier as `held`."""

    card: str
    source: str
    sighting: Sighting | None = None
    held: int | None = None

    @property
    def serial(self) -> str | None:
        return self.sighting.serial if self.sighting else None


def take_up(draft: Draft, waiting: Waiting) -> InHand:
    return InHand(draft.face(waiting), waiting.source, held=waiting.id)


def is_shown(table: Table, where: Destination | None) -> bool:
    match where:
        case Deal(face_up=face_up):
            return face_up
        case Burn(why):
            return why == FIRST_CARD or table.card_rules.show_burns
    return isinstance(where, Count)


def recorded(draft: Draft, hand: InHand, shown: bool) -> tuple[dict[str, Any], Secret]:
    """The fields of a CardRecorded event, and its secret part."""
    fields: dict[str, Any] = {"source": hand.source, "held": hand.held}
    if shown:
        return fields | {"card": hand.card}, Secret(sighting=hand.sighting, serial=hand.serial)
    salt = draft.random_hex()
    secret = Secret(hand.card, salt, sighting=hand.sighting, serial=hand.serial)
    return fields | {"commit": commitment(salt, hand.card)}, secret


def place(draft: Draft, hand: InHand, where: Destination) -> None:
    if isinstance(where, Count):
        secret = Secret(hand.card, sighting=hand.sighting)
        draft.emit(ev.CardCounted(hand.source, hand.held), secret)
        return
    fields, secret = recorded(draft, hand, is_shown(draft.table, where))
    if isinstance(where, Deal):
        draft.emit(ev.CardDealt(to=where.place.to, hand=where.place.hand, **fields), secret)
        return
    draft.emit(ev.CardBurned(why=where.why, **fields), secret)
    if where.why == FIRST_CARD:
        draft.emit(ev.BurnOrdered(pips(hand.card), SHUFFLE_BURN))


def set_aside(draft: Draft, hand: InHand) -> int:
    secret = Secret(hand.card, sighting=hand.sighting, serial=hand.serial)
    return draft.emit(ev.CardSetAside(hand.source), secret)


def burn_waiting(draft: Draft, why: str) -> None:
    """With no shoe in play there is nothing to burn them from, and they are dropped."""
    for waiting in draft.table.waiting:
        if draft.table.shoe:
            place(draft, take_up(draft, waiting), Burn(why))
        else:
            draft.emit(ev.CardDropped(waiting.id))
