"""What the table tells its cameras, and makes of their pictures."""

from collections.abc import Collection

from drivers.readings import FeltSeen, Reading
from drivers.vision.camera.messages import Truth
from studio.table.events import Pictured
from studio.table.situation import UNREAD
from studio.table.state import Round, Table

CAMERA_MOVED = "camera-moved"


def subject_of(reading: Reading, table: Table) -> Pictured:
    if not table.deals_cards:
        return "wheel"
    return "felt" if isinstance(reading, FeltSeen) else "card"


def truth_of(round_: Round, since: float, cameras: Collection[str]) -> Truth | None:
    """A result, for cameras to be judged by and learn from. Public cards only.

    None if a camera had a part in reading the round.
    """
    cards = round_.felt.cards
    sources = [laid.source for laid in cards]
    if any(each in cameras or each == UNREAD for each in (round_.spin.source, *sources)):
        return None
    places = {
        to: tuple(laid.card for laid in cards if laid.card and laid.place.to == to)
        for to in {laid.place.to for laid in cards}
    }
    return Truth(since, places, round_.felt.pocket)
