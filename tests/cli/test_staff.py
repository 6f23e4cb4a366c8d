import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

from studio.cli import main
from studio.staff import Roster, SignInRefused

BADGE = "K7Q2M9XW4T"
CSV = f"""id,name,role,pin,badge,language
aa,"Dealer Ø, early",dealer,0482,{BADGE},da
bo,Pit Å,supervisor,7391,,sv
"""
ADDED = "added aa: Dealer Ø, early, dealer\nadded bo: Pit Å, supervisor\n"


def run(*arguments, stdin=None, code=0):
    result = CliRunner().invoke(main, ["staff", *map(str, arguments)], input=stdin)
    assert result.exit_code == code, (result.output, result.exception)
    return result


def load(table, content, code=0):
    file = table.parent / "file"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("import", table, file, code=code)


@pytest.fixture
def table(tmp_path):
    table = tmp_path / "table"
    flags = ("--name", "<b>[red]Cy", "--role", "Technician", "--pin", "--badge")
    run("add", table, "cy", *flags, stdin="5521\r\nW4T8ZP3N6R\r\n")
    return table


def test_add_set_list_and_remove(table):
    assert Roster(table).by_pin("cy", "5521") == Roster(table).by_badge("W4T8ZP3N6R")
    run("set", table, "cy", "--role", "dealer", "--language", "sv", "--no-badge")
    assert run("list", table).stdout.split() == ["cy", "dealer", "sv", "pin", "<b>[red]Cy"]
    run("set", table, "cy", "--pin", stdin="9034\n")
    assert Roster(table).by_pin("cy", "9034").role == "dealer"
    run("remove", table, "cy")
    assert run("list", table).stdout == ""
    assert "nobody has the id" in run("remove", table, "cy", code=2).stderr


@pytest.mark.parametrize("flag", [["--pin", "8642"], ["--pin=8642"], ["--badge", "8642"]])
def test_a_secret_in_the_arguments_is_refused_and_not_repeated(table, flag):
    assert "8642" not in run("set", table, "cy", *flag, stdin="9034\n", code=2).output


def test_an_empty_input_does_not_withdraw_the_pin(table):
    run("set", table, "cy", "--pin", stdin="", code=2)
    assert Roster(table).by_pin("cy", "5521").id == "cy"


def test_a_terminal_does_not_show_the_pin(table):
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "studio", "staff", "set", table, "cy", "--pin"]
    child = subprocess.Popen(
        arguments, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    shown = b""
    for prompt, answer in ((b"PIN:", b"8642\n"), (b"Again:", b"8642\n"), (b"changed", b"")):
        while prompt not in shown:
            shown += os.read(ours, 1024)
        os.write(ours, answer)
    assert child.wait() == 0
    os.close(ours)
    os.close(theirs)
    assert b"8642" not in shown
    assert Roster(table).by_pin("cy", "8642").id == "cy"


def test_unlock_reaches_a_running_table(table):
    running = Roster(table)
    for _ in range(5):
        with pytest.raises(SignInRefused):
            running.by_pin("cy", "0000")
    assert "locked" in run("list", table).stdout
    run("unlock", table, "cy")
    assert running.by_pin("cy", "5521").id == "cy"


def test_one_export_serves_every_table(table, tmp_path):
    other, file = tmp_path / "other", tmp_path / "roster.json"
    load(other, CSV)
    old = Roster(other).path.read_bytes()
    run("export", table, file)
    assert file.stat().st_mode & 0o777 == 0o600
    changes = run("import", other, file).stdout.splitlines()
    assert [line.split(":")[0] for line in changes] == ["added cy", "removed aa", "removed bo"]
    roster = Roster(other)
    assert roster.by_pin("cy", "5521") == roster.by_badge("W4T8ZP3N6R")
    assert (roster.digest, roster.by_badge(BADGE)) == (Roster(table).digest, None)
    assert run("import", other, file).stdout == "no change\n"
    assert "exists already" in run("export", table, file, code=2).stderr
    assert (other / "staff/before-import.json").read_bytes() == old


def test_an_export_mends_a_damaged_roster(table, tmp_path):
    run("export", table, tmp_path / "copy")
    Roster(table).path.write_text("{")
    assert "damaged" in run("list", table, code=2).stderr
    run("import", table, tmp_path / "copy")
    assert Roster(table).roles == {"cy": "technician"}


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n").encode("utf-16"),
        (
            "sep=;\nStaff, spring\n\nRole; Staff ID ;Name;PIN;Badge;Language;\n"
            f"Dealer;aa;Dealer Ø, early;'0482;{BADGE};Dansk;\n;;;\n"
            'SUPERVISOR;bo;Pit  Å;="7391"\n'
        ).encode("cp1252"),
    ],
    ids=["bom", "utf-16", "nordic"],
)
def test_a_spreadsheet_as_it_is_saved(tmp_path, content):
    assert load(tmp_path / "t", content).stdout == ADDED
    roster = Roster(tmp_path / "t")
    assert roster.by_pin("aa", "0482") == roster.by_badge(BADGE)
    assert (roster.language("aa"), roster.by_pin("bo", "7391").id) == ("da", "bo")


def test_a_spreadsheet_updates_keeps_blanks_and_removes_nobody(table):
    assert "cy is not in the file" in load(table, CSV).stderr
    assert load(table, CSV).stdout == "no change\n"
    result = load(table, "id,name,role,pin\nBO,Pit Å,dealer,\ncy,Cy,technician,4410\n")
    assert result.stdout.splitlines() == [
        "changed bo: role supervisor -> dealer",
        "changed cy: name <b>[red]Cy -> Cy, PIN set",
    ]
    assert Roster(table).by_pin("bo", "7391").role == "dealer"


def test_a_pin_that_may_have_lost_a_zero_is_pointed_out(table):
    result = load(table, "id,name,role,pin\na,A,dealer,739105\nb,B,dealer,48291\n")
    assert "line 3: this pin is shorter" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.replace("0482", "482"), "line 2: the PIN has under 4 digits; if leading zeros"),
        (CSV.replace(BADGE, "7.39105E+11"), "line 2: a spreadsheet may have rewritten"),
        (CSV.replace(BADGE, "7391058264917350"), "line 2: a spreadsheet may have rewritten"),
        (CSV.replace(",,sv", f",{BADGE},sv"), "line 3: the same badge as on line 2"),
        (CSV.replace(BADGE, "W4T8ZP3N6R"), "aa and cy can't share a badge"),
        (CSV.replace("bo,", "AA,"), "line 3: the same id"),
        (CSV.replace('"', ""), "line 2: more cells than columns"),
        (CSV.replace('early"', "early"), "unexpected end of data"),
        (CSV.replace("supervisor", "7391"), "line 3: a role is one of"),
        (CSV.split("\n", 1)[1], "no header row"),
        ('{"roster_format": 1, "key": "', "damaged"),
        ('{"roster_format": 9}', "format 9"),
        ('{"a":' * 100_000, "damaged"),
        ("id,name,role\n" + "a,A,dealer\n" * 2001, "at most 2,000"),
        ("x" * 2_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_changes_nothing_and_shows_no_secret(table, content, cause):
    before = Roster(table).path.read_bytes()
    message = load(table, content, code=2).stderr
    assert cause in message
    assert "7391" not in message and BADGE not in message
    assert Roster(table).path.read_bytes() == before
