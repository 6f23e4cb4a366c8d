import json

import pytest
from click.testing import CliRunner

from studio.cli import main

COUP = "game baccarat\nshoe\ncard AD 7S\nround\ncard 9H 4C KS 3D\n"


def play(tmp_path, script):
    path = tmp_path / "story.txt"
    path.write_bytes(script if isinstance(script, bytes) else script.encode())
    result = CliRunner().invoke(main, ["play", str(path)])
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_prints_the_public_events(tmp_path):
    result, events = play(tmp_path, COUP)
    assert result.exit_code == 0
    assert [event["type"] for event in events[-2:]] == ["round.result", "chain.signed"]
    assert "7S" not in result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_as_people_save_it_gives_the_same_bytes(tmp_path, encoding):
    typed = (
        "# coup\r\n\r\nGame Baccarat\r\n  SHOE\r\ncard a♦, 7s\r\nround\t# go\r\ncard 9h;4♣ kS 3d"
    )
    assert play(tmp_path, typed.encode(encoding))[0].stdout == play(tmp_path, COUP)[0].stdout


def test_a_refused_step_ends_the_run_after_the_events_so_far(tmp_path):
    result, events = play(tmp_path, "game blackjack\n\ncard AS\nshoe\n")
    assert result.exit_code == 1
    assert "line 3" in result.stderr and "no-shoe" in result.stderr
    assert events[-1]["type"] == "scan.refused"


@pytest.mark.parametrize(
    "check",
    [
        "expect round.result winner=tie",
        "expect-no round.result",
        "state mode=closed",
        "refused wait 1",
    ],
)
def test_a_check_can_fail(tmp_path, check):
    result, _ = play(tmp_path, COUP + check)
    assert (result.exit_code, "line 6" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("", "line 1: a script starts with its game"),
        ("game blakjack", "did you mean 'blackjack'"),
        ("game blackjack\nshoe\ncrad AS", "line 3: crad AS: unknown step: did you mean 'card'"),
        ("game blackjack\ncard 1X", "'1X' is not a card"),
        ("game blackjack\nset deks 8\nset seats 3", "line 2: [rules] unknown key 'deks'"),
        ("game blackjack\nset decks 99", "at most 12"),
        ("game blackjack\nset blackjack_pays 5:3", "exact decimal"),
        ("game roulette\npocket 37", "not a pocket"),
        ("game roulette\nwait nan", "seconds"),
    ],
)
def test_a_script_that_cannot_be_read_plays_nothing(tmp_path, script, says):
    result, events = play(tmp_path, script)
    assert (result.exit_code, events) == (2, [])
    assert says in result.stderr
