import ast
from collections import deque
from pathlib import Path

import pytest

from studio.sim import oracle
from studio.sim.oracle.truth import Truth

NATURAL = [("9S", "player"), ("2H", "banker"), ("KD", "player"), ("2C", "banker")]
RESULT = {
    "player": {"cards": ["9S", "KD"], "total": 9, "natural": True, "pair": False},
    "banker": {"cards": ["2H", "2C"], "total": 4, "natural": False, "pair": True},
    "winner": "player",
    "pays": {"player": "1", "banker": "-1", "tie": "-1"},
}


def fault(cards, result):
    return oracle.fault_in("baccarat", Truth(deque((*card, None) for card in cards)), result)


def test_a_right_result_may_have_more_fields():
    assert fault(NATURAL, RESULT | {"revision": 1}) is None


@pytest.mark.parametrize(
    ("cards", "result", "finding"),
    [
        (NATURAL[:3], RESULT, "banker is owed a card"),
        ([*NATURAL, ("5S", "banker")], RESULT, "more cards"),
        (NATURAL[::-1], RESULT, "2C belongs to"),
        (NATURAL, RESULT | {"winner": "tie"}, "expected"),
        (NATURAL, RESULT | {"pays": RESULT["pays"] | {"pair": "11"}}, "expected"),
    ],
)
def test_a_wrong_one_is_named(cards, result, finding):
    assert finding in fault(cards, result)


def test_it_imports_nothing_that_it_judges():
    imported = {
        name
        for path in Path(oracle.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    ours = {name for name in imported if name.startswith(("studio", "drivers"))}
    assert ours == {"studio.sim.oracle", "studio.sim.oracle.truth"}
