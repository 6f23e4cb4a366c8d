"""What simulated staff can do: work a device, or tap the panel. `seconds` is how long it takes."""

from msgspec import Struct

from studio.games.game import Json
from studio.table.people import Person

DEALER = Person("demo-dealer", "Demo dealer", "dealer")
SUPERVISOR = Person("demo-supervisor", "Demo supervisor", "supervisor")


class Signal(Struct, frozen=True):
    """The bytes that the device sends because of what was done to it."""

    data: bytes
    seconds: float = 1


class Tap(Struct, frozen=True):
    name: str
    by: Person = DEALER
    details: Json = {}
    seconds: float = 1


Move = Signal | Tap
