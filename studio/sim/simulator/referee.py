"""Shows the checkers everything that is stored and sent."""

from collections import Counter
from collections.abc import Callable

import msgspec

from studio.games.game import Json
from studio.journal.record import Record
from studio.sim.simulator.blind import EXPOSURES, WRONG_RESULTS, BlindFaults
from studio.sim.simulator.checkers import Broken
from studio.sim.simulator.checkers.bets import Bets
from studio.sim.simulator.checkers.commands import Commands
from studio.sim.simulator.checkers.commitments import Commitments
from studio.sim.simulator.checkers.delivery import Delivery
from studio.sim.simulator.checkers.progress import Progress
from studio.sim.simulator.checkers.results import Results
from studio.sim.simulator.checkers.secrecy import Secrecy
from studio.sim.simulator.setups import Studio


class Referee:
    def __init__(
        self, game: str, studio: Studio, bets_until: Callable[[str], float], blind: BlindFaults
    ) -> None:
        self._blind = blind
        self._shown: Json = {}
        self.events: Counter[str] = Counter()
        self.holds: Counter[str] = Counter()
        self.commands = Commands()
        self.delivery = Delivery()
        self.progress = Progress(lambda: blind.in_shoe)
        self._bets = Bets(studio.outcome_at, bets_until)
        self._results = Results(game, studio.truth, self.commands)
        self._commitments = Commitments(studio.truth)
        self._secrecy = Secrecy(game, studio.in_view, studio.just_hidden)

    def stored(self, event: Json, record: Record, now: int) -> None:
        """Whatever is stored will be sent, so it is judged now, while the cards still lie."""
        self.events[event["type"]] += 1
        if event["type"] == "table.held":
            self.holds[event["data"]["reason"]] += 1
        self.delivery.stored(event, record.payload)
        self.commands.hear(event, now)
        self._commitments.hear(event)
        self.progress.hear(event)
        self._bets.hear(event, now)
        self._secrecy.hear(event, record.payload)
        for harm, check in (
            (EXPOSURES, self._secrecy.check_face),
            (WRONG_RESULTS, self._results.hear),
        ):
            try:
                check(event)
            except Broken:
                if not self._blind.excuses(harm):
                    raise
        if record.private and not self._blind.in_round:
            self._commitments.check_box(event, msgspec.json.decode(record.private))
        self._blind.hear(event)

    def shown(self, picture: Json) -> None:
        if picture is not self._shown:
            news = [value for key, value in picture.items() if value != self._shown.get(key)]
            self._secrecy.read(msgspec.json.encode(news))
        self._shown = picture
