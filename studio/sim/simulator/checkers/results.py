"""No published result differs from the cards, the ball and what the players really chose."""

from collections import deque
from collections.abc import Callable

from studio.games.game import Json
from studio.sim import oracle
from studio.sim.oracle.truth import TIMEOUT, Truth
from studio.sim.simulator.checkers import Broken
from studio.sim.simulator.checkers.commands import Commands


class Results:
    """`physical` gives the cards on the felt, or the pocket."""

    def __init__(self, game: str, physical: Callable[[], Truth], commands: Commands) -> None:
        self._game, self._physical, self._commands = game, physical, commands
        self._seats: list[int] = []
        self._choices: dict[int, deque[str]] = {}

    def hear(self, event: Json) -> None:
        data = event["data"]
        match event["type"]:
            case "round.opened":
                self._seats, self._choices = [], {}
            case "bets.locked":
                self._seats = self._commands.behind(event).get("seats", [])
            case "decision.made":
                choice = (
                    TIMEOUT if data.get("timed_out") else self._commands.behind(event)["action"]
                )
                self._choices.setdefault(data["seat"], deque()).append(choice)
            case "round.result":
                truth = self._physical()
                truth.seats, truth.choices = self._seats, self._choices
                if fault := oracle.fault_in(self._game, truth, data):
                    raise Broken("results", f"Wrong result: {fault}", event)
