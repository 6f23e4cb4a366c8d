"""Times `studio round` and `studio report` on a long blackjack journal, start-up included."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click

from tools.long_journal import fill


def seconds(*words: object) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "studio", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


@click.command()
@click.option("--events", default=1_000_000, show_default=True)
def main(events: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        number, moment = fill(Path(folder), "bench", events)
        page, day = f"{folder}/page.html", moment[:10]
        for name, *words in (
            ("round", number, "--html", page),
            ("round", "--at", moment),
            ("round", "--ref", "regular"),
            ("report", "--from", day, "--to", day, "--html", page),
            ("report", "--html", page),
        ):
            taken = median(seconds(name, folder, *words) for _ in range(3))
            click.echo(f"{taken:6.2f} s  {name} {' '.join(map(str, words))}")


if __name__ == "__main__":
    main()
