"""Freezes what a release stores and promises, for the tests of every later one."""
