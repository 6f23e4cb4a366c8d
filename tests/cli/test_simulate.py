import hashlib
import json

import pytest
from click.testing import CliRunner

from studio.cli import main
from studio.games import baccarat, blackjack, roulette, three_card_poker
from studio.sim import faults, staff
from studio.table import scans

GAMES = ["blackjack", "baccarat", "roulette", "three-card-poker"]
ANYWHERE = {"late-command", "repeated-command", "server-outage", "restart"}
WITH_CARDS = {"bounce", "double-read", "garbled-scan", "early-card", "extra-card"}


def simulate(game, rounds, *options):
    arguments = ["simulate", "--game", game, "--rounds", rounds, *options]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def events_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("game", GAMES)
def test_a_clean_run_has_no_hold_and_no_refusal(game, tmp_path):
    run = simulate(game, 100, "--events", tmp_path / "events")
    summary, events = json.loads(run.stdout), events_in(tmp_path / "events")
    kinds = [event["type"] for event in events]
    assert (run.exit_code, run.stderr) == (0, "")
    assert (summary["rounds"], summary["faults"], summary["wrong_results"]) == (100, 0, 0)
    assert kinds.count("round.result") == 100
    assert not [kind for kind in kinds if kind.endswith((".refused", ".held", ".voided"))]
    assert "alarm.raised" not in kinds
    if game in ("blackjack", "baccarat"):
        counts = [event["data"] for event in events if event["type"] == "count.finished"]
        assert "shoe.cut_card" in kinds
        assert len(counts) > 1
        assert all(count["balanced"] for count in counts)
    if game == "blackjack":
        made = [event["data"] for event in events if event["type"] == "decision.made"]
        assert {decision["action"] for decision in made} == {"hit", "stand", "double", "split"}
        assert any(decision.get("timed_out") for decision in made)
        assert "round.skipped" in kinds


@pytest.mark.parametrize("game", GAMES)
def test_faults_give_no_wrong_result_and_leave_the_chain_whole(game, tmp_path):
    run = simulate(game, 150, "--faults", "--events", tmp_path / "events")
    summary = json.loads(run.stdout)
    assert (run.exit_code, summary["rounds"], summary["wrong_results"]) == (0, 150, 0)
    assert summary["faults"] == sum(summary["faults_by_kind"].values())
    expected = ANYWHERE | ({"no-spin"} if game == "roulette" else WITH_CARDS)
    assert set(summary["faults_by_kind"]) == expected
    assert not {"count-differs", "foreign-card"} & set(summary["holds"])
    prev = "0" * 64
    for seq, line in enumerate((tmp_path / "events").read_bytes().splitlines(), start=1):
        assert (json.loads(line)["seq"], json.loads(line)["prev"]) == (seq, prev)
        prev = hashlib.sha256(line).hexdigest()


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in (("a", 7), ("b", 7), ("c", 8)):
        simulate("blackjack", 15, "--faults", "--seed", seed, "--events", tmp_path / name)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def bounces_count_in_play(draft, scan, hidden, judge=scans._judge_repeat):
    return "card" if draft.table.live else judge(draft, scan, hidden)


@pytest.mark.parametrize(
    ("game", "owner", "name", "bug"),
    [
        ("blackjack", blackjack, "is_soft", lambda cards: False),
        ("blackjack", blackjack, "WON", "2"),
        ("baccarat", baccarat, "_banker_draws", lambda banker, third: banker <= 5),
        ("roulette", roulette, "_RED", roulette._BLACK),
        ("three-card-poker", three_card_poker, "qualifies", lambda cards: True),
        ("baccarat", scans, "_judge_repeat", bounces_count_in_play),
    ],
)
def test_a_planted_bug_is_found(game, owner, name, bug, monkeypatch):
    monkeypatch.setattr(owner, name, bug)
    monkeypatch.setitem(faults.CHANCES, "bounce", 0.1)
    run = simulate(game, 30, "--faults")
    assert run.exit_code == 1
    assert json.loads(run.stdout)["wrong_results"] > 0
    assert "Wrong result at event" in run.stderr


def test_a_table_that_gives_no_result_is_a_finding(monkeypatch):
    monkeypatch.setattr(staff.WheelStaff, "_work", lambda self, view: None)
    run = simulate("roulette", 1)
    assert (run.exit_code, json.loads(run.stdout)["stuck"]) == (1, True)
    assert "'spin'" in run.stderr


def test_an_unwritable_events_file_is_bad_input(tmp_path):
    run = simulate("roulette", 1, "--events", tmp_path / "absent" / "events")
    assert run.exit_code == 2
    assert "No such file or directory" in run.stderr
