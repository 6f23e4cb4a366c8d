import json
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from studio.staff import Roster, RosterError, SignInRefused
from studio.table.people import Person

DEALER = Person("days", "Dealer Ø", "dealer")
BO = Person("bo", "Bo", "supervisor")
PIN, BADGE = "048291", "K7Q2M9XW4T"


@pytest.fixture
def roster(tmp_path):
    roster = Roster(tmp_path)
    roster.add(DEALER, pin=PIN, badge=BADGE, language="da")
    roster.refresh()
    return roster


def attempt(roster, pin, staff_id="days"):
    try:
        return roster.by_pin(staff_id, pin)
    except SignInRefused as refusal:
        return refusal.reason


def lock_out(roster):
    assert [attempt(roster, "0000") for _ in range(5)] == ["wrong-pin"] * 5
    assert attempt(roster, PIN) == "locked-out"


@contextmanager
def no_room_on_disk():
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_table_that_never_had_a_roster(tmp_path):
    roster = Roster(tmp_path)
    assert (roster.refresh(), roster.digest, roster.roles, roster.problem) == (False, "", {}, None)
    assert roster.by_badge(BADGE) is None
    assert list(tmp_path.iterdir()) == []


def test_signing_in(roster):
    assert attempt(roster, PIN) == attempt(roster, PIN, "DAYS") == DEALER
    assert attempt(roster, PIN[1:]) == attempt(roster, "\ud800") == "wrong-pin"
    assert attempt(roster, PIN, "nobody") == "unknown-person"
    assert roster.by_badge(BADGE) == roster.by_badge("]C0" + BADGE) == DEALER
    assert [roster.by_badge(code) for code in (BADGE[:-1], "1010", "")] == [None] * 3
    roster.update("days", pin="", badge="")
    assert (attempt(roster, ""), roster.by_badge(BADGE)) == ("wrong-pin", None)


def test_the_file_is_private_and_holds_no_secret(roster):
    assert roster.path.stat().st_mode & 0o777 == 0o600
    assert not any(secret in roster.path.read_text() for secret in (PIN, BADGE))


def test_the_digest_follows_staff_and_credentials_but_not_language(roster):
    digests = [roster.digest]
    for change in ({"name": "A"}, {"role": "technician"}, {"pin": "7391"}, {"badge": ""}):
        roster.update("days", **change)
        digests.append(roster.digest)
    roster.set_language("days", "sv")
    assert (roster.digest, roster.language("days")) == (digests[-1], "sv")
    roster.remove("days")
    assert len({*digests, roster.digest, ""}) == 7


def test_the_digest_cannot_be_rebuilt_from_a_right_guess(tmp_path):
    tables = [Roster(tmp_path / name) for name in "ab"]
    for table in tables:
        table.add(DEALER, badge=BADGE)
    assert tables[0].digest != tables[1].digest


def test_refresh_tells_of_each_change_once(roster, tmp_path):
    Roster(tmp_path).add(BO)
    assert [roster.refresh(), roster.refresh()] == [True, False]
    Roster(tmp_path).remove("bo")
    roster.set_language("days", "en")  # Reads the removal first, which must still be told.
    assert (roster.refresh(), roster.roles) == (True, {"days": "dealer"})


@pytest.mark.parametrize("damage", [b"", b'{"roster_format": 1', b'{"roster_format": 2}', None])
def test_damage_keeps_the_last_good_list_and_is_told_once(roster, damage):
    good, digest = roster.path.read_bytes(), roster.digest
    if damage is None:
        roster.path.unlink()
    else:
        roster.path.write_bytes(damage)
    assert not roster.refresh() and "roster.json" in roster.problem
    assert not roster.refresh() and roster.problem is None and roster.damage
    assert (roster.by_badge(BADGE), roster.digest) == (DEALER, digest)
    with pytest.raises(RosterError, match=r"roster\.json"):
        roster.add(BO)
    roster.path.write_bytes(good)
    assert not roster.refresh() and roster.damage is None


def test_damage_at_start_is_told_by_the_first_refresh(roster, tmp_path):
    roster.path.write_text("{")
    restarted = Roster(tmp_path)
    restarted.refresh()
    assert "damaged" in restarted.problem


def test_a_lock_out_survives_a_restart_and_ends_after_five_minutes(roster, tmp_path, monkeypatch):
    lock_out(roster)
    assert roster.by_badge(BADGE) == DEALER
    restarted, start = Roster(tmp_path), time.monotonic()
    assert attempt(restarted, PIN) == "locked-out"
    monkeypatch.setattr(time, "monotonic", lambda: start + 200)
    assert attempt(restarted, PIN) == "locked-out"
    monkeypatch.setattr(time, "monotonic", lambda: start + 400)
    assert [attempt(restarted, "0000"), attempt(restarted, PIN)] == ["wrong-pin", DEALER]


