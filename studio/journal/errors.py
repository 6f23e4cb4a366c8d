"""The journal's failures, divided by what the caller can do about them."""


class JournalError(Exception):
    """The data directory cannot be used as it is. The message says what to do."""


class WriteFailed(Exception):
    """Nothing was written. The same write may succeed later."""
