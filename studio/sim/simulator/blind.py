"""Follows each fault that a lone scanner cannot see, to learn when it is caught.

There is one at a time, so that whatever is caught can be put down to it.
"""

from collections import Counter, defaultdict

from studio.games.game import Json
from studio.sim.simulator.faults import Faults

AT_ONCE, IN_THE_SHOE, NOT_CAUGHT = "at_once", "by_closing_count", "not_caught"


class BlindFaults:
    def __init__(self, faults: Faults, deals_cards: bool) -> None:
        self._faults, self._deals_cards = faults, deals_cards
        self.fates: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.in_round: str | None = None
        self.in_shoe = False
        self._uncaught: str | None = None
        self._harms: set[str] = set()

    def strikes(self, kind: str, times: float = 1) -> bool:
        if self.in_round or self.in_shoe or not self._faults.strikes(kind, times):
            return False
        self.in_round, self.in_shoe = kind, self._deals_cards
        return True

    def excuses(self, harm: str) -> bool:
        """Counts the harm apart, once a round, if such a fault has struck in this round."""
        if self.in_round and harm not in self._harms:
            self._harms.add(harm)
            self.fates[self.in_round][harm] += 1
        return self.in_round is not None

    def hear(self, event: Json) -> None:
        """After the checkers have."""
        kind, data = event["type"], event["data"]
        if self.in_round and kind in ("round.result", "round.voided"):
            stays_in = self.in_round == "foreign-card" and data.get("reason") != "foreign-card"
            harmed = "wrong_results" in self._harms
            self._uncaught, self.in_round, self._harms = self.in_round, None, set()
            if not (stays_in or harmed):
                self._settle(AT_ONCE)
            elif not self._deals_cards:
                self._settle(NOT_CAUGHT)
        elif kind == "table.held" and data["reason"] in ("count-differs", "foreign-card"):
            if not self.in_round:
                self._settle(IN_THE_SHOE)
        elif kind == "shoe.closed":
            self._settle(NOT_CAUGHT)
            self.in_shoe = False

    def _settle(self, fate: str) -> None:
        if self._uncaught:
            self.fates[self._uncaught][fate] += 1
        self._uncaught = None
