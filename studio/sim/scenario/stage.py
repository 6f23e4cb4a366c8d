"""The world around a scenario's table: its clock, its game server, its staff and its wheel."""

import hashlib
from typing import Any

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from studio.engine import Engine
from studio.games.game import Json
from studio.journal.journal import Journal, memory_journal
from studio.sources import Source, Sources
from studio.table import inputs as inp
from studio.table.actions.offers import main_tap
from studio.table.entry import ms, wall_time
from studio.table.people import Person
from studio.table.prompt import prompt
from studio.table.state import Table

TABLE_ID = "scenario"
SERVER = "script"
DEALER = Person("dealer", "Dealer", "dealer")
SUPERVISOR = Person("supervisor", "Supervisor", "supervisor")

_SEED = hashlib.sha256(b"dealer-studio scenario").digest()
_START = wall_time("2026-01-01T12:00:00Z")


class StepFailed(Exception):
    """The table refused a step, or did not do what the script expected."""


class Stage:
    def __init__(self, game: str, journal: Journal | None = None) -> None:
        key = Ed25519PrivateKey.from_private_bytes(_SEED)
        self.engine = Engine(journal or memory_journal(TABLE_ID, game, key))
        self.now = self.table.at
        self.rules: Json = {}
        self.server_up = True
        self.taps_for_dealer = True
        self.spin = (self.table.wheel and self.table.wheel.spin) or 0
        self.checked_seq = 0
        self.speaking: str | None = None
        self._may_open = False
        self.connect({"shoe" if self.table.deals_cards else "wheel": Source()})

    @property
    def table(self) -> Table:
        return self.engine.table

    @property
    def device(self) -> str:
        return self.speaking or next(iter(self.devices))

    def connect(self, devices: dict[str, Source]) -> None:
        self.devices = devices
        self._sources = Sources(devices, lambda: self.table, self._submit)

    def payloads(self, after: int = 0) -> list[bytes]:
        return [row.payload for row in self.engine.journal.rows(after + 1)]

    def events(self, after: int = 0) -> list[dict[str, Any]]:
        return [msgspec.json.decode(payload) for payload in self.payloads(after)]

    def send(self, input_: inp.Input, raw: bytes | None = None, may_open: bool = False) -> None:
        """Rounds open only when the script says so."""
        self._may_open = may_open
        if isinstance(input_, inp.FromDevice) and input_.source in self.devices:
            refusal = self._sources.take(input_, raw)
        else:
            refusal = self._submit(input_, raw=raw)
        if refusal:
            raise StepFailed(f"the table refused it ({refusal})")

    def _submit(
        self, input_: inp.Input, *, raw: bytes | None = None, once: str | None = None
    ) -> str | None:
        heard_at = self.now if self.server_up else None
        wall, witnesses = _START + self.now, self._sources.witnesses
        moment = inp.Moment(self.now, wall, _SEED, heard_at, self._may_open, witnesses)
        return self.engine.submit(input_, moment, raw, once)

    def configure(self, why: str) -> None:
        self.send(inp.Configure(why, self.rules, "scenario", self.engine.journal.public_key))

    def command_fields(self) -> dict[str, Any]:
        return {"id": f"c{self.table.seq}", "sender": SERVER}

    def act(self, name: str, by: Person | None = None, **details: Any) -> None:
        self.send(inp.Action(name, by or self.table.dealer or DEALER, inp.Details(**details)))

    def wait(self, seconds: float) -> None:
        self.run_until(self.now + ms(seconds))

    def run_until(self, at: int) -> None:
        while True:
            times = (self.engine.next_due(None, self.now), self._sources.next_due, at)
            self.now = max(self.now, min(time for time in times if time is not None))
            self.send(inp.Tick())
            self._sources.expire(self.now)
            self._tap()
            if self.now >= at:
                return

    def settle_down(self) -> None:
        """Answers the dealer's taps, and lets a timed window run out."""
        self._tap()
        while self.taps_for_dealer and (live := self.table.live) and live.window:
            self.run_until(live.window.closes)

    def _tap(self) -> None:
        while self.taps_for_dealer and (tap := main_tap(self.table)):
            self.act(tap)

    def cannot(self, what: str) -> StepFailed:
        waiting_for = " ".join(f"{key}={value}" for key, value in prompt(self.table).items())
        return StepFailed(f"{what}; the table's prompt is {waiting_for.removeprefix('key=')}")
