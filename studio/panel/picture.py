"""What the table looks like from outside. It is built from public state alone."""

import threading
import time

from msgspec import UNSET, Struct, UnsetType

from drivers.vision.camera.messages import Agreement
from studio.engine import STORAGE_FAILED
from studio.games.game import Json
from studio.table.actions import NEEDS_SECOND, REASONS
from studio.table.actions.routine import NO_SPIN_REASONS
from studio.table.entry import iso_time
from studio.table.people import Person
from studio.table.state import Round, Table
from studio.table.view import view


class DeviceHealth(Struct, frozen=True):
    protocol: str
    online: bool = False
    fault: str | None = None
    agreement: Agreement | UnsetType = UNSET  # a camera's


class RefusedReading(Struct, frozen=True):
    seq: int
    reason: str


class Badge:
    """A sign-in that waits to be used once, until `expires` on the monotonic clock."""

    def __init__(self, person: Person, expires: float) -> None:
        self._person, self._expires = person, expires
        self._spent = threading.Lock()  # the loop and the panel's thread may both reach for it

    @property
    def holder(self) -> Person | None:
        fresh = time.monotonic() < self._expires and not self._spent.locked()
        return self._person if fresh else None

    def spend(self) -> Person | None:
        holder = self.holder
        return holder if self._spent.acquire(blocking=False) else None


class Picture(Struct, frozen=True, kw_only=True):
    """Cheap to take and never changed, so that another thread can do the drawing."""

    table_id: str
    epoch: int
    table: Table
    write_error: str | None
    broker: bool
    unsent: int
    devices: dict[str, DeviceHealth]
    staff: tuple[Person, ...]
    badge: Badge | None
    refused: RefusedReading | None = None  # the latest, for the panel to sound

    def for_state_topic(self) -> Json:
        state = {"table": self.table_id, "epoch": self.epoch, "write_error": self.write_error}
        return state | view(self.table) | (self._storage_hold() if self.write_error else {})

    def for_panel(self) -> Json:
        return self.for_state_topic() | {
            "now": iso_time(time.time_ns() // 1_000_000),
            "broker": self.broker,
            "unsent": self.unsent,
            "devices": self.devices,
            "staff": self.staff,
            "badge": self.badge.holder if self.badge else None,
            "refused": self.refused,
            "pockets": self.table.game.wheel,
            "dealing_order": dealing_order(self.table.round),
            "reasons": {"ruling": REASONS, "no_spin": NO_SPIN_REASONS},
            "needs_second": NEEDS_SECOND,
        }

    def _storage_hold(self) -> Json:
        """The one hold that is not on disk. It ends by itself once a write succeeds."""
        hold = {
            "id": None,
            "reason": STORAGE_FAILED,
            "detail": {"error": self.write_error},
            "ways_out": [],
            "others": [hold.reason for hold in self.table.holds],
        }
        prompt = {"key": "hold", "reason": STORAGE_FAILED}
        return {"hold": hold, "prompt": prompt, "tap": None, "actions": []}


def dealing_order(round_: Round | None) -> list[Json]:
    """The cards as a mend counts them. A face-down one is null."""
    cards = round_.felt.cards if round_ else ()
    return [{"to": laid.place.to, "card": laid.card} for laid in cards]
