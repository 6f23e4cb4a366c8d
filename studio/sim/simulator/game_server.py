"""The simulator's game server: no money, no I/O. `studio.sim.house` is the one with both."""

import math
from collections import defaultdict
from dataclasses import dataclass
from random import Random

import msgspec

from studio.games.game import Json
from studio.sim import players
from studio.sim.simulator.agenda import START
from studio.table.entry import ms, wall_time

SENDER = "simulated-server"
HEARTBEAT = msgspec.json.encode({"type": "heartbeat", "sender": SENDER})

_HEARTBEAT_MS = 2000
_REPEAT_MS = 2000
_TOO_SHORT_TO_BET_MS = 250
_ROUND_ENDS = ("round.opened", "round.result", "round.voided", "round.skipped")
_QUESTIONS_WITHDRAWN = ("table.held", "server.lost", "table.started")


@dataclass
class _Owed:
    """A command that is sent, and sent again, until an event shows that it is not needed."""

    due: int
    event: Json
    payload: bytes | None = None


class GameServer:
    def __init__(self, rng: Random, seats: int) -> None:
        self._rng, self._seats = rng, seats
        self._beat_due = 0
        self._betting = "", 0, 0  # a round, and from when until when it took bets
        self._options: dict[int, list[str]] = {}
        self._owed: dict[int | str, _Owed] = {}  # by the seq of the question, or "lock"
        self._hands: defaultdict[tuple[str, int], list[str]] = defaultdict(list)

    @property
    def next_due(self) -> int:
        return min([self._beat_due, *(owed.due for owed in self._owed.values())])

    def bets_until(self, round_id: str) -> float:
        heard_of, opened, shut = self._betting
        if heard_of != round_id:
            return math.inf
        return shut if shut - opened >= _TOO_SHORT_TO_BET_MS else 0

    def rival_to(self, command: Json) -> Json:
        """What a second server, which sees things otherwise, sends at the same moment."""
        rival = command | {"id": f"{command['id']}/rival", "sender": "rival-server"}
        if command["type"] == "decision":
            return rival | {"action": self._rng.choice(self._options[command["asked"]])}
        return rival | self._seats_that_bet()

    def hear(self, event: Json, now: int) -> None:
        kind, data = event["type"], event["data"]
        if kind == "round.opened":
            left = min(wall_time(data["closes_at"]) - START - now, ms(data["seconds"]))
            self._betting, self._options = (event["round"], now, now + left), {}
        elif kind == "bets.closed":
            self._betting = *self._betting[:2], min(self._betting[2], now)
        elif kind == "decision.asked":
            self._options[event["seq"]] = data["options"]
        if kind in _ROUND_ENDS:
            self._owed.clear()
            self._hands.clear()
        elif kind in _QUESTIONS_WITHDRAWN:
            self._owed = {key: owed for key, owed in self._owed.items() if key == "lock"}
        elif kind == "bets.closed":
            self._owed["lock"] = _Owed(self._after(now, 0.1, 0.5), event)
        elif kind == "bets.locked":
            self._owed.pop("lock", None)
        elif kind == "card.dealt" and data.get("card"):
            self._hands[data["to"], data.get("hand") or 1].append(data["card"])
        elif kind == "decision.asked" and self._rng.random() >= players.CHANCE_OF_SILENCE:
            self._owed[event["seq"]] = _Owed(self._after(now, *players.THINKING_SECONDS), event)
        elif kind == "decision.made":
            self._owed.pop(data["asked"], None)
            seat = f"seat:{data['seat']}"
            if data["action"] == "split" and self._hands[seat, 1]:
                self._hands[seat, 2] = [self._hands[seat, 1].pop()]

    def hear_private(self, box: Json) -> None:
        self._hands[f"seat:{box['seat']}", 1] = box["cards"]

    def commands(self, now: int) -> list[bytes]:
        """What is due to go out."""
        payloads = []
        if now >= self._beat_due:
            self._beat_due = now + _HEARTBEAT_MS
            payloads.append(HEARTBEAT)
        for owed in self._owed.values():
            if now >= owed.due:
                owed.payload = owed.payload or msgspec.json.encode(self._answer(owed.event))
                owed.due = now + _REPEAT_MS
                payloads.append(owed.payload)
        return payloads

    def _seats_that_bet(self) -> Json:
        return {"seats": players.seats_that_bet(self._rng, self._seats)} if self._seats else {}

    def _after(self, now: int, least_seconds: float, most_seconds: float) -> int:
        return now + round(1000 * self._rng.uniform(least_seconds, most_seconds))

    def _answer(self, event: Json) -> Json:
        data = event["data"]
        command = {"id": f"{event['round']}/{event['seq']}", "sender": SENDER}
        if event["type"] == "bets.closed":
            return command | {"type": "lock", "round": event["round"], **self._seats_that_bet()}
        cards = self._hands[f"seat:{data['seat']}", data["hand"]]
        action = players.choose(data["options"], cards, self._hands["dealer", 1])
        decision = {"type": "decision", "asked": event["seq"], "action": action}
        return command | decision | {"ref": f"player-{data['seat']}"}
