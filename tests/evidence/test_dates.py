import pytest

from studio.evidence.dates import date_range, parse_moment

CHRISTMAS = 1_798_156_800_000  # date -u -d 2026-12-25 +%s
HOUR = 3_600_000


@pytest.mark.parametrize(
    ("text", "after_midnight"),
    [
        ("2026-12-25", 0),
        (" 2026/12/25 ", 0),
        ("2026-12-25T20:00", 20 * HOUR),
        ("2026-12-25 9:00:03", 9 * HOUR + 3000),
        ("2026-12-25t20:00:03.117z", 20 * HOUR + 3117),
        ("2026-12-25 20:00 UTC", 20 * HOUR),
        ("2026-12-25T20:00+01:00", 19 * HOUR),
        ("2026-12-24 20:00:00 -0500", HOUR),
    ],
)
def test_a_moment_is_utc_unless_it_has_an_offset(text, after_midnight):
    assert parse_moment(text) == CHRISTMAS + after_midnight


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "which is the day"),
        ("1.2.26 20:00", "which is the day"),
        ("2026-02-30", "no such date"),
        ("2026-12-25 8:00 PM", "no such date"),
        ("2026-12-25+01:00", "not a date"),
        ("yesterday", "not a date"),
        ("", "not a date"),
    ],
)
def test_anything_doubtful_is_refused_with_the_fix(text, cause):
    with pytest.raises(ValueError, match=f"{cause}.*write it as 2026-12-25"):
        parse_moment(text)


def test_a_date_ends_with_its_day_and_a_time_with_itself():
    assert date_range("2026-12-25", "2026-12-25") == (CHRISTMAS, CHRISTMAS + 24 * HOUR - 1)
    assert date_range("2026-12-25", "2026-12-25T01:00") == (CHRISTMAS, CHRISTMAS + HOUR)


def test_a_missing_end_is_no_limit():
    first, last = date_range(None, None)
    assert first < parse_moment("0001-01-01") < parse_moment("9999-12-31") < last


def test_a_range_that_runs_backwards_is_refused():
    with pytest.raises(ValueError, match="swap"):
        date_range("2026-12-26", "2026-12-25")
