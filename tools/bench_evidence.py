"""Times `studio round` and `studio report` on a long blackjack journal, start-up included."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import click

from studio.journal.journal import open_journal
from studio.sim.scenario import Stage, parse
from studio.sim.scenario.stage import StepFailed
from studio.table import inputs as inp
from studio.table.entry import iso_time

SET_UP = "game blackjack\nset check_shuffle false\ndealer take-over"
SHOE = "shoe\ncard 2C 3C 4C 5C 6C 7C"
ROUND = "round 1 4\ncard TH 9S 6D 5H 9D KC\nhit ref=regular\ncard 4S\nstand\nstand\ncard 8H"


def fill(data_dir: Path, events: int) -> tuple[int, str]:
    """Returns the number and time of a round in the middle. Every round has one late answer."""
    journal = open_journal(data_dir, "bench", "blackjack", "bench")
    journal.db.execute("PRAGMA synchronous = OFF")
    stage = Stage("blackjack", journal)
    parse(SET_UP).play(stage)
    shoe, round_ = (parse(f"game blackjack\n{steps}") for steps in (SHOE, ROUND))
    del shoe.lines[0], round_.lines[0]  # they would configure the table anew
    while stage.table.seq < events:
        shoe.play(stage)
        for _ in range(8):
            start = stage.table.seq
            round_.play(stage)
            asked = next(r.seq for r in journal.rows(start) if r.type == "decision.asked")
            with suppress(StepFailed):
                stage.send(inp.Decision(**stage.command_fields(), asked=asked, action="hit"))
    middle = journal.one("SELECT max(number) / 2 FROM rounds")
    wall = journal.one("SELECT wall FROM rounds WHERE number = ?", middle)
    click.echo(f"{stage.table.seq:,} events, {2 * middle:,} rounds")
    journal.close()
    return middle, iso_time(wall)


def seconds(*words: object) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "studio", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


@click.command()
@click.option("--events", default=1_000_000, show_default=True)
def main(events: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        number, moment = fill(Path(folder), events)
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
