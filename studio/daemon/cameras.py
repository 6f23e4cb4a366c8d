"""Tells the cameras each result, so that they can be judged by it and learn from it."""

from collections.abc import Collection

from drivers.vision.camera.messages import Truth
from studio.table.situation import UNREAD
from studio.table.state import Round


def truth_of(round_: Round, since: float, cameras: Collection[str]) -> Truth | None:
    """Public cards only. None if a camera had a part in reading the round."""
    cards = round_.felt.cards
    sources = [laid.source for laid in cards]
    if any(each in cameras or each == UNREAD for each in (round_.spin.source, *sources)):
        return None
    places = {
        to: tuple(laid.card for laid in cards if laid.card and laid.place.to == to)
        for to in {laid.place.to for laid in cards}
    }
    return Truth(since, places, round_.felt.pocket)
