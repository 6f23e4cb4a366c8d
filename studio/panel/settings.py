"""The `[panel]` section of a table's config."""

from ipaddress import ip_address
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from studio.panel.tls import Tls


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class PanelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1:8080"
    cert_file: str | None = None
    key_file: str | None = None

    def __post_init__(self) -> None:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("cert_file and key_file go together: give both, or neither")
        if not is_loopback(self.address[0]) and not self.cert_file:
            raise ValueError(
                'listen must be a loopback address unless the panel has TLS: write "127.0.0.1:8080"'
                ", or give cert_file and key_file"
            )

    @property
    def address(self) -> tuple[str, int]:
        """Port 0 is any free port."""
        try:
            text = self.listen.strip().removeprefix("http://").removesuffix("/")
            parts = urlsplit("//" + (text.removeprefix("https://") if self.cert_file else text))
            if parts.hostname and parts.port is not None and not parts.path:
                return "127.0.0.1" if parts.hostname == "localhost" else parts.hostname, parts.port
        except ValueError:
            pass
        raise ValueError('listen needs an address and a port up to 65535: write "127.0.0.1:8080"')

    def relative_to(self, directory: Path) -> Self:
        """These settings, with relative paths starting at the config file's directory."""
        if not self.cert_file or not self.key_file:
            return self
        cert, key = str(directory / self.cert_file), str(directory / self.key_file)
        return replace(self, cert_file=cert, key_file=key)

    def tls(self) -> Tls | None:
        """Raises ValueError if the files can't be used."""
        if not self.cert_file or not self.key_file:
            return None
        return Tls(Path(self.cert_file), Path(self.key_file))