def test_a_stepped_wall_clock_neither_ends_nor_stretches_it(roster, tmp_path, monkeypatch):
    lock_out(roster)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 86_400)
    assert attempt(roster, PIN) == "locked-out"
    monkeypatch.setattr(time, "time", lambda: now - 86_400)
    assert 0 < Roster(tmp_path).locked_seconds("days") <= 300


def test_a_right_pin_clears_the_count(roster):
    pins = ["0000"] * 4 + [PIN, "0000", PIN]
    assert [attempt(roster, pin) for pin in pins][-1] == DEALER


def test_a_full_disk_still_locks_out_and_loses_nothing(roster, tmp_path):
    with no_room_on_disk():
        lock_out(roster)
        with pytest.raises(RosterError):
            roster.add(BO)
    assert [path.name for path in roster.path.parent.iterdir()] == ["roster.json"]
    assert Roster(tmp_path).people() == [DEALER]
    Roster(tmp_path).unlock("days")
    assert attempt(roster, PIN) == DEALER


def test_parallel_guesses_get_five_tries(roster):
    with ThreadPoolExecutor(8) as pool:
        reasons = list(pool.map(lambda n: attempt(roster, f"{n:04}"), range(16)))
    assert (reasons.count("wrong-pin"), reasons.count("locked-out")) == (5, 11)


def test_processes_writing_at_once_lose_nobody(tmp_path):
    script = (
        "import sys, pathlib; from studio.staff import Roster\n"
        "from studio.table.people import Person\n"
        "roster = Roster(pathlib.Path(sys.argv[1])); print(flush=True); input()\n"
        "for n in range(20): roster.add(Person(f'{sys.argv[2]}{n}', 'N', 'dealer'))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [
        subprocess.Popen([sys.executable, "-c", script, tmp_path, c], **pipes) for c in "abc"
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        writer.communicate()
    assert len(Roster(tmp_path).people()) == 60


def test_no_card_code_is_a_badge_however_a_scanner_dresses_it(roster):
    codes = [f"{suit}{rank:02}0" for suit in range(1, 5) for rank in range(1, 14)]
    forms = ["{}", "C{}", "]C0{}", "]C0A{}", "A]C0{}", "{0}{0}{0}", "{}XQ7Z9K", "XQ7Z9K{}"]
    for code in codes:
        for form in forms:
            with pytest.raises(RosterError, match="taken for a card"):
                roster.add(BO, badge=form.format(code))


@pytest.mark.parametrize(
    ("person", "more", "cause"),
    [
        (BO, {"badge": "]C0K7Q2M9XW4"}, "10 to 128"),
        (BO, {"badge": "1234567890"}, "guess"),
        (BO, {"badge": "0000000007"}, "guess"),
        (BO, {"badge": "]A0" + BADGE}, "share a badge"),
        (BO, {"pin": "123"}, "4 to 12"),
        (BO, {"pin": "१२३४"}, "4 to 12"),
        (BO, {"language": "de"}, "en, da, sv"),
        (Person("Days", "A", "dealer"), {}, "taken"),
        (Person("../x", "A", "dealer"), {}, "an id"),
        (Person("x\n", "A", "dealer"), {}, "an id"),
        (Person("x", "A\x1b[2J", "dealer"), {}, "control"),
        (Person("x", "A", "owner"), {}, "a role"),
    ],
)
def test_a_refusal_changes_nothing(roster, person, more, cause):
    before = roster.path.read_bytes()
    with pytest.raises(RosterError, match=cause):
        roster.add(person, **more)
    assert roster.path.read_bytes() == before


def test_format_1_stays_readable(tmp_path):
    (tmp_path / "staff").mkdir()
    (tmp_path / "staff/roster.json").write_text(json.dumps(FORMAT_1))
    roster = Roster(tmp_path)
    assert attempt(roster, PIN) == roster.by_badge(BADGE) == DEALER


FORMAT_1 = {
    "roster_format": 1,
    "key": "9WKfj57gAyYjuBgIKeiOpOGZFC6FXWgxm2w3iLeDY5U=",
    "staff": [
        {
            "id": "days",
            "name": "Dealer Ø",
            "role": "dealer",
            "language": "da",
            "pin": {
                "log_cost": 14,
                "salt": "mOInq/jTXAyZZz3y0BOXIurDFBJbcQH33ROmCSlhYg4=",
                "hash": "sUlbhyPOITeANYhVt5J7Z7rLMSNb+0p4EbxoT7PS5QE=",
            },
            "badge": "BP5rlB5M/PPNme9kuKF6nid7MlzVaVmJx1T3Dug++Rc=",
        }
    ],
}
