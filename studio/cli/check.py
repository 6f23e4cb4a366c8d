"""`studio check`: finds what would stop a table before it is started."""

import sys
from pathlib import Path

import click

from studio.cli import BadInput
from studio.config import ConfigError, load_config
from studio.daemon.checks import Check, run_checks


@click.command("check")
@click.argument("path", metavar="CONFIG", type=click.Path(path_type=Path))
@click.option("--offline", is_flag=True, help="Check only the file.")
def command(path: Path, offline: bool) -> None:
    """Check a config, and try its devices, broker, disk and clock."""
    try:
        config = load_config(path)
    except ConfigError as error:
        raise BadInput(str(error)) from None
    devices = ", ".join(f"{name} ({each.protocol})" for name, each in config.devices.items())
    _show(Check("ok", "config", f"{config.game} table {config.table_id}; {devices or 'no device'}"))
    failed = False
    for check in () if offline else run_checks(config):
        _show(check)
        failed |= check.verdict == "FAILED"
    sys.exit(1 if failed else 0)


def _show(check: Check) -> None:
    click.echo(f"{check.verdict:<6}  {check.subject}: {check.text}")
