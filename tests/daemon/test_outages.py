"""The daemon, the broker, a device or the disk fails, and nothing is lost or doubled."""

import resource
import signal

from tests.support.broker import wait_until


def deal_blackjack(table):
    table.open_shoe()
    round_id = table.lock(1)
    table.scan("2H 9S 3D QC")
    return round_id


def test_kill_9_in_mid_round_and_a_command_repeated_across_it(run):
    table = run("blackjack")
    round_id = deal_blackjack(table)
    hit = {"id": "hit-1", "asked": table.next("decision.asked")["seq"], "action": "hit"}
    assert table.command("decision", **hit) is None
    assert table.command("decision", **hit) is None
    table.scan("4C")
    table.next("decision.asked")
    stale = table.command("decision", **hit | {"id": "late"})
    before = table.view()["round"]["hands"]

    table.kill()
    table.latest("status", lambda status: not status["online"])
    table.port.write(b"1050\r\n")  # drawn while nobody was reading
    table.start()
    view = table.wait_view(lambda view: view["server_alive"])
    assert (view["hold"]["reason"], view["round"]["hands"]) == ("check-felt", before)
    table.tap("resume")
    assert table.command("decision", **hit) is None
    assert table.command("decision", **hit | {"id": "late"}) == stale is not None
    table.decide("stand")
    table.tap("reveal")

    result = table.next("round.result")
    assert (result["round"], result["data"]["dealer"]["cards"]) == (round_id, ["9S", "QC"])
    assert result["data"]["seats"][0]["hands"][0]["cards"] == ["2H", "3D", "4C"]
    assert [event["data"]["action"] for event in table.events("decision.made")] == ["hit", "stand"]
    assert len(table.events("command.refused")) == 1
    table.assert_unbroken_chain()


def bring_back(broker, table):
    """The daemon waits for the subscriber, as this broker keeps nothing for the absent."""
    table.process.send_signal(signal.SIGSTOP)
    broker.start()
    wait_until(table.peer.ready.is_set, "the subscriber")
    table.process.send_signal(signal.SIGCONT)


def take_away(broker, table):
    table.assert_unbroken_chain()
    broker.stop()
    wait_until(lambda: not table.peer.ready.is_set(), "the subscriber to notice")


def test_no_betting_opens_while_the_broker_is_away(run, broker):
    table = run("baccarat")
    table.open_shoe()
    table.lock()
    table.scan("9S 2H")
    take_away(broker, table)
    table.wait_view(lambda view: not view["server_alive"])
    table.scan("KD 3C")
    table.tap("confirm")
    view = table.wait_prompt("no-server")
    assert (view["round"]["number"], view["round"]["phase"], view["broker"]) == (1, "result", False)

    bring_back(broker, table)
    assert table.latest("results")["data"]["winner"] == "player"
    table.wait_view(lambda view: view["round"]["number"] == 2)
    table.assert_unbroken_chain()


def test_a_decision_waits_out_the_brokers_absence(run, broker):
    table = run("blackjack", decision_seconds=2, grace_seconds=0)
    table.open_shoe()
    table.lock(1)
    table.beating = False  # or a slow machine could run the timer out before the outage
    table.scan("2H 9S 3D QC")
    first = table.next("decision.asked")
    take_away(broker, table)
    view = table.wait_view(
        lambda view: view["now"] > first["data"]["deadline"] and not view["broker"]
    )
    assert view["prompt"]["key"] == "no-server"

    bring_back(broker, table)
    table.beating = True
    again = table.next("decision.asked")
    made = table.next("decision.made")
    assert (made["data"]["asked"], made["data"]["timed_out"]) == (again["seq"], True)
    assert made["time"] >= again["data"]["deadline"] > first["data"]["deadline"]


def test_a_replug_drops_the_fragment_and_asks_the_dealer(run):
    table = run("baccarat")
    table.open_shoe()
    table.lock()
    table.send_bytes(b"1090\r\n20")
    table.port.unplug()
    table.wait_prompt("device-lost")
    table.latest("status", lambda status: status["devices"]["shoe"]["fault"])
    table.port.plug()
    assert table.wait_prompt("hold")["hold"]["reason"] == "check-felt"
    table.tap("resume")
    table.send_bytes(b"50\r\n")
    table.scan("2H KD 3C")
    table.tap("confirm")
    assert table.next("round.result")["data"]["banker"]["cards"] == ["2H", "3C"]


def test_a_failed_write_holds_the_table_and_loses_no_card(run):
    table = run("baccarat")
    table.open_shoe()
    table.lock()
    table.scan("9S 2H KD")
    pid, limit = table.process.pid, resource.RLIMIT_FSIZE
    soft, hard = resource.prlimit(pid, limit)
    resource.prlimit(pid, limit, (4096, hard))
    table.port.write(b"3030\r\n")
    assert table.wait_prompt("hold")["hold"]["reason"] == "storage-failed"
    table.latest("state", lambda state: state["write_error"] and state["hold"])
    table.latest("status", lambda status: status["write_error"])
    assert len(table.events("card.dealt")) == 3

    resource.prlimit(pid, limit, (soft, hard))
    table.tap("resume")
    table.tap("confirm")
    assert table.next("round.result")["data"]["banker"]["cards"] == ["2H", "3C"]
    table.latest("status", lambda status: not status["write_error"])
    table.assert_unbroken_chain()


def test_a_broker_that_refuses_the_events_raises_an_alarm(run, broker, tmp_path):
    acl = tmp_path / "acl"
    acl.write_text("topic read studio/#\ntopic write studio/v1/t1/status\n")
    allowing, broker.config = broker.config, f"{broker.config}\nacl_file {acl}"
    broker.stop()
    broker.start()
    table = run("baccarat")
    view = table.wait_view(lambda view: view["alarms"])
    assert (view["alarms"][0]["reason"], view["unsent"]) == ("broker-denied", view["seq"])

    broker.stop()
    wait_until(lambda: not table.peer.ready.is_set(), "the subscriber to notice")
    broker.config = allowing
    bring_back(broker, table)
    table.next("alarm.cleared")
    table.assert_unbroken_chain()
