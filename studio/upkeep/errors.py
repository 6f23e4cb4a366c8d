"""How upkeep fails. A record that is not sound raises `Finding` instead."""


class Refused(Exception):
    """Nothing was changed. The message names the cause and the fix."""
