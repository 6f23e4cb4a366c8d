"""Refuses a config that would send players' cards over the network in clear."""

from typing import Any

from studio.games.felt import Felt, Laid
from studio.games.game import Game
from studio.games.steps import Deal
from studio.mqtt.settings import MqttSettings

_ANY_CARD = "2C"


def check_privacy(settings: MqttSettings, game: Game[Any]) -> None:
    """Raises ValueError. Any broker of the list counts, as the table may fail over to it."""
    exposed = [broker for broker in settings.addresses if not settings.may_carry_private(broker)]
    if exposed and _deals_seats_face_down(game):
        raise ValueError(
            f"`brokers`: {exposed[0]} would carry players' face-down cards off this machine in"
            " clear; use mqtts://, or set private_in_clear = true if the link is already encrypted"
        )


def _deals_seats_face_down(game: Game[Any]) -> bool:
    """Lets the game deal its opening hands to one seat."""
    felt = Felt(seats=(1,) if game.seats else ())
    while isinstance(step := game.next_step(felt), Deal):
        if step.place.seat is not None and not step.face_up:
            return True
        felt = felt.lay(Laid(len(felt.cards), _ANY_CARD if step.face_up else None, "", step.place))
    return False
