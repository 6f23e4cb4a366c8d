"""A round of each game: device bytes in, the contract's topics out."""

import hashlib
import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from studio.journal.reader import read_journal
from tests.support.daemon import topic


def test_baccarat_on_every_public_topic(run):
    table = run("baccarat", pickup_seconds=600)
    table.open_shoe()
    round_id = table.lock()
    table.scan("9S 2H KD 3C")
    table.tap("confirm")

    result = table.next("round.result")
    assert (result["round"], result["data"]["winner"]) == (round_id, "player")
    assert result["data"]["player"]["cards"] == ["9S", "KD"]
    [on_results] = table.peer.wait_for(topic("results"))
    assert json.loads(on_results) == result
    assert on_results in table.peer.payloads(topic("events"))

    signed = table.next("chain.signed")
    state = table.latest("state", lambda state: state["seq"] >= signed["seq"])
    assert (state["table"], state["epoch"], state["round"]["phase"]) == ("t1", 1, "result")
    status = table.latest("status", lambda status: status["devices"]["shoe"]["online"])
    assert status["online"] and status["write_error"] is None
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(status["public_key"]))
    key.verify(bytes.fromhex(signed["data"]["signature"]), signed["prev"].encode())

    assert table.command("resend", **{"from": 1, "to": signed["seq"]}) is None
    resent = table.peer.wait_for(topic("resent/gs"), signed["seq"])
    assert resent == table.peer.payloads(topic("events"))[: signed["seq"]]
    assert table.command("heartbeat") is None
    assert table.view()["seq"] == signed["seq"], "a resend or a heartbeat was journaled"
    table.assert_unbroken_chain()
    with read_journal(table.data_dir) as journal:
        raw = [row.raw for row in journal.rows() if row.raw]
    assert raw == [b"1090", b"2020", b"4130", b"3030"]

    assert table.stop() == 0
    table.latest("status", lambda status: not status["online"])


def test_blackjack_keeps_the_hole_card_until_its_reveal(run):
    table = run("blackjack")
    table.open_shoe()
    table.lock(3)
    table.scan("TH 9S 5D QC")
    table.decide("hit")
    table.scan("5H")
    table.decide("stand")
    table.wait_prompt("reveal")
    public = b"".join(message.payload for message in table.peer.messages)
    assert '"QC"' not in public.decode() + json.dumps(table.view())
    assert "QC" not in table.log.replace(str(table.data_dir.parent), "")
    table.tap("reveal")

    result = table.next("round.result")["data"]
    assert result["dealer"]["cards"] == ["9S", "QC"]
    [hand] = result["seats"][0]["hands"]
    assert (hand["cards"], hand["pays"]) == (["TH", "5D", "5H"], {"bet": "1"})


def test_three_card_poker_sends_a_box_its_cards_in_private(run):
    table = run("three-card-poker")
    table.open_shoe()
    round_id = table.lock(2)
    table.scan("AS QD KS 7C 4S 2H")
    table.wait_prompt("confirm-deal")
    assert not table.peer.payloads(topic("private"))
    table.tap("confirm")

    private = table.latest("private")
    assert (private["round"], private["seat"]) == (round_id, 2)
    assert private["cards"] == ["AS", "KS", "4S"]
    dealt = [event["data"] for event in table.events("card.dealt")]
    assert [card["commit"] for card in dealt if card["to"] == "seat:2"] == [
        hashlib.sha256(f"{salt}:{card}".encode()).hexdigest()
        for salt, card in zip(private["salts"], private["cards"], strict=True)
    ]
    assert table.command("resend", private=True, round=round_id) is None
    first, again = table.peer.wait_for(topic("private"), 2)
    assert first == again

    table.decide("play")
    [seat] = table.next("round.result")["data"]["seats"]
    assert (seat["rank"], seat["pays"]["ante"]) == ("flush", "1")


def test_roulette_takes_the_same_number_twice_running(run):
    table = run("roulette")
    for _ in range(2):
        table.move_wheel("ready")
        round_id = table.lock()
        table.move_wheel("spinning", "closing")
        table.land(17)
        table.land(17)
        result = table.next("round.result")
        assert (result["round"], result["data"]["pocket"]) == (round_id, 17)
    table.assert_unbroken_chain()
    assert len(table.events("round.result")) == 2
