"""What goes wrong in a simulation: so far, only what a lone scanner and the staff can notice.

Delays are in milliseconds.
"""

from collections import Counter
from random import Random

from studio.games.game import Json
from studio.sim.moves import Move, Signal, Tap
from studio.sim.staff import CardStaff, WheelStaff

# The chance of each, per scan, per command, per heartbeat, or per look at the panel.
CHANCES = {
    "bounce": 0.02,
    "double-read": 0.01,
    "garbled-scan": 0.01,
    "early-card": 0.003,
    "extra-card": 0.01,
    "no-spin": 0.03,
    "late-command": 0.02,
    "repeated-command": 0.05,
    "server-outage": 0.002,
    "restart": 0.002,
}
_NO_CARD_IS_DUE = ("deciding", "reveal", "confirm-deal", "confirm-result", "pickup")


class Faults:
    def __init__(self, rng: Random, enabled: bool) -> None:
        self._rng, self._enabled = rng, enabled
        self.counts: Counter[str] = Counter()
        self._late: dict[bytes, int] = {}

    def _strikes(self, fault: str) -> bool:
        strikes = self._enabled and self._rng.random() < CHANCES[fault]
        if strikes:
            self.counts[fault] += 1
        return strikes

    def scan(self, frame: bytes, asked_for: bool) -> list[tuple[int, bytes]]:
        """What the scanner sends for one card, and how long after the card passes it.

        Nobody would scan a card again that the panel never asked for: garbled, it is a missed scan.
        """
        if self._strikes("bounce"):
            return [(0, frame), (self._rng.randint(30, 200), frame)]
        if self._strikes("double-read"):
            return [(0, frame), (self._rng.randint(300, 650), frame)]
        if asked_for and self._strikes("garbled-scan"):
            lost, noise = self._rng.randrange(len(frame.strip())), self._rng.choice((b"", b"\xfe"))
            return [(0, frame[:lost] + noise + frame[lost + 1 :])]
        return [(0, frame)]

    def command(self, payload: bytes, now: int) -> list[int]:
        """How long each copy of a command is on its way. A repeat cannot overtake a late one."""
        self._late = {late: until for late, until in self._late.items() if until > now}
        if payload not in self._late and self._strikes("late-command"):
            self._late[payload] = now + self._rng.randint(3_000, 40_000)
        if payload in self._late:
            return [self._late[payload] - now]
        return [0, self._rng.randint(0, 8_000)] if self._strikes("repeated-command") else [0]

    def server_outage(self) -> int:
        return self._rng.randint(3_000, 60_000) if self._strikes("server-outage") else 0

    def downtime(self) -> int:
        return self._rng.randint(1_000, 60_000) if self._strikes("restart") else 0

    def blunder(self, staff: CardStaff | WheelStaff, view: Json) -> Move | None:
        """What happens at the table instead of the dealer's next move, if anything."""
        prompt = view["prompt"]["key"]
        if isinstance(staff, WheelStaff):
            in_flight = prompt == "spinning" and staff.table.pocket is None
            return self._no_spin(staff) if in_flight and self._strikes("no-spin") else None
        if not view["shoe"] or not staff.table.shoe or staff.table.aside:
            return None
        early = prompt == "betting" and self._strikes("early-card")
        extra = prompt in _NO_CARD_IS_DUE and self._strikes("extra-card")
        return staff.draw_out_of_turn() if early or extra else None

    def _no_spin(self, staff: WheelStaff) -> Move:
        """Either the wheel notices, or the dealer does."""
        if self._rng.random() < 0.5:
            return Signal(staff.table.move("ready"))
        return Tap("no-spin", details={"reason": "too-few-laps"})
