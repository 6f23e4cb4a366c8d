from collections import Counter, defaultdict
from fractions import Fraction

import msgspec
import pytest

from studio.games.felt import Felt
from studio.games.steps import Settle, Spin
from tests.support.felt import game

RED = {1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36}
ODDS = {
    **{"straight": "35", "split": "17", "street": "11", "corner": "8", "line": "5"},
    **{"column": "2", "dozen": "2", "trio": "11", "first-four": "8", "first-five": "6"},
    **dict.fromkeys(("red", "black", "odd", "even", "low", "high"), "1"),
}


def result(pocket, **settings):
    roulette, felt = game("roulette", **settings), Felt(pocket=pocket)
    assert (roulette.next_step(Felt()), roulette.next_step(felt)) == (Spin(), Settle())
    return msgspec.json.decode(msgspec.json.encode(roulette.result(felt)))


def winnings(**settings):
    """Each bet that ever wins, and what it pays on each pocket."""
    bets = defaultdict(dict)
    for pocket in game("roulette", **settings).wheel:
        for bet, pays in result(pocket, **settings)["pays"].items():
            bets[bet][pocket] = pays
    return bets


def test_the_wheel():
    assert " ".join(map(str, game("roulette").wheel)) == (
        "0 32 15 19 4 21 2 25 17 34 6 27 13 36 11 30 8 23 10 5 24 16 33 1 20 14 31 9 22 18 29 7 "
        "28 12 35 3 26"
    )


def test_the_double_zero_wheel_faces_each_odd_number_with_the_next():
    wheel = game("roulette", double_zero=True).wheel
    facing = {frozenset(pair) for pair in zip(wheel[:19], wheel[19:], strict=True)}
    assert facing == {frozenset((0, "00")), *(frozenset((n, n + 1)) for n in range(1, 37, 2))}


@pytest.mark.parametrize("double_zero", [False, True])
def test_colours(double_zero):
    colours = [result(n, double_zero=double_zero)["colour"] for n in range(37)]
    assert colours == ["green", *("red" if n in RED else "black" for n in range(1, 37))]


@pytest.mark.parametrize(("zero_bets", "count"), [(False, 151), (True, 157)])
def test_every_bet_returns_36_in_37(zero_bets, count):
    returns = [
        sum(1 + Fraction(pays) for pays in wins.values()) / 37
        for wins in winnings(zero_bets=zero_bets).values()
    ]
    assert returns == [Fraction(36, 37)] * count


def test_on_a_double_zero_wheel_every_bet_but_first_five_returns_36_in_38():
    bets = winnings(double_zero=True, zero_bets=True)
    returns = {bet: sum(1 + int(pays) for pays in wins.values()) for bet, wins in bets.items()}
    assert {bet: n for bet, n in returns.items() if n != 36} == {"first-five:0-00-1-2-3": 35}


@pytest.mark.parametrize("double_zero", [False, True])
def test_each_kind_of_bet_pays_its_odds(double_zero):
    for bet, wins in winnings(zero_bets=True, double_zero=double_zero).items():
        assert set(wins.values()) == {ODDS[bet.partition(":")[0]]}, bet


def test_inside_bets_are_the_rectangles_of_the_layout():
    shapes = {
        **{(1, 1): "straight", (1, 2): "split", (2, 1): "split"},
        **{(1, 3): "street", (2, 2): "corner", (2, 3): "line"},
    }
    kinds = Counter()
    for bet, wins in winnings().items():
        kind, _, numbers = bet.partition(":")
        if kind in shapes.values() and bet != "straight:0":
            rows, columns = {(n - 1) // 3 for n in wins}, {(n - 1) % 3 for n in wins}
            height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
            assert (shapes[height, width], height * width) == (kind, len(wins))
            assert numbers == "-".join(map(str, sorted(wins)))
            kinds[kind] += 1
    assert kinds == {"straight": 36, "split": 57, "street": 12, "corner": 22, "line": 11}


@pytest.mark.parametrize("n", range(1, 37))
def test_outside_bets(n):
    won = {bet for bet, pays in result(n)["pays"].items() if pays in ("1", "2")}
    assert won == {
        "red" if n in RED else "black",
        "odd" if n % 2 else "even",
        "low" if n <= 18 else "high",
        f"column:{(n - 1) % 3 + 1}",
        f"dozen:{(n - 1) // 12 + 1}",
    }


def test_result():
    assert result(17) == {
        "pocket": 17,
        "colour": "black",
        "pays": {
            "straight:17": "35",
            **dict.fromkeys(("split:14-17", "split:16-17", "split:17-18", "split:17-20"), "17"),
            "street:16-17-18": "11",
            **dict.fromkeys(("corner:13-14-16-17", "corner:14-15-17-18"), "8"),
            **dict.fromkeys(("corner:16-17-19-20", "corner:17-18-20-21"), "8"),
            **dict.fromkeys(("line:13-14-15-16-17-18", "line:16-17-18-19-20-21"), "5"),
            **{"column:2": "2", "dozen:2": "2", "black": "1", "odd": "1", "low": "1"},
        },
    }
    assert game("roulette").remember(result(17)) == {"pocket": 17, "colour": "black"}


def test_only_a_straight_bet_covers_a_zero():
    assert result(0) == {"pocket": 0, "colour": "green", "pays": {"straight:0": "35"}}
    assert result(0, double_zero=True)["pays"] == {"straight:0": "35"}
    assert result("00", double_zero=True) == {
        "pocket": "00",
        "colour": "green",
        "pays": {"straight:00": "35"},
    }


def test_zero_bets():
    assert result(0, zero_bets=True)["pays"] == {
        **{"straight:0": "35", "split:0-1": "17", "split:0-2": "17", "split:0-3": "17"},
        **{"trio:0-1-2": "11", "trio:0-2-3": "11", "first-four:0-1-2-3": "8"},
    }
