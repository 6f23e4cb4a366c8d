"""Bytes in, readings out. Knows no game, and never imports `studio`."""
