"""The base of every wire protocol. A protocol does no I/O and has no clock."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, NamedTuple, TypeVar

from drivers.readings import Reading

if TYPE_CHECKING:
    from drivers.config import DeviceSettings

S = TypeVar("S", bound="DeviceSettings")


class Output(NamedTuple):
    readings: list[Reading]
    reply: bytes = b""


class Protocol(ABC, Generic[S]):
    """Gives the same readings however the stream is cut, in bounded memory, and never raises."""

    reads: ClassVar[Literal["cards", "wheel"]]
    settings_type: ClassVar[type["DeviceSettings"]]

    def __init__(self, settings: S) -> None:
        self.settings = settings
        # Counts the good frames of a device that speaks unasked; see `HeartbeatSettings`.
        self.heartbeats = 0

    @abstractmethod
    def feed(self, data: bytes) -> Output:
        """The readings that `data` completes, and the bytes to send back."""

    @abstractmethod
    def link_broke(self) -> list[Reading]:
        """Drops the unfinished frame, so that it cannot join the next, and reports it."""
