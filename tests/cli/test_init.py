import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

from studio.cli.init import command
from studio.config import load_config
from studio.games import all_games


def init(path, *more, game="baccarat"):
    options = ["--id", "t1", "--game", game, "--port", "/dev/serial/by-id/usb-x", *more]
    return CliRunner().invoke(command, [str(path), *options])


@pytest.mark.parametrize("game", all_games())
def test_options_alone_make_a_config_that_loads(tmp_path, game):
    path = tmp_path / "new/table.toml"
    assert init(path, game=game).stdout == f"{path}\n"
    config = load_config(path)
    assert (config.table_id, config.game, config.data_dir) == ("t1", game, tmp_path / "new/data")
    assert list(path.parent.iterdir()) == [path]


def test_it_asks_at_a_terminal(tmp_path):
    (tmp_path / "pass word").write_text("secret\n")
    ours, theirs = pty.openpty()
    answers = [
        "r-1",
        "craps",
        "Roulette",
        "mqtts://r-1@localhost",
        "",
        "",
        "pass word",
        "",
        "wheel",
    ]
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode())
    run = [sys.executable, "-m", "studio", "init", "tables/r.toml"]
    done = subprocess.run(run, stdin=theirs, cwd=tmp_path, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, done.stdout.strip()) == (0, "tables/r.toml"), done.stderr
    config = load_config(tmp_path / "tables/r.toml")
    assert (config.game, config.mqtt.addresses[0].password) == ("roulette", "secret")
    wheel = config.devices["wheel"]
    assert (wheel.protocol, wheel.port) == ("cammegh-slingshot", str(tmp_path / "wheel"))


def test_a_services_config_keeps_its_data_where_the_unit_may_write(tmp_path):
    path = tmp_path / "etc/studio/left/table.toml"
    init(path)
    assert load_config(path).data_dir == tmp_path / "var/lib/studio/left"


def test_an_answer_stays_text(tmp_path):
    name = 'Å "b" \\ 🂡 # c'
    init(tmp_path / "t.toml", "--data-dir", str(tmp_path / name))
    assert load_config(tmp_path / "t.toml").data_dir == tmp_path / name


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--id", "a/b"], "[table] id"),
        (["--id", ""], "--id is missing"),
        (["--game", "bacarat"], "baccarat"),
        (["--protocol", "cammegh-mercury"], "does not suit"),
        (["--broker", "mqtts://localhost", "--ca-file", "absent.pem"], "absent.pem"),
    ],
)
def test_a_bad_answer_is_named_and_nothing_is_written(tmp_path, options, why):
    done = init(tmp_path / "t.toml", *options)
    assert (done.exit_code, why in done.stderr) == (2, True), done.stderr
    assert list(tmp_path.iterdir()) == []


def test_it_overwrites_nothing(tmp_path):
    (tmp_path / "t.toml").write_text("mine")
    assert init(tmp_path / "t.toml").exit_code == 2
    assert (tmp_path / "t.toml").read_text() == "mine"
