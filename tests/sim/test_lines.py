import json

import pytest

from studio.games import all_games
from studio.mqtt import describe as lines
from studio.sim.simulation import Simulation
from studio.table.events import EVENT_TYPES


def test_every_event_type_has_a_sentence():
    assert set(lines._SENTENCES) == set(EVENT_TYPES)


@pytest.mark.parametrize("game", all_games())
def test_no_event_of_a_troubled_shift_is_shown_as_raw_fields(game):
    payloads = []
    simulation = Simulation(game, seed=2, faults=True, publish=payloads.append)
    for _ in range(60):
        simulation.play_round()
    events = map(json.loads, payloads)
    assert [e for e in events if lines.describe(e).startswith(e["type"])] == []
