"""One `[devices.NAME]` table. Each protocol subclasses these settings to add its options."""

import pkgutil

import msgspec
import serial.urlhandler

from drivers.registry import protocol_type


class DeviceSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    protocol: str
    port: str
    baud: int = 9600

    def __post_init__(self) -> None:
        if not self.port.strip() or not self.port.isprintable():
            raise ValueError(
                f"port is {self.port!r}; give a path such as /dev/serial/by-id/... "
                "or a URL such as socket://HOST:PORT"
            )
        scheme, is_url, _ = self.port.lower().partition("://")
        if is_url and scheme not in _url_schemes():
            raise ValueError(
                f"port starts with {scheme}://, which pyserial does not know; "
                "use a path, socket://HOST:PORT or rfc2217://HOST:PORT"
            )
        if not 50 <= self.baud <= 4_000_000:
            raise ValueError(f"baud is {self.baud}; give the device's speed, which is often 9600")


class HeartbeatSettings(DeviceSettings, frozen=True, kw_only=True):
    """For a device that speaks unasked, so that its silence is an outage."""

    # A busy host has been seen to stall a wheel's lines for up to 5 s.
    silence_seconds: float = 5.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.silence_seconds <= 3600:
            raise ValueError(
                f"silence_seconds is {self.silence_seconds}; give a time above 0 and up to 3600"
            )


def settings_type(protocol_name: str) -> type[DeviceSettings]:
    """The struct to convert a device's table to. Raises `UnknownProtocol`, a ValueError."""
    return protocol_type(protocol_name).settings_type


def _url_schemes() -> set[str]:
    handlers = pkgutil.iter_modules(serial.urlhandler.__path__)
    return {handler.name.removeprefix("protocol_") for handler in handlers}
