"""A short story for each game, and ways to read and damage the journals that they leave."""

import contextlib
import sqlite3

from click.testing import CliRunner

from studio.cli import main
from tests.support.scenario import play

STORIES = {
    "blackjack": """game blackjack
        shoe
        card 2C 8D 4H JC 6S 3D
        round 1 4
        card TH 9S 6D 5H 9D KC
        hit ref=alice
        card 4S
        stand
        stand
        card 8H
        round 2
        card 7H 7D
        supervisor void
        shoe
        card 2D 9C 4S QC 6H 3S
        round 3
        card 9H 5D 8S QD
        """,
    "baccarat": """game baccarat
        shoe
        card 2C 7D JH
        round
        card 9H 5D KS 2H
        supervisor correct replace=2:6D second=dealer
        round
        card 4H 3D 4S
        """,
    "three-card-poker": """game three-card-poker
        shoe
        round 1 2
        card AS 7D QH 9C 2H 5S KD JC 3H
        play
        fold
        """,
    "roulette": """game roulette
        round
        pocket 17
        round
        pocket 0
        supervisor void-settled second=dealer
        round
        """,
}


def finished(text, data_dir):
    """Leaves a stopped table's journal. Returns its payloads and its public key."""
    stage = play(text, data_dir)
    with stage.engine.journal as journal:
        return stage.payloads(), journal.public_key


def sql(data_dir, statement, *values):
    with contextlib.closing(sqlite3.connect(data_dir / "journal.db")) as db, db:
        return db.execute(statement, values).fetchall()


def studio(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
