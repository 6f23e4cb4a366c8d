"""The devices and people of a table, for each way of equipping it."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from studio.games.felt import Laid
from studio.games.game import Game
from studio.games.steps import Deal
from studio.sim.oracle.truth import Truth
from studio.sim.simulator.agenda import Agenda
from studio.sim.simulator.blind import BlindFaults
from studio.sim.simulator.cameras import CAMERA, FeltCamera, WheelCamera
from studio.sim.simulator.card_staff import FallibleCardStaff
from studio.sim.simulator.devices import Cable, Scanner
from studio.sim.simulator.faults import Faults
from studio.sim.simulator.node import Node
from studio.sim.simulator.wheel import FallibleWheelStaff, Wheel
from studio.sim.staff import Staff
from studio.sources import Source

SETUPS = ("scanner", "places", "camera")


@dataclass
class Studio:
    """The physical side, as the checkers may see it."""

    staff: Staff
    truth: Callable[[], Truth]
    outcome_at: Callable[[], int | None]
    in_view: Callable[[], Iterable[str]] = tuple
    just_hidden: Callable[[], str | None] = lambda: None
    has_cards_aside: Callable[[], bool] = bool


def sources_of(game: Game[Any], setup: str) -> dict[str, Source]:
    if game.wheel:
        sources = {"wheel": Source()}
    elif setup == "places":
        sources = {place.replace(":", ""): Source(place=place) for place in game.places}
    else:
        sources = {"shoe": Source()}
    return sources | ({CAMERA: Source("witness")} if setup == "camera" else {})


def equip(
    game: Game[Any],
    sources: dict[str, Source],
    protocol: str,
    rng: Random,
    node: Node,
    agenda: Agenda,
    faults: Faults,
    blind: BlindFaults,
) -> Studio:
    if game.wheel:
        cable = Cable("wheel", "cammegh-slingshot", node, agenda, faults)
        wheel = Wheel(rng, game.wheel, cable, agenda, faults, blind)
        if CAMERA in sources:
            WheelCamera(wheel, node)
        croupier = FallibleWheelStaff(rng, wheel, agenda, faults)
        return Studio(croupier, lambda: Truth(pocket=wheel.pocket), lambda: wheel.landed_at)
    scanners = []
    for name, source in sources.items():
        if name != CAMERA:
            scanners.append(Scanner(name, protocol, node, agenda, faults))
            scanners[-1].place = source.place
    staff = FallibleCardStaff(rng, game, scanners, agenda, faults, blind, partial(_habit, node))
    if CAMERA in sources:
        FeltCamera(staff, node, agenda)
    return Studio(
        staff,
        truth=lambda: Truth(deque(staff.table.felt)),
        outcome_at=lambda: staff.outcome_at,
        in_view=lambda: (lying.card for lying in staff.in_view()),
        just_hidden=staff.just_hidden,
        has_cards_aside=lambda: staff.has_cards_aside,
    )


def _habit(node: Node, card: str) -> Deal | None:
    """A dealer knows the procedure by heart, so this may ask the game for it."""
    game, live = node.table.game, node.table.live
    if not live or not isinstance(due := game.next_step(live.felt), Deal):
        return None
    step = game.next_step(live.felt.lay(Laid(0, card if due.face_up else None, "", due.place)))
    return step if isinstance(step, Deal) else None
