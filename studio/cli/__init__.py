"""The `studio` command. Each subcommand is the `command` of the module with its name."""

import importlib
import pkgutil

import click


class BadInput(click.ClickException):
    exit_code = 2


class Subcommands(click.Group):
    """Imports a subcommand only when it runs, so the daemon never pays for the tools."""

    prefix = ""  # of their modules' names

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        names = (name.removeprefix(self.prefix) for name in modules if name.startswith(self.prefix))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{__name__}.{self.prefix}{cmd_name}")
        command: click.Command = module.command
        return command


@click.group("studio", cls=Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dealer-studio")
def main() -> None:
    """A table controller for live-dealer gaming.

    Exits with 0 on success, 1 on a finding, and 2 on bad usage or input.
    """
