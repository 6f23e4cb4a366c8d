import pytest
from click.testing import CliRunner

from studio.cli import main
from tests.support.demo import Demo, journaled, of_type


def test_a_virtual_shoe_follows_the_coup_and_vouches_for_its_result(broker, tmp_path):
    options = ("--game", "baccarat", "--protocol", "angel-eye", "--rounds", 1, "--speed", 1000)
    with Demo(tmp_path, *options, "--broker", broker.url, "--data-dir", tmp_path / "data") as demo:
        demo.finish()
    events = journaled(tmp_path / "data")
    assert [event["data"]["witnessed"] for event in of_type(events, "round.result")] == [True]
    assert of_type(events, "scan.refused", "table.held") == []


@pytest.mark.parametrize("protocol", ["angel-eye", "cammegh-mercury", "zebra"])
def test_a_protocol_that_does_not_suit_the_game_is_refused(protocol):
    result = CliRunner().invoke(main, ["demo", "--game", "blackjack", "--protocol", protocol])
    assert result.exit_code == 2
    assert "does not suit blackjack: use barcode-line" in result.stderr
