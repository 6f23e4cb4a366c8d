"""`studio see cards`: the face-up cards in stills and video."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import click

from drivers.vision.cards import Adaptation, AdaptationError, FaceReader, SeenCard
from drivers.vision.cards.annotation import annotated
from drivers.vision.files import PictureError, Pixels, is_video, read_still, read_video, write_jpeg
from studio.cli import BadInput


@click.command("cards")
@click.argument("files", metavar="IMAGE...", nargs=-1, required=True)
@click.option(
    "--annotate",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save each picture here with its cards marked. No file is replaced.",
)
@click.option(
    "--every",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Of a video, read one frame in N.",
)
@click.option(
    "--adaptation",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="An adaptation to the studio's own deck.",
)
def command(
    files: tuple[str, ...], annotate: Path | None, every: int, adaptation: Path | None
) -> None:
    """Print the cards in each picture, or each frame of a video, as JSON Lines.

    `cards` holds those that a table would accept, and `unsure` those it would ask about.
    A file that can't be read is named on stderr; the rest are still read, and the exit code is 2.
    """
    try:
        reader = FaceReader(Adaptation.load(adaptation) if adaptation else None)
    except AdaptationError as error:
        raise BadInput(str(error)) from error
    failed = False
    for file in files:
        try:
            for place, name, image in _pictures(Path(file), every):
                seen = reader.read(image)
                cards = [_public(card) for card in seen if card.accepted]
                unsure = [_public(card) for card in seen if not card.accepted]
                click.echo(json.dumps({"file": file, **place, "cards": cards, "unsure": unsure}))
                if annotate:
                    write_jpeg(_unused(annotate, name), annotated(image, seen))
        except PictureError as error:
            BadInput(str(error)).show()
            failed = True
    if failed:
        raise click.exceptions.Exit(BadInput.exit_code)


def _pictures(path: Path, every: int) -> Iterator[tuple[dict[str, float], str, Pixels]]:
    if not is_video(path):
        yield {}, path.stem, read_still(path)
        return
    for number, seconds, frame in read_video(path, every):
        yield {"frame": number, "seconds": round(seconds, 3)}, f"{path.stem}-{number:06}", frame


def _public(card: SeenCard) -> dict[str, object]:
    return {"card": card.card, "confidence": card.confidence, "box": card.box}


def _unused(folder: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2)))
    return next(path for each in names if not (path := folder / f"{each}.jpg").exists())
