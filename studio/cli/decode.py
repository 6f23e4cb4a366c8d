"""`studio decode`: a device's bytes to readings."""

import sys
from pathlib import Path
from typing import get_args

import click
import msgspec

from drivers.recording import Format, RecordingError, decode, read_recording
from drivers.registry import UnknownProtocol, protocol_type
from studio.cli import BadInput


@click.command("decode")
@click.option("--protocol", "name", required=True, metavar="P", help="Such as barcode-line.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(get_args(Format)),
    default="raw",
    show_default=True,
    help="The bytes themselves, a hex dump, or a timestamped log.",
)
@click.argument("file", type=click.Path(path_type=Path))
def command(name: str, file_format: Format, file: Path) -> None:
    """Print the readings in a device's recorded bytes, as JSON Lines."""
    try:
        driver = protocol_type(name)
        protocol = driver(driver.settings_type(protocol=name, port="recording"))
        for reading in decode(protocol, read_recording(file, file_format)):
            # `raw` is left out when it is empty.
            line = msgspec.json.encode(msgspec.structs.replace(reading, raw=b""))
            sys.stdout.write(line.decode() + "\n")
    except (UnknownProtocol, RecordingError) as error:
        raise BadInput(str(error)) from error
