"""`studio run`: the daemon."""

import logging
import os
import signal
import socket
from pathlib import Path

import click

from studio.cli import BadInput
from studio.config import Config, ConfigError, load_config
from studio.daemon.loop import Attest, Daemon, Stop
from studio.engine import Engine
from studio.journal.errors import JournalError
from studio.journal.journal import open_journal
from studio.panel.server import listen
from studio.software import software_digest
from studio.staff import Roster


@click.command("run")
@click.argument("path", metavar="CONFIG", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Run one table.

    SIGTERM or Ctrl-C stops it cleanly. SIGUSR1 journals the software's digest and the rules.
    """
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        config, software = load_config(path), software_digest()
        roster = Roster(config.data_dir)
        with (
            open_journal(config.data_dir, config.table_id, config.game, software) as journal,
            _listen(config, path) as listener,
        ):
            if roster.damage:
                raise BadInput(f"{roster.damage}; `studio staff import` replaces it")
            daemon = Daemon(config, Engine(journal), roster, listener, software)
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, lambda *_: daemon.post(Stop()))
            signal.signal(signal.SIGUSR1, lambda *_: daemon.post(Attest("demand")))
            daemon.run()
    except (ConfigError, JournalError) as error:
        raise BadInput(str(error)) from None


def _listen(config: Config, path: Path) -> socket.socket:
    try:
        return listen(config.panel)
    except OSError as error:
        raise BadInput(
            f"{path}: [panel] listen: {config.panel.listen} cannot be used"
            f" ({os.strerror(error.errno or 0)}): stop what is using it, or choose another port"
        ) from None
