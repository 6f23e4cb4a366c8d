"""The `[mqtt]` section of a table's config."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

import msgspec

DEFAULT_BROKER = "mqtt://127.0.0.1:1883"
_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class BrokerAddress:
    """A parsed broker URL. Printing it never shows the login."""

    scheme: str
    host: str
    port: int
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        # No error quotes the URL: in a malformed one, any part may be the password.
        try:
            parts = urlsplit(url.strip())
            port = parts.port
            host = (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise _bad_url("has a bad host or port") from None
        if parts.scheme not in _DEFAULT_PORTS:
            raise _bad_url("does not start with mqtt:// or mqtts://")
        if not host or " " in host or not host.isprintable() or port == 0:
            raise _bad_url("has a bad host or port")
        if parts.path not in ("", "/") or parts.query or parts.fragment:
            raise _bad_url("has something after the port")
        if parts.password is not None and not parts.username:
            raise _bad_url("has a password but no user")
        user = unquote(parts.username) if parts.username else None
        password = None if parts.password is None else unquote(parts.password)
        return cls(parts.scheme, host, port or _DEFAULT_PORTS[parts.scheme], user, password)

    @property
    def tls(self) -> bool:
        return self.scheme == "mqtts"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


def _bad_url(fault: str) -> ValueError:
    return ValueError(
        f"{fault}; write it like mqtt://host:1883 or mqtts://user:password@host:8883,"
        " with any / ? # in the password percent-encoded"
    )


class MqttSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    brokers: list[str] = msgspec.field(default_factory=lambda: [DEFAULT_BROKER])
    ca_file: str | None = None
    version: str = "auto"

    def __post_init__(self) -> None:
        if not self.brokers:
            raise ValueError(f'`brokers` is empty; list one at least, like ["{DEFAULT_BROKER}"]')
        for number, url in enumerate(self.brokers, start=1):
            try:
                BrokerAddress.parse(url)
            except ValueError as error:
                raise ValueError(f"`brokers`: URL {number} {error}") from None
        if self.version not in ("auto", "5", "3.1.1"):
            raise ValueError(f'`version` is {self.version!r}; write "auto", "5" or "3.1.1"')
        if self.ca_file is not None and not any(broker.tls for broker in self.addresses):
            raise ValueError(
                "`ca_file` is set but no broker uses TLS; write mqtts:// in `brokers` or remove it"
            )

    def __repr__(self) -> str:
        brokers = [str(broker) for broker in self.addresses]
        return f"MqttSettings({brokers=}, ca_file={self.ca_file!r}, version={self.version!r})"

    @property
    def addresses(self) -> list[BrokerAddress]:
        return [BrokerAddress.parse(url) for url in self.brokers]

    def relative_to(self, directory: Path) -> Self:
        """These settings, with relative paths starting at the config file's directory."""
        if self.ca_file is None:
            return self
        return msgspec.structs.replace(self, ca_file=str(directory / self.ca_file))

    def tls_context(self) -> ssl.SSLContext | None:
        """None if no broker uses TLS. Raises ValueError if `ca_file` is unusable."""
        if not any(broker.tls for broker in self.addresses):
            return None
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise ValueError(
                f"`ca_file`: cannot load {self.ca_file} ({error.strerror});"
                " name a PEM file that holds the certificate of the broker's CA"
            ) from None
