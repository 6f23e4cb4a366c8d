"""A link through pyserial, by path or URL."""

import errno
import termios
from contextlib import suppress

import serial

from drivers.link import READ_WAIT_SECONDS, Link, LinkError

# A vanished port raises SerialException (an OSError), a bare OSError or termios.error.
_PORT_ERRORS = (OSError, termios.error)
_LOST = "the device was unplugged, or another program is reading its port"
_MAX_READ = 4096
_OPEN_FAILURES = {
    errno.ENOENT: "is not there; check the cable and the port's name",
    errno.EACCES: "may not be opened by this user; add the user to the port's group (dialout)",
    errno.EAGAIN: "is in use by another program",
    errno.EBUSY: "is in use by another program",
    errno.ENOTTY: "is not a serial port",
    errno.EISDIR: "is not a serial port",
    errno.ECONNREFUSED: "refuses the connection",
}


class SerialLink(Link):
    _port: serial.Serial

    def __init__(self, address: str, baud: int) -> None:
        self._address = address
        self._baud = baud

    def open(self) -> None:
        # pyserial's RFC 2217 client refuses a write time-out.
        write_timeout = None if self._address.lower().startswith("rfc2217:") else 1
        try:
            self._port = serial.serial_for_url(
                self._address,
                self._baud,
                timeout=READ_WAIT_SECONDS,
                write_timeout=write_timeout,
                exclusive=True,
            )
        except Exception as error:  # The URL handlers raise many types for a bad address.
            raise LinkError(f"{self._address} {_why_not_open(error)}") from error
        # Without it an FTDI adapter holds a short frame for 16 ms. Most other ports lack it.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._port.set_low_latency_mode(True)

    def read(self) -> bytes:
        data = b""
        try:
            data = self._port.read(1)
            while data and len(data) < _MAX_READ and (waiting := self._port.in_waiting):
                data += self._port.read(waiting)
        except _PORT_ERRORS as error:
            # Bytes read before the failure count; the next read meets it again.
            if not data:
                raise LinkError(_LOST) from error
        return data

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except _PORT_ERRORS as error:
            raise LinkError(_LOST) from error

    def close(self) -> None:
        if hasattr(self, "_port"):
            with suppress(*_PORT_ERRORS):
                self._port.close()


def _why_not_open(error: Exception) -> str:
    # pyserial keeps the number on its own exception, or only on the one that it wraps.
    for cause in (error, error.__context__):
        if cause and cause.args and cause.args[0] in _OPEN_FAILURES:
            return _OPEN_FAILURES[cause.args[0]]
    return f"cannot be opened: {error}"
