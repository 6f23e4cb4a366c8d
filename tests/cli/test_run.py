"""What stops `studio run` from starting is one line, and exit 2."""

import signal
import socket

from tests.support.daemon import RunningTable, studio, write_config


def refusal(config):
    ran = studio("run", config)
    assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (2, "", 1), ran.stderr
    return ran.stderr


def test_a_second_daemon_is_refused_and_ctrl_c_stops_the_first(tmp_path, broker):
    with RunningTable(tmp_path, broker, "baccarat") as table:
        assert "another daemon is using" in refusal(table.config)
        assert table.act("pause") is None
        table.process.send_signal(signal.SIGINT)
        assert table.process.wait(30) == 0
        table.next("table.paused")


def test_a_busy_port_and_a_bad_config(tmp_path, broker):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        config = write_config(tmp_path, broker.url, "baccarat", listen)
        assert f"[panel] listen: {listen} cannot be used" in refusal(config)
    assert "did you mean 'decks'" in refusal(
        write_config(tmp_path, broker.url, "baccarat", dekcs=8)
    )
