"""`studio see`. Each subcommand is the `command` of the module `_see_NAME`."""

import importlib
import pkgutil

import click

import studio.cli

_PREFIX = "_see_"


class _Subjects(click.Group):
    """Imports a subcommand only when it runs, as each of them loads OpenCV."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(studio.cli.__path__))
        return sorted(name.removeprefix(_PREFIX) for name in names if name.startswith(_PREFIX))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"studio.cli.{_PREFIX}{cmd_name}").command
        return command


@click.group("see", cls=_Subjects)
def command() -> None:
    """Read pictures and video as the table's cameras would."""
