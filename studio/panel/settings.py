"""The `[panel]` section of a table's config."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class PanelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1:8080"

    def __post_init__(self) -> None:
        if not is_loopback(self.address[0]):
            raise ValueError(
                'listen must be a loopback address, as the panel has no TLS: write "127.0.0.1:8080"'
            )

    @property
    def address(self) -> tuple[str, int]:
        """Port 0 is any free port."""
        try:
            parts = urlsplit("//" + self.listen.strip().removeprefix("http://").removesuffix("/"))
            if parts.hostname and parts.port is not None and not parts.path:
                return "127.0.0.1" if parts.hostname == "localhost" else parts.hostname, parts.port
        except ValueError:
            pass
        raise ValueError('listen needs an address and a port up to 65535: write "127.0.0.1:8080"')
