"""systemd's end of the notify socket, and the unit files as it would read them."""

import socket
import threading
import uuid


class NotifySocket:
    """A context manager. With no path it is an abstract socket."""

    def __init__(self, path=None):
        self.address = str(path) if path else f"@studio-test-{uuid.uuid4().hex}"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(self.address.replace("@", "\0"))
        self._heard = []
        self._thread = threading.Thread(target=self._listen, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._socket.close()

    def _listen(self):
        while datagram := self._socket.recv(8192):
            self._heard += (line.split("=", 1) for line in datagram.decode().split("\n"))

    def values(self, key):
        return [value for name, value in list(self._heard) if name == key]

    @property
    def status(self):
        return "".join(self.values("STATUS")[-1:])


def settings(unit_text, key):
    lines = unit_text.splitlines()
    return [line.removeprefix(f"{key}=") for line in lines if line.startswith(f"{key}=")]
