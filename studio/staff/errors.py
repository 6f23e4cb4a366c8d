from typing import Literal

Reason = Literal["wrong-pin", "locked-out", "unknown-person"]


class RosterError(ValueError):
    """Nothing was changed. The message names the cause, and never holds a PIN or a badge."""


class SignInRefused(Exception):
    """`locked_seconds` is above 0 from the try that starts a lock-out until it ends."""

    def __init__(self, reason: Reason, locked_seconds: int = 0) -> None:
        super().__init__(reason)
        self.reason = reason
        self.locked_seconds = locked_seconds
