"""An event as it is stored and sent."""

import msgspec


class Record(msgspec.Struct, frozen=True):
    """`payload` is the public form, byte for byte. `private` goes to that topic alone."""

    seq: int
    type: str
    round: str | None
    payload: bytes
    private: bytes | None = None
