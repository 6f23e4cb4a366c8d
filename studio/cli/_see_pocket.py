"""`studio see pocket`: the pocket that holds the ball, in stills and video."""

import json
from pathlib import Path

import click

from drivers import readings
from drivers.vision import files as pictures
from drivers.vision import wheel
from studio.cli import BadInput


@click.command("pocket")
@click.argument("files", metavar="IMAGE...", nargs=-1, required=True)
def command(files: tuple[str, ...]) -> None:
    """Print the pocket in each picture, or of the last spin in each video, as JSON Lines.

    `pocket` is null unless the whole number ring is in view and the ball is beyond doubt.
    A file that can't be read is named on stderr; the rest are still read, and the exit code is 2.
    """
    failed = False
    for file in files:
        try:
            click.echo(json.dumps({"file": file, **_read(Path(file))}))
        except pictures.PictureError as error:
            BadInput(str(error)).show()
            failed = True
    if failed:
        raise click.exceptions.Exit(BadInput.exit_code)


def _read(path: Path) -> dict[str, object]:
    if pictures.is_video(path) or _is_animated(path):
        return _read_video(path)
    pocket, confidence = wheel.read_still(pictures.read_still(path))
    return {"pocket": pocket, "confidence": confidence}


def _is_animated(path: Path) -> bool:
    return path.suffix.lower() == ".gif" and any(number for number, *_ in pictures.read_video(path))


def _read_video(path: Path) -> dict[str, object]:
    nothing: dict[str, object] = {"pocket": None, "confidence": 0.0}
    answer = nothing
    tracker = wheel.WheelTracker(mid_spin=True)
    for number, seconds, frame in pictures.read_video(path):
        for reading in tracker.feed(frame, seconds):
            match reading:
                case readings.Pocket(pocket):
                    answer = {"pocket": pocket, "confidence": tracker.confidence}
                    answer |= {"frame": number, "seconds": round(seconds, 3)}
                case readings.WheelStatus("spinning" | "closing"):
                    answer = nothing
    return answer
