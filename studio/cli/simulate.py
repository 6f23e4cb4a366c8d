"""`studio simulate`: many rounds on virtual time, each checked against the physical truth."""

import contextlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from studio.cli import BadInput
from studio.games import all_games
from studio.sim.simulation import Simulation, Stuck


@click.command("simulate")
@click.option("--game", required=True, type=click.Choice(sorted(all_games())))
@click.option(
    "--rounds",
    default=1000,
    show_default=True,
    type=click.IntRange(min=0),
    help="How many to play to a result; void and skipped rounds come on top.",
)
@click.option("--seed", default=1, show_default=True, help="The same seed gives the same events.")
@click.option("--faults", is_flag=True, help="Let scans, cards, commands and programs go wrong.")
@click.option(
    "--events",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the public events there, as JSON Lines.",
)
def command(game: str, rounds: int, seed: int, faults: bool, events: Path | None) -> None:
    """Play rounds on virtual time and print a JSON summary.

    Exits with 1 if a result differs from what lay on the table, or if the table gets stuck.
    """
    began = time.perf_counter()
    try:
        with events.open("wb") if events else contextlib.nullcontext() as file:
            simulation = Simulation(game, seed, faults, lambda e: file and file.write(e + b"\n"))
            stuck = _play(simulation.play_round, rounds)
    except OSError as error:
        raise BadInput(f"--events {events}: {error.strerror}") from None
    seconds, referee = time.perf_counter() - began, simulation.referee
    played = referee.events["round.result"]
    summary = {
        "game": game,
        "seed": seed,
        "rounds": played,
        "voided": referee.events["round.voided"],
        "skipped": referee.events["round.skipped"],
        "events": referee.events.total(),
        "faults": simulation.faults.counts.total(),
        "faults_by_kind": dict(sorted(simulation.faults.counts.items())),
        "holds": dict(sorted(referee.holds.items())),
        "wrong_results": referee.wrong_results,
        "stuck": stuck is not None,
        "table_seconds": simulation.now // 1000,
        "seconds": round(seconds, 3),
        "rounds_per_second": round(played / seconds, 1),
    }
    click.echo(json.dumps(summary))
    findings = referee.findings + ([f"The table is stuck: {stuck}"] if stuck else [])
    for finding in findings:
        click.echo(finding, err=True)
    raise SystemExit(1 if findings else 0)


def _play(play_round: Callable[[], None], rounds: int) -> Stuck | None:
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress:
        try:
            for _ in progress.track(range(rounds), description="Playing"):
                play_round()
        except Stuck as stuck:
            return stuck
    return None
