"""The demo: the real daemon, with a broker, a virtual device and simulated people around it."""

TABLE_ID = "demo"


class DemoFailed(RuntimeError):
    """A part of the demo has stopped working."""
