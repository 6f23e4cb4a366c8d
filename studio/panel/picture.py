"""What the table looks like from outside. It is built from public state alone."""

import time

from msgspec import Struct

from studio.engine import STORAGE_FAILED
from studio.games.game import Json
from studio.table.entry import iso_time
from studio.table.people import Person
from studio.table.state import Table
from studio.table.view import view


class DeviceHealth(Struct, frozen=True):
    protocol: str
    online: bool = False
    fault: str | None = None


class Badge(Struct, frozen=True):
    """A sign-in that waits to be used, until `expires` on the monotonic clock."""

    person: Person
    expires: float

    @property
    def holder(self) -> Person | None:
        return self.person if time.monotonic() < self.expires else None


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
