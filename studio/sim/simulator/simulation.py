"""One run: a table, its broker, its game servers and its staff, under the referee's eye."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import msgspec

from studio.games.game import Json
from studio.journal.record import Record
from studio.sim.moves import Tap
from studio.sim.simulator.agenda import Agenda
from studio.sim.simulator.blind import BlindFaults
from studio.sim.simulator.broker import Broker
from studio.sim.simulator.checkers import Broken
from studio.sim.simulator.faults import Faults
from studio.sim.simulator.game_server import HEARTBEAT, GameServer
from studio.sim.simulator.node import TOPICS, Crash, Node
from studio.sim.simulator.referee import Referee
from studio.sim.simulator.servers import Servers
from studio.sim.simulator.setups import equip, sources_of
from studio.sim.simulator.transcript import Transcript
from studio.table import inputs as inp
from studio.table.entry import ms
from studio.table.state import load_game
from studio.table.view import view

_GLANCE = 1000
_FORGET_EVERY = 100
_LONGEST_DRAIN = 600_000


@dataclass(frozen=True)
class Plan:
    """The same plan gives the same bytes."""

    game: str
    seed: int
    faults: tuple[str, ...] = ()
    setup: str = "scanner"


class Simulation:
    """`publish` gets each event once, as a subscriber does."""

    def __init__(self, plan: Plan, publish: Callable[[bytes], object] = len) -> None:
        def rng(purpose: str) -> Random:
            return Random(f"{plan.seed}/{purpose}")

        game, self._publish = load_game(plan.game, "{}"), publish
        agenda = self.agenda = Agenda()
        faults = self.faults = Faults(rng("faults"), plan.faults)
        self.blind = BlindFaults(faults, not game.wheel, plan.setup)
        rules, sources = msgspec.to_builtins(game.rules), sources_of(game, plan.setup)
        node = self._node = Node(plan.game, rules, sources, agenda, faults, rng("entropy"), self)
        scanner = "barcode-line" if plan.seed % 2 else "zebra-ssi"
        self._studio = equip(game, sources, scanner, rng("staff"), node, agenda, faults, self.blind)
        self._broker = Broker(node, agenda, faults, self._deliver)
        server = GameServer(rng("players"), game.seats)
        self._servers = Servers(server, agenda, faults, self._carry)
        self.referee = Referee(plan.game, self._studio, server.bets_until, self.blind)
        self.transcript = Transcript(plan.game, sources)
        self._picture: Json = {"seq": None}
        self._staff_are_in = True
        agenda.after(0, node.start)
        agenda.after(0, self._staff_turn)

    @property
    def rounds(self) -> int:
        return self.referee.events["round.result"]

    def play(self, rounds: int, on_result: Callable[[], object] = bool) -> Broken | None:
        """Plays to that many results and drains the outbox, or stops at a broken promise."""
        try:
            for _ in range(rounds):
                self._play_round()
                on_result()
            self._finish()
        except Broken as broken:
            return broken
        return None

    def _play_round(self) -> None:
        played, began = self.rounds, self.agenda.now
        while self.rounds == played:
            self._step()
            self.referee.progress.require_play(self.agenda.now - began, self._picture.get("prompt"))
        if played % _FORGET_EVERY == 0:
            self._node.forget_the_past()

    def _finish(self) -> None:
        """The staff go home, the faults cease, and the outbox must run empty."""
        self._staff_are_in = False
        self.faults.stop()
        until = self.agenda.now + _LONGEST_DRAIN
        while not self._node.has_sent_all and self.agenda.now < until:
            self._step()
        self.referee.delivery.finish()

    def submitted(self, input_: inp.Input, refusal: str | None, records: list[Record]) -> None:
        events = [msgspec.json.decode(record.payload) for record in records]
        self.transcript.add(self._node.now, input_, refusal, events)
        if records and self._studio.has_cards_aside():
            self._studio.staff.look(self._view())  # a result may follow such a card at once
        for event, record in zip(events, records, strict=True):
            self.referee.stored(event, record, self.agenda.now)

    def _step(self) -> None:
        try:
            self.agenda.step()
        except Crash:
            self._node.crashed()

    def _view(self) -> Json:
        if self._picture["seq"] != self._node.table.seq:
            self._picture = msgspec.to_builtins(view(self._node.table))
        return self._picture

    def _staff_turn(self) -> None:
        """Nobody works from a panel that says it is stale, or that the disk has failed."""
        node, move = self._node, None
        if self._staff_are_in and node.running and not node.writes_fail:
            picture = self._view()
            self.referee.shown(picture)
            move = self._studio.staff.move(picture, self.agenda.now / 1000)
        self.agenda.after(ms(move.seconds) if move else _GLANCE, self._staff_turn)
        if isinstance(move, Tap):
            node.take(inp.Action(move.name, move.by, msgspec.convert(move.details, inp.Details)))
        node.suffer_host_faults()

    def _carry(self, payload: bytes) -> None:
        if payload != HEARTBEAT:
            self.referee.commands.sent(msgspec.json.decode(payload))
        self._broker.carry(payload)

    def _deliver(self, topic: str, payload: bytes) -> None:
        if topic == TOPICS.events:
            if event := self.referee.delivery.on_events(payload):
                self._publish(payload)
                self._servers.hear(event)
        elif topic == TOPICS.results:
            self.referee.delivery.on_results(payload)
        elif topic == TOPICS.private:
            self._servers.hear(msgspec.json.decode(payload))
        elif topic == TOPICS.replies:
            self.referee.commands.replied(msgspec.json.decode(payload))
