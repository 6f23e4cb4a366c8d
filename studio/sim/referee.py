"""Sets each published result against the cards, the ball and what the players really chose."""

from collections import Counter, deque

from studio.games.game import Json
from studio.sim import oracle
from studio.sim.oracle.truth import TIMEOUT, Truth
from studio.sim.physical import CardTable, WheelTable

_FINDINGS_KEPT = 10


class Referee:
    def __init__(self, game: str, table: CardTable | WheelTable) -> None:
        self._game, self._table = game, table
        self.events: Counter[str] = Counter()
        self.holds: Counter[str] = Counter()
        self.wrong_results = 0
        self.findings: list[str] = []
        self._round_id: str | None = None
        self._truth = Truth()
        self._seat_asked: dict[int, int] = {}
        self._answers: dict[int, str] = {}

    def sent(self, command: Json) -> None:
        """A command as it left the game server."""
        if command["type"] == "lock" and command["round"] == self._round_id:
            self._truth.seats = command.get("seats", [])
        elif command["type"] == "decision":
            self._answers[command["asked"]] = command["action"]

    def published(self, event: Json) -> None:
        data = event["data"]
        self.events[event["type"]] += 1
        match event["type"]:
            case "round.opened":
                self._round_id, self._truth = event["round"], Truth()
                self._seat_asked, self._answers = {}, {}
            case "table.held":
                self.holds[data["reason"]] += 1
            case "decision.asked":
                self._seat_asked[event["seq"]] = data["seat"]
            case "decision.made":
                asked = data["asked"]
                choice = TIMEOUT if data.get("timed_out") else self._answers.get(asked)
                choices = self._truth.choices.setdefault(self._seat_asked[asked], deque())
                choices.extend([choice] if choice else [])
            case "round.result":
                self._judge(event)

    def _judge(self, event: Json) -> None:
        if isinstance(self._table, CardTable):
            self._truth.cards = deque(self._table.felt)
        else:
            self._truth.pocket = self._table.pocket
        if fault := oracle.fault_in(self._game, self._truth, event["data"]):
            self.wrong_results += 1
            if len(self.findings) < _FINDINGS_KEPT:
                self.findings.append(f"Wrong result at event {event['seq']}: {fault}")
