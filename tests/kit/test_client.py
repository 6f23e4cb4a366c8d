import subprocess
import sys
from types import SimpleNamespace

import pytest

from studio.kit import Box, Event, Reply, TableClient
from studio.mqtt.commands import reply
from studio.mqtt.outbox import Outbox
from studio.mqtt.topics import Topics
from tests.support.broker import Peer, wait_until
from tests.support.daemon import TABLE, RunningTable
from tests.support.scenario import play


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


def test_it_starts_after_the_archived_events_and_is_silent_to_a_table_with_another_key(
    broker, caplog
):
    stage = play("game roulette\n" + "round\npocket 17\n" * 2)
    payloads, key = stage.payloads(), stage.engine.journal.public_key
    topics = Topics("scenario")
    archived = SimpleNamespace(first_seq=10, last_seq=len(payloads), delivered=0)
    with pytest.raises(ValueError) as refusal:
        Outbox(topics, archived).resend("kit", 1, 9)

    def poll_until(condition):
        return wait_until(lambda: got.append(client.poll(0.01)) or condition())

    got = []
    with Peer(broker.port, topics.commands) as table:
        table.publish(topics.state, {"epoch": 1, "seq": len(payloads)}, retain=True)
        with TableClient(broker.url, "scenario", sender="kit", public_key=key, after=0) as client:
            asked = poll_until(lambda: table.json(topics.commands))[0]
            table.publish(topics.replies, reply(asked["id"], str(refusal.value)))
            poll_until(lambda: table.json(topics.commands)[-1]["from"] == 10)
            for payload in payloads[9:]:
                table.publish(topics.resent("kit"), payload)
            poll_until(lambda: client.position.seq == len(payloads))
            assert [event.payload for event in got if event] == payloads[9:]
            assert client.caught_up

            table.publish(topics.status, {"online": True, "public_key": "0" * 64})
            poll_until(lambda: not client.caught_up)
            assert "another public key" in caplog.text
            table.publish(topics.status, {"online": True, "public_key": key})
            poll_until(lambda: client.caught_up)


def test_new_rules_are_known_when_their_first_round_opens_though_the_state_lags(broker):
    stage = play("game roulette\nround\npocket 17\nset zero_bets true\nround\npocket 0")
    topics, key, seen = Topics("scenario"), stage.engine.journal.public_key, []
    with Peer(broker.port) as table:
        table.publish(topics.state, {"epoch": 1, "seq": 0, "rules": {}}, retain=True)
        with TableClient(broker.url, "scenario", sender="kit", public_key=key) as client:
            wait_until(lambda: client.poll(0.01) or client.caught_up)
            for payload in stage.payloads():
                table.publish(topics.events, payload)
            for _ in range(2):
                until(client, [], of_type("round.opened"))
                seen.append(client.rules["zero_bets"])
            table.publish(topics.state, {"epoch": 1, "seq": 1, "rules": {}})
            wait_until(lambda: (client.poll(0.01), client.state["seq"])[1])
            assert [*seen, client.rules["zero_bets"]] == [False, True, True]


def test_the_kit_imports_neither_opencv_nor_the_daemon():
    code = "import sys, studio.kit; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "studio.kit.client" in modules
    assert not modules & {"cv2", "numpy", "aiohttp", "serial", "sqlite3", "studio.table"}
