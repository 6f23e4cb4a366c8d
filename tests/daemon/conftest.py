from contextlib import ExitStack

import pytest

from tests.support.daemon import RunningTable


@pytest.fixture
def run(tmp_path, broker):
    """`run(game, **rules)` starts a table that lasts until the test ends."""
    with ExitStack() as stack:
        yield lambda game, **rules: stack.enter_context(
            RunningTable(tmp_path, broker, game, **rules)
        )
