"""`studio run` at a blackjack table, with its scanner on a pty."""

import contextlib
import http.client
import json
import secrets
import sys
import threading
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from drivers.virtual_port import VirtualPort
from tools.live.process import PATIENCE_SECONDS, Process, wait_for

Json = dict[str, Any]

_CONFIG = """
[table]
id = "{id}"
game = "blackjack"
data_dir = "data"
[rules]
betting_seconds = 0.02
insurance_seconds = 0.02
pickup_seconds = 0
lock_seconds = 60
decision_seconds = 60
witness_seconds = 0
bounce_ms = 0
dealing_pace_ms = 0
[mqtt]
brokers = ["{broker}"]
[panel]
listen = "127.0.0.1:0"
[devices.shoe]
protocol = "barcode-line"
port = "shoe"
"""


class LiveTable:
    """A context manager. `more` is added to the config; `launcher` comes before the command."""

    def __init__(
        self, folder: Path, broker: str, more: str = "", launcher: tuple[str, ...] = ()
    ) -> None:
        self.id, self.data_dir = folder.name, folder / "data"
        folder.mkdir(exist_ok=True)
        config = folder / "table.toml"
        config.write_text(_CONFIG.format(id=self.id, broker=broker) + more)
        self.port = VirtualPort(folder / "shoe")
        command = [*launcher, sys.executable, "-m", "studio", "run", str(config)]
        self.process = Process(command, folder / "log", "Panel: ")
        self._address = ""

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.stop()
        self.port.unplug()

    def start(self) -> None:
        self._address = urlsplit(self.process.start()).netloc

    def wait_until_reading(self, online: bool = True) -> None:
        def is_so() -> bool:
            view = self.view()
            return view is not None and view["devices"]["shoe"]["online"] == online

        wait_for(is_so, "the scanner's link")

    def view(self) -> Json | None:
        """None while the daemon is down."""
        return self._request("GET", "/api/view")

    def tap(self, name: str, **details: object) -> None:
        body = {"id": secrets.token_hex(8), "name": name, "details": details}
        self._request("POST", "/api/action", json.dumps(body))

    def open_panel(self) -> None:
        """Reads the stream of views, as the dealer's screen does, until the daemon stops."""

        def read() -> None:
            with contextlib.closing(http.client.HTTPConnection(self._address)) as connection:
                connection.request("GET", "/api/stream")
                stream = connection.getresponse()
                with contextlib.suppress(OSError, http.client.HTTPException):
                    while stream.read1():
                        pass

        threading.Thread(target=read, daemon=True).start()

    def _request(self, method: str, path: str, body: str | None = None) -> Json | None:
        connection = http.client.HTTPConnection(self._address, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            return dict(json.load(connection.getresponse()))
        except (OSError, http.client.HTTPException, ValueError):
            return None
        finally:
            connection.close()
