import subprocess
import sys

from studio.kit import Box, Event, Reply, TableClient
from tests.support.broker import wait_until
from tests.support.daemon import TABLE, RunningTable


def connect(table, broker, after):
    key = table.latest("status", lambda status: "public_key" in status)["public_key"]
    return TableClient(broker.url, TABLE, sender="kit", public_key=key, after=after)


def until(client, got, condition):
    def step():
        item = client.poll(0.05)
        got.extend([item] if item else [])
        return item if item and condition(item) else None

    return wait_until(step, "the client")


def of_type(kind):
    return lambda item: isinstance(item, Event) and item.type == kind


def test_plays_a_round_and_resumes_with_what_it_missed(tmp_path, broker):
    with RunningTable(tmp_path, broker, "three-card-poker", server_timeout_seconds=60) as table:
        table.beating, got = False, []
        table.open_shoe()
        with connect(table, broker, after=0) as client:
            sent = client.lock(until(client, got, of_type("bets.closed")).round, [2])
            assert until(client, got, lambda item: isinstance(item, Reply)) == Reply(sent, True)
            stored = [item for item in got if isinstance(item, Event)][-1].position

        # The deal, its private cards and the last event all go out while the server is away.
        table.scan("9H 2C TD 7H JS JC")
        table.tap("confirm")
        asked = table.next("decision.asked")["seq"]
        with connect(table, broker, after=stored) as client:
            box = until(client, got, lambda item: isinstance(item, Box))
            assert (box.seat, box.cards) == (2, ["9H", "TD", "JS"])
            stored = client.position

        # Once more, from past `box.sent`: the cards were in memory only.
        with connect(table, broker, after=stored) as client:
            assert until(client, got, lambda item: isinstance(item, Box)) == box
            client.decide(asked, "play", ref="account-9")
            result = until(client, got, of_type("round.result"))

        assert result.data["seats"][0]["played"]
        seqs = [item.seq for item in got if isinstance(item, Event)]
        assert seqs == list(range(1, result.seq + 1))


def test_a_command_is_repeated_until_the_table_is_back(tmp_path, broker):
    with RunningTable(tmp_path, broker, "baccarat") as table:
        table.open_shoe()
        with connect(table, broker, after=0) as client:
            closed = until(client, [], of_type("bets.closed"))
            table.kill()
            sent = client.lock(closed.round)
            table.start()
            assert until(client, [], lambda item: isinstance(item, Reply)) == Reply(sent, True)
        assert table.next("bets.locked")["data"]["sender"] == "kit"


def test_the_kit_imports_neither_opencv_nor_the_daemon():
    code = "import sys, studio.kit; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "studio.kit.client" in modules
    assert not modules & {"cv2", "numpy", "aiohttp", "serial", "sqlite3", "studio.table"}
