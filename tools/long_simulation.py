"""Runs the simulator with every fault, seed after seed, and prints the tables of its docs page.

Each run's summary is kept in FOLDER, so it can be stopped and started again.
"""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from studio.sim.oracle import RULES
from studio.sim.simulator.blind import AT_ONCE, IN_THE_SHOE, NOT_CAUGHT
from studio.sim.simulator.setups import SETUPS
from studio.table.state import load_game

ROUNDS_A_SEED = 2500


def simulate(folder: Path, seed: int, game: str) -> None:
    kept = folder / f"{game}-{seed}.json"
    if kept.exists():
        return
    setups = [name for name in SETUPS if name != "places" or load_game(game, "{}").places]
    setup = setups[seed // 2 % len(setups)]  # the seed's last bit picks the scanner's protocol
    options = f"--game {game} --seed {seed} --setup {setup} --faults"
    words = sys.executable, "-m", "studio", "simulate", *options.split()
    run = subprocess.run([*words, f"--rounds={ROUNDS_A_SEED}"], capture_output=True, check=False)
    click.echo(run.stderr, err=True, nl=False)
    if run.stdout:
        kept.write_bytes(run.stdout)


def row(*cells: object) -> None:
    click.echo("| " + " | ".join(f"{c:,}" if isinstance(c, int) else str(c) for c in cells) + " |")


def report(summaries: list[dict]) -> None:
    totals, fates = defaultdict(Counter), defaultdict(Counter)
    for each in summaries:
        counts = {key: each[key] for key in ("rounds", "voided", "events", "faults")}
        totals[each["game"]].update(counts, broken=int(bool(each["broken"])))
        for kind, fate in each["blind_faults"].items():
            fates[each["game"], kind, each["setup"]].update(fate)
            totals[each["game"]]["blind"] += fate.get("wrong_results", 0)
    row("Game", "Results", "Voids", "Events", "Faults", "Broken", "Wrong, by a blind fault")
    for game, total in sorted(totals.items()):
        row(game, *(total[k] for k in ("rounds", "voided", "events", "faults", "broken", "blind")))
    click.echo("\nCaught at once / by the closing count / not caught (rounds with an exposed card)")
    row("Game", "Fault", *SETUPS)
    for game, kind in sorted({key[:2] for key in fates}):
        row(game, kind, *(_cell(fates[game, kind, setup]) for setup in SETUPS))


def _cell(fate: Counter) -> str:
    counts = " / ".join(str(fate[key]) for key in (AT_ONCE, IN_THE_SHOE, NOT_CAUGHT))
    return (counts + (f" ({fate['exposures']})" if fate["exposures"] else "")) if fate else ""


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--rounds", default=250_000, show_default=True, help="Of each game; 0 only reports.")
def main(folder: Path, rounds: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    runs = [(seed, game) for seed in range(1, rounds // ROUNDS_A_SEED + 1) for game in RULES]
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        list(cores.map(lambda run: simulate(folder, *run), runs))
    summaries = [json.loads(path.read_bytes()) for path in folder.glob("*.json")]
    report(summaries)
    sys.exit(any(each["broken"] for each in summaries))


if __name__ == "__main__":
    main()
