import pytest

from studio.sim.broker import LocalBroker


@pytest.fixture
def broker():
    """A real Mosquitto on a free loopback port: `.url`, `.port`, `.stop()`, `.start()`."""
    with LocalBroker("mosquitto") as running:
        yield running
