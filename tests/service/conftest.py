from contextlib import ExitStack

import pytest

from tests.support.daemon import RunningTable
from tests.support.service import NotifySocket


@pytest.fixture
def systemd():
    with NotifySocket() as notify:
        yield notify


@pytest.fixture
def serve(tmp_path, broker, systemd):
    """`serve(*launcher, **rules)` starts a baccarat table that reports to `systemd`."""
    with ExitStack() as stack:

        def start(*launcher, **rules):
            table = RunningTable(tmp_path, broker, "baccarat", **rules)
            table.launcher = ["env", f"NOTIFY_SOCKET={systemd.address}", *map(str, launcher)]
            return stack.enter_context(table)

        yield start
