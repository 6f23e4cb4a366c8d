"""`studio see`. Each subcommand is the `command` of the module `_see_NAME`."""

import click

from studio.cli import Subcommands


class _Subjects(Subcommands):
    prefix = "_see_"


@click.group("see", cls=_Subjects)
def command() -> None:
    """Read pictures and video as the table's cameras would."""
