"""Simulated hardware, people and servers, for the demo and for tests."""
