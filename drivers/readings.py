"""What a device can tell us, whatever its wire format."""

from typing import Literal

import msgspec

WheelPhase = Literal["off", "starting", "ready", "spinning", "closing", "settled"]
PocketName = int | Literal["00"]


class Reading(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """`raw` is the frame as it came. It may spell a face-down card, so it is never logged."""

    raw: bytes = b""


class Card(Reading, frozen=True, tag="card"):
    card: str
    serial: str | None = None
    batch: str | None = None


class Joker(Reading, frozen=True, tag="joker"):
    pass


class CutCard(Reading, frozen=True, tag="cut-card"):
    pass


class UnknownCode(Reading, frozen=True, tag="unknown"):
    """A whole scan that is not in the card map. It may be a staff badge."""

    code: str


class Garbled(Reading, frozen=True, tag="garbled"):
    """Bytes that are no frame. `reason` is a fixed phrase that never quotes them."""

    reason: str


class WheelStatus(Reading, frozen=True, tag="wheel"):
    """Sent when it changes, and first after every break in the link.

    `spin` is the wheel's own game counter. `previous` names the game before it and that
    game's number, from which a result missed in an outage can be recovered.
    """

    phase: WheelPhase
    spin: int | None = None
    previous_spin: int | None = None
    previous_pocket: PocketName | None = None


class Pocket(Reading, frozen=True, tag="pocket"):
    """The ball is at rest. Sent once per spin, after the `settled` status."""

    pocket: PocketName
    spin: int | None = None


class NoSpin(Reading, frozen=True, tag="no-spin"):
    """The wheel says that the spin under way does not count."""

    reason: str


class Fault(Reading, frozen=True, tag="fault"):
    """Sent once when a fault begins and once when it ends."""

    code: str
    active: bool
