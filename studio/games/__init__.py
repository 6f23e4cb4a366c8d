"""The rules of each game. A game is a module here that names its class `GAME`."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from studio.games.game import Game


@cache
def all_games() -> dict[str, type[Game[Any]]]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return {module.GAME.name: module.GAME for module in modules if hasattr(module, "GAME")}
