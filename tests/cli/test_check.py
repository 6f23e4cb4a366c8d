import os
import threading
import time
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from drivers.virtual_port import VirtualPort
from studio.cli import main
from studio.engine import Engine
from studio.journal.journal import open_journal
from studio.table.inputs import Configure, Moment
from tests.support.daemon import write_config


def check(*arguments):
    result = CliRunner().invoke(main, ["check", *map(str, arguments)], catch_exceptions=False)
    failed = [line for line in result.stdout.splitlines() if line.startswith("FAILED")]
    return result.exit_code, failed


@contextmanager
def talking(path, line):
    done = threading.Event()

    def talk():
        while not done.wait(0.02):
            port.write(line)

    with VirtualPort(path) as port:
        thread = threading.Thread(target=talk)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def test_a_sound_table_passes_and_nothing_is_created(tmp_path, broker):
    with talking(tmp_path / "port", b"*X;2;165;35;0;158;0\r\n"):
        assert check(write_config(tmp_path, broker.url, "roulette")) == (0, [])
    assert not (tmp_path / "data").exists()


def test_each_fault_is_named(tmp_path, broker):
    config = write_config(tmp_path, broker.url, "baccarat")
    broker.stop()
    (tmp_path / "data").write_text("a file")
    assert check(config, "--offline") == (0, [])
    status, (device, mqtt, disk, *_) = check(config)
    assert status == 1
    assert "device shoe" in device and "is not there" in device
    assert broker.url in mqtt and "data_dir" in disk
    assert check(tmp_path / "absent.toml")[0] == 2


@pytest.mark.parametrize(("line", "hint"), [(b"", "cable"), (b"\xf8\x80\r\n", "`baud`")])
def test_a_wheel_that_is_silent_or_babbles(tmp_path, broker, line, hint):
    config = write_config(tmp_path, broker.url, "roulette")
    config.write_text(config.read_text().replace("silence_seconds = 600", "silence_seconds = 1"))
    with talking(tmp_path / "port", line):
        status, [finding] = check(config)
    assert status == 1 and hint in finding


def test_a_clock_behind_the_journal(tmp_path, broker):
    tomorrow = Moment(1, int(time.time() + 86_400) * 1000, os.urandom(32))
    with open_journal(tmp_path / "data", "t1", "baccarat", "") as journal:
        Engine(journal).submit(Configure("start", {}, "", journal.public_key), tomorrow)
    with VirtualPort(tmp_path / "port"):
        status, [finding] = check(write_config(tmp_path, broker.url, "baccarat"))
    assert status == 1 and "before the journal's last event" in finding
