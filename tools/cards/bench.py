"""Measures the card reader on one core. Run as `python -m tools.cards.bench`."""

import csv
import statistics
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import click
import cv2

from drivers.vision.cards import FaceReader, SeenCard, adapt
from drivers.vision.files import read_still
from tools.cards.deals import CARD_WIDTHS, filmed

HELD_OUT = ("roboflow", "foltys", "guille")
"""Never trained on, tuned on or looked at."""


@dataclass
class Tally:
    """Cards are matched by name, as many times as each is there."""

    pictures: int = 0
    whole: int = 0
    right: int = 0
    wrong: int = 0
    missed: int = 0

    def add(self, seen: list[SeenCard], truth: list[str]) -> None:
        got, wanted = Counter(card.card for card in seen if card.accepted), Counter(truth)
        self.pictures += 1
        self.whole += got == wanted
        self.right += (got & wanted).total()
        self.wrong += (got - wanted).total()
        self.missed += (wanted - got).total()

    def row(self, name: str) -> str:
        def share(part: int, total: int) -> str:
            return f"{part / total:.2%}" if total else "-"

        cards = self.right + self.missed
        shares = (
            (self.right, self.right + self.wrong),
            (self.right, cards),
            (self.whole, self.pictures),
        )
        cells = name, self.pictures, cards, self.wrong, self.missed, *(share(*s) for s in shares)
        return f"| {' | '.join(map(str, cells))} |"


def show(tallies: dict[str, Tally]) -> None:
    print("| Source | Pictures | Cards | Wrong | Missed | Precision | Recall | Whole picture |")
    print("|---" * 8 + "|")
    for name, tally in tallies.items():
        print(tally.row(name))


def labels(folder: Path) -> list[dict[str, str]]:
    with (folder / "labels.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def photos(folder: Path) -> None:
    """Each source in FOLDER/labels.csv (file, source, kind, cards)."""
    reader, tallies, together = FaceReader(), defaultdict(Tally), Tally()
    for row in labels(folder):
        seen, truth = reader.read(read_still(folder / row["file"])), row["cards"].split()
        tallies[row["source"]].add(seen, truth)
        if row["source"] in HELD_OUT:
            together.add(seen, truth)
    show({**tallies, "held out, together": together})


@main.command()
@click.option("--count", default=5000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def deals(count: int, seed: int) -> None:
    """Rendered deals at a fixed camera, one frame each."""
    reader, tally = FaceReader(card_widths=CARD_WIDTHS), Tally()
    for frame, truth in filmed(count, seed):
        tally.add(reader.read(frame), truth)
    show({"rendered deals": tally})


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("source")
def adaptation(folder: Path, source: str) -> None:
    """Adapts to the single cards of SOURCE, then reads its pictures of several."""
    rows = [row for row in labels(folder) if row["source"] == source]
    singles = [row for row in rows if row["kind"] == "single"]
    fitted = adapt((read_still(folder / row["file"]), row["cards"]) for row in singles)
    tallies = defaultdict(Tally)
    for name, reader in (("plain", FaceReader()), ("adapted", FaceReader(fitted))):
        for row in rows:
            if row["kind"] == "multi":
                tallies[name].add(
                    reader.read(read_still(folder / row["file"])), row["cards"].split()
                )
    show(tallies)


@main.command()
def speed() -> None:
    """Processor time for a 1280 by 720 frame of a deal."""
    for name, widths in (("fixed camera", CARD_WIDTHS), ("any card size", None)):
        reader, times = FaceReader(card_widths=widths), []
        for frame, _ in filmed(101, seed=1):
            began = time.process_time()
            reader.read(frame)
            times.append(1000 * (time.process_time() - began))
        first, *rest = times
        median, tail = statistics.median(rest), statistics.quantiles(rest, n=20)[-1]
        print(
            f"{name}: median {median:.0f} ms, 95th percentile {tail:.0f} ms, first {first:.0f} ms"
        )


if __name__ == "__main__":
    main()
