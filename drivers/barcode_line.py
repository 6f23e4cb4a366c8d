"""`barcode-line`: a serial scanner that sends each barcode as a line of text."""

from collections.abc import Mapping

import msgspec

from drivers.card_map import CardMap
from drivers.config import DeviceSettings
from drivers.lines import MAX_LINE, LineFramer
from drivers.protocol import Output, Protocol
from drivers.readings import Garbled, Reading


class BarcodeLineSettings(DeviceSettings, frozen=True, kw_only=True):
    codes: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        for code in self.codes:
            if not (0 < len(code) <= MAX_LINE and code.isascii() and code.isprintable()):
                raise ValueError(
                    f"codes: {code!r} can never be scanned; write 1 to {MAX_LINE} "
                    "printable ASCII characters, without the line end"
                )
        CardMap(self.codes)  # Raises on a name that is no card.


class BarcodeLine(Protocol[BarcodeLineSettings]):
    reads = "cards"
    settings_type = BarcodeLineSettings

    def __init__(self, settings: BarcodeLineSettings) -> None:
        super().__init__(settings)
        self._framer = LineFramer()
        self._cards = CardMap(settings.codes)

    def feed(self, data: bytes) -> Output:
        return Output(
            [
                line if isinstance(line, Garbled) else self._cards.read(line.decode(), raw=line)
                for line in self._framer.feed(data)
            ]
        )

    def link_broke(self) -> list[Reading]:
        return self._framer.drop_fragment()


class VirtualScanner:
    """The scanner's end of the wire. `codes` is as in the settings."""

    def __init__(self, codes: Mapping[str, str] | None = None) -> None:
        self._cards = CardMap(codes or {})

    def scan(self, card: str) -> bytes:
        """`card` may also be "joker" or "cut-card", where `codes` has one."""
        return self._cards.code_of(card).encode() + b"\r\n"
