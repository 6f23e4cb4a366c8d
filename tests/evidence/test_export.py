import json

import pytest

from studio.table import inputs as inp
from tests.support.journals import STORIES, finished, sql, studio
from tests.support.scenario import play

DAY = 86_400_000
THREE_DAYS = "game roulette\n" + "round\npocket 17\nwait 86400\n" * 3


@pytest.mark.parametrize("game", STORIES)
def test_a_live_table_exports_its_exact_public_bytes_and_they_verify(game, tmp_path):
    stage, file = play(STORIES[game], tmp_path / "data"), tmp_path / "out.jsonl"
    with stage.engine.journal as journal:
        public = b"".join(payload + b"\n" for payload in stage.payloads())
        assert studio("export", tmp_path / "data").stdout_bytes == public
        assert studio("export", tmp_path / "data", "--output", file).stdout == ""
    assert file.read_bytes() == public
    assert studio("verify", file, "--public-key", journal.public_key).exit_code == 0


def test_a_hidden_card_stays_hidden(tmp_path):
    finished(STORIES["blackjack"], tmp_path)
    [(secret, raw)] = sql(tmp_path, "SELECT secret, raw FROM events WHERE raw = ?", b"QD")
    exported = studio("export", tmp_path).stdout_bytes
    assert raw not in exported and json.loads(secret)["salt"].encode() not in exported


def test_a_date_covers_its_whole_day(tmp_path):
    payloads, _ = finished(THREE_DAYS, tmp_path)
    result = studio("export", tmp_path, "--from", "2026-01-02", "--to", "2026-01-02")
    second_day = [payload for payload in payloads if b'"time":"2026-01-02' in payload]
    assert result.stdout_bytes.splitlines() == second_day != []
    nothing = studio("export", tmp_path, "--from", "2030-01-01")
    assert (nothing.exit_code, nothing.stdout) == (0, "")
    assert "no events" in nothing.stderr


def test_the_run_is_unbroken_where_the_clock_stepped(tmp_path):
    stage, file = play("game roulette", tmp_path / "data"), tmp_path / "out.jsonl"
    start = stage.table.wall
    with stage.engine.journal:
        for count, days in enumerate([1, -30, 1, 2], 1):
            moment = inp.Moment(count, start + days * DAY, b"", count, may_open=False)
            stage.engine.submit(inp.Flood("wheel", count), moment)
    studio("export", tmp_path / "data", "--from", "2026-01-02", "--to", "2026-01-02", "-o", file)
    events = map(json.loads, file.read_bytes().splitlines())
    assert [e["data"]["count"] for e in events if e["type"] == "flood.counted"] == [1, 2, 3]
    assert studio("verify", file).exit_code == 0


@pytest.mark.parametrize(
    "target", ["data/journal.db", "data/table.key", "link", "other/journal.db"]
)
def test_no_table_is_ever_overwritten(target, tmp_path):
    for name in ("data", "other"):
        finished("game roulette", tmp_path / name)
    (tmp_path / "link").symlink_to("data/journal.db")
    before = (tmp_path / target).read_bytes()
    result = studio("export", tmp_path / "data", "--output", tmp_path / target)
    assert result.exit_code == 2 and "write the export elsewhere" in result.stderr
    assert (tmp_path / target).read_bytes() == before


def test_a_failed_export_leaves_the_old_file(tmp_path):
    finished(THREE_DAYS, tmp_path / "data")
    sql(tmp_path / "data", "DELETE FROM events WHERE seq = 20")
    (file := tmp_path / "out.jsonl").write_text("last week's")
    result = studio("export", tmp_path / "data", "--output", file)
    assert result.exit_code == 1 and "event 20: it is missing" in result.stderr
    assert file.read_text() == "last week's"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "out.jsonl"]


def test_bad_input_exits_with_2_and_the_fix(tmp_path):
    finished("game roulette", data := tmp_path / "data")
    for words, fix in [
        ((data, "--from", "01/02/2026"), "write it as 2026-12-25"),
        ((data, "--output", tmp_path), "not a plain file"),
        ((data, "--output", tmp_path / "no" / "file"), "cannot be written"),
        ((tmp_path,), "has no journal.db"),
    ]:
        result = studio("export", *words)
        assert result.exit_code == 2 and fix in result.stderr
