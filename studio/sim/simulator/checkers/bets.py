"""No bet that is paid on could have been placed on a known outcome."""

from collections.abc import Callable

from studio.games.game import Json
from studio.sim.simulator.checkers import Broken


class Bets:
    """`outcome_at` is when the round's first card left the shoe, or its ball came to rest.

    `bets_until` is when the game server, by its own account, took a round's last bet. If the
    table's clock is ahead, that may be after the true close; docs/trust.md owns up to that.
    """

    def __init__(
        self, outcome_at: Callable[[], int | None], bets_until: Callable[[str], float]
    ) -> None:
        self._outcome_at, self._bets_until = outcome_at, bets_until
        self._locked = self._ruled_unseen = False
        self._closes = 0

    def hear(self, event: Json, now: int) -> None:
        data = event["data"]
        match event["type"]:
            case "round.opened":
                self._locked = self._ruled_unseen = False
                self._closes = now + round(1000 * data["seconds"])
            case "bets.locked":
                self._locked = True
            case "table.resumed" | "hold.ended" if data["reason"] == "early-card":
                self._ruled_unseen = True  # by a supervisor, or else the round is void
            case "card.dealt" | "pocket.read" if not self._locked:
                raise Broken("bets", "Play was published before the lock", event)
            case "round.result" if not self._ruled_unseen:
                known, until = self._outcome_at(), self._bets_until(event["round"])
                if known is not None and (gap := min(until, self._closes) - known) > 0:
                    raise Broken("bets", f"Bets were taken for {gap} ms on a known outcome", event)
