"""A real wheel's traffic, through a pty and the daemon, as `mosquitto_sub` hears it."""

from pathlib import Path

import pytest

from tests.support.daemon import topic
from tools.replay_wheel import Game, Replay, games_in, judge, read_log

LOG = Path(__file__).parents[2] / "../shared/data/wheel-captures/ss2-studio-rounds.log"
needs_log = pytest.mark.skipif(not LOG.exists(), reason="the wheel captures are not here")


@needs_log
@pytest.mark.parametrize("server", [False, True])
def test_the_unbroken_half_hour_gives_its_39_results(tmp_path, broker, server):
    lines = read_log(LOG, 8665, 12446)
    # The wheel's bare result lines, which never give a result alone, are a second witness.
    bare = [int(line.text) for line in lines if line.text.strip().isdigit()]
    counts = Replay(server=server).run(lines, tmp_path, broker)
    assert counts["pockets"] == bare == [game.pocket for game in games_in(lines)]
    assert (counts["results"], counts["voids"], counts["holds"]) == (39, {}, {})


@needs_log
@pytest.mark.parametrize(
    ("replay", "results"),
    [(Replay(supervisor=True), 206), (Replay(unplug=False), 172)],
    ids=["supervised", "unattended-gaps-joined"],
)
def test_the_whole_log_gives_no_wrong_or_doubled_result(tmp_path, broker, replay, results):
    counts = replay.run(read_log(LOG), tmp_path, broker)
    assert (counts["wrong"], counts["doubled"]) == (0, 0)
    assert counts["results"] == results


def test_the_judge_notices_a_wrong_and_a_doubled_result():
    messages = []
    for number, (spin, pocket) in enumerate([(1, 17), (1, 17), (2, 17), (3, 5)]):
        messages += [
            (topic("events"), {"type": "wheel.changed", "data": {"spin": spin}}),
            (topic("events"), {"type": "round.opened", "round": number}),
            (
                topic("results"),
                {"type": "round.result", "round": number, "data": {"pocket": pocket}},
            ),
        ]
    counts = judge(messages, [Game(1, 17, True), Game(2, 4, True), Game(3, 5, True)])
    assert (counts["results"], counts["wrong"], counts["doubled"]) == (4, 1, 1)
