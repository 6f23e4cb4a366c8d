"""A whole table on virtual time: the real protocols, core and journal among simulated people."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable
from functools import partial
from random import Random

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from drivers.registry import protocol_type
from studio.daemon.readings import as_input
from studio.engine import Engine
from studio.games.game import Json
from studio.journal.journal import memory_journal
from studio.journal.record import Record
from studio.mqtt.commands import read_command
from studio.sim.faults import Faults
from studio.sim.game_server import HEARTBEAT, GameServer
from studio.sim.moves import DEALER, SUPERVISOR, Signal, Tap
from studio.sim.referee import Referee
from studio.sim.staff import CardStaff, staff_for
from studio.table import inputs as inp
from studio.table.entry import ms, wall_time
from studio.table.state import load_game
from studio.table.view import view

_START = wall_time("2026-01-01T12:00:00Z")
_GLANCE_MS = 1000
_STUCK_MS = 3_600_000
_ROUNDS_KEPT = 100
# Recovery needs only what follows the snapshot, and no command is a hundred rounds late.
_FORGET_THE_PAST = f"""
DELETE FROM events WHERE seq < (SELECT max(seq) FROM snapshots);
DELETE FROM rounds WHERE number < (SELECT max(number) FROM rounds) - {_ROUNDS_KEPT};
DELETE FROM replies WHERE substr(id, 1, instr(id, '/') - 1) NOT IN (SELECT id FROM rounds);
"""


class Stuck(Exception):
    """The table has stopped giving results."""


class Simulation:
    """`publish` gets every event's public bytes. The same seed gives the same bytes."""

    def __init__(
        self, game_name: str, seed: int, faults: bool, publish: Callable[[bytes], object]
    ) -> None:
        def rng(purpose: str) -> Random:
            return Random(f"{seed}/{purpose}")

        game = load_game(game_name, "{}")
        self._rules = msgspec.to_builtins(game.rules)
        self._entropy, self._publish = rng("entropy"), publish
        key = Ed25519PrivateKey.from_private_bytes(self._entropy.randbytes(32))
        self._journal = memory_journal("simulation", game_name, key)
        self._staff = staff_for(game, rng("staff"), scans_new_cards=True)
        self._server = GameServer(rng("players"), game.seats)
        self.faults = Faults(rng("faults"), faults)
        self.referee = Referee(game_name, self._staff.table)
        self.now = 0
        self._downtime = 0
        self._server_back_at = 0
        self._unheard: deque[tuple[Json, Record]] = deque()
        self._agenda: list[tuple[int, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._picture: Json = {"seq": None}
        self._start_daemon()
        self._after(0, self._staff_turn)

    def play_round(self) -> None:
        """Runs until one more round has a result."""
        played, began = self.referee.events["round.result"], self.now
        while self.referee.events["round.result"] == played:
            self._step()
            if self.now - began > _STUCK_MS:
                raise Stuck(f"no result for an hour; the panel says {self._view()['prompt']}")
        if played % _ROUNDS_KEPT == 0:
            self._journal.db.executescript(_FORGET_THE_PAST)

    def _after(self, delay: int, happening: Callable[[], object]) -> None:
        heapq.heappush(self._agenda, (self.now + delay, next(self._order), happening))

    def _step(self) -> None:
        planned, timer = self._agenda[0][0], self._engine.next_due(self._heard_at, self.now)
        server = self._server_back_at if self._unheard else self._server.next_due
        server = max(server, self._server_back_at, self.now)
        self.now = min(planned, server, planned if timer is None else timer)
        if self.now == timer:
            self._submit(inp.Tick())
        elif self.now == server:
            self._server_turn()
        else:
            heapq.heappop(self._agenda)[2]()

    def _start_daemon(self) -> None:
        """Nothing is carried over from an earlier run but the journal."""
        table = self._staff.table
        protocol = protocol_type(table.protocol)
        self._protocol = protocol(protocol.settings_type(protocol=table.protocol, port="virtual"))
        self._engine = Engine(self._journal)
        self._heard_at: int | None = None
        self._submit(inp.Configure("start", self._rules, "simulation", self._journal.public_key))
        self._submit(inp.Roster({p.id: p.role for p in (DEALER, SUPERVISOR)}, "simulated staff"))
        self._read_device(table.status())

    def _submit(self, input_: inp.Input, raw: bytes | None = None, once: str | None = None) -> None:
        wall = _START + self.now + self._downtime
        moment = inp.Moment(self.now, wall, self._entropy.randbytes(32), self._heard_at)
        first = self._journal.last_seq + 1
        self._engine.submit(input_, moment, raw, once)
        if self._journal.last_seq < first:
            return
        for record in self._journal.records(first, self._journal.last_seq):
            event = msgspec.json.decode(record.payload)
            if record.type == "round.result":
                self._staff.look(self._view())  # the last card may still be lying aside
            self._publish(record.payload)
            self.referee.published(event)
            self._unheard.append((event, record))

    def _view(self) -> Json:
        if self._picture["seq"] != self._engine.table.seq:
            self._picture = msgspec.to_builtins(view(self._engine.table))
        return self._picture

    def _read_device(self, data: bytes) -> None:
        for reading in self._protocol.feed(data).readings:
            self._submit(as_input(reading, self._staff.table.device, self.now), reading.raw)

    def _staff_turn(self) -> None:
        if downtime := self.faults.downtime():
            self._downtime += downtime
            self._start_daemon()
        picture = self._view()
        self._staff.look(picture)
        blunder = self.faults.blunder(self._staff, picture)
        move = blunder or self._staff.move(picture, self.now / 1000)
        match move:
            case Tap(name, by, details):
                self._submit(inp.Action(name, by, msgspec.convert(details, inp.Details)))
            case Signal(data) if isinstance(self._staff, CardStaff):
                for delay, frame in self.faults.scan(data, asked_for=not blunder):
                    self._after(delay, partial(self._read_device, frame))
            case Signal(data):
                self._read_device(data)
        self._after(ms(move.seconds) if move else _GLANCE_MS, self._staff_turn)

    def _server_turn(self) -> None:
        while self._unheard:
            event, record = self._unheard.popleft()
            self._server.hear(event, self.now)
            if record.private:
                self._server.hear_private(msgspec.json.decode(record.private))
        for payload in self._server.commands(self.now):
            self.referee.sent(msgspec.json.decode(payload))
            if payload == HEARTBEAT:
                self._server_back_at = self.now + self.faults.server_outage()
            for delay in [0] if payload == HEARTBEAT else self.faults.command(payload, self.now):
                self._after(delay, partial(self._read_command, payload))

    def _read_command(self, payload: bytes) -> None:
        command = read_command(payload)
        if isinstance(command, inp.Command):
            self._submit(command, once=command.id)
        else:
            self._heard_at = self.now
            self._submit(inp.Tick())
