import json
import random

import pytest

from studio.kit import ChainBroken, Position
from studio.kit.sequencer import Sequencer
from tests.support.scenario import play

STAGE = play("game roulette\n" + "round\npocket 17\n" * 3)
PAYLOADS = STAGE.payloads()
KEY = STAGE.engine.journal.public_key
RESULT = next(i for i, payload in enumerate(PAYLOADS) if b'"round.result"' in payload)


def start(after=0, key=KEY):
    return Sequencer("scenario", key, Position(1, after))


def feed(sequencer, payloads):
    for payload in payloads:
        sequencer.add(payload)
    return [event.payload for event in iter(sequencer.take, None)]


@pytest.mark.parametrize("seed", range(20))
def test_lost_repeated_and_shuffled_events_come_out_once_each_in_order(seed):
    rng, sequencer = random.Random(seed), start()
    got = feed(sequencer, [*rng.choices(PAYLOADS[:-1], k=30), b"junk", b"{}", b"[" * 9999])
    sequencer.hear_of(1, len(PAYLOADS))
    while sequencer.has_gap:
        first, last = sequencer.missing
        got += feed(sequencer, PAYLOADS[first - 1 : last])
    assert got == PAYLOADS


def test_a_result_waits_for_its_signature_and_asks_for_it():
    sequencer = start()
    assert feed(sequencer, PAYLOADS[: RESULT + 1]) == PAYLOADS[:RESULT]
    assert sequencer.missing == (RESULT + 2, RESULT + 2)


def test_resumes_from_a_bare_seq():
    assert feed(start(after=9), PAYLOADS) == PAYLOADS[9:]


def test_a_changed_result_is_never_given_out():
    forged = [*PAYLOADS]
    forged[RESULT] = forged[RESULT].replace(b'"pocket":17', b'"pocket":18')
    sequencer = start()
    for _ in range(2):
        with pytest.raises(ChainBroken, match=f"event {RESULT + 2} does not carry"):
            feed(sequencer, forged)
    assert sequencer.position.seq == RESULT


def test_another_key_is_noticed():
    other = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
    with pytest.raises(ChainBroken, match="not signed by the table's key"):
        feed(start(key=other), PAYLOADS)


def test_a_new_epoch_starts_again_and_the_old_one_is_dropped():
    sequencer = start()
    feed(sequencer, PAYLOADS[:5])
    restored = json.dumps(json.loads(PAYLOADS[0]) | {"epoch": 2}).encode()
    assert feed(sequencer, [restored, PAYLOADS[5]]) == [restored]


def test_a_newer_state_replaces_the_retained_one_of_a_table_that_is_gone():
    sequencer = start()
    sequencer.hear_of(1, 9000)
    feed(sequencer, PAYLOADS[:5])
    sequencer.hear_of(1, 4)
    assert not sequencer.has_gap


def test_archived_events_are_passed_over_only_by_one_who_has_had_nothing():
    fresh, resumed = start(), start(after=3)
    for sequencer in (fresh, resumed):
        sequencer.hear_of_archive(10)
    assert feed(fresh, PAYLOADS[9:]) == PAYLOADS[9:]
    with pytest.raises(ChainBroken, match="events 4 to 9 are archived"):
        feed(resumed, PAYLOADS[9:])


@pytest.mark.parametrize(("had", "is_told"), [(4, True), (5, False), (0, False)])
def test_the_unread_end_of_an_old_epoch_is_reported(had, is_told, caplog):
    news = {"epoch": 2, "type": "table.restored", "data": {"last_epoch": 1, "last_seq": 5}}
    restored = json.dumps(json.loads(PAYLOADS[0]) | news).encode()
    assert feed(start(after=had), [restored]) == [restored]
    assert ("events after 4 of epoch 1 were never given out" in caplog.text) == is_told
