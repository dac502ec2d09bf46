"""A workbench for dice mathematics.

Each public name is imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .api import display

__version__ = "0.1.0"
display.load_die_renderer = lambda: import_module(".render.notebook", __name__)
display.load_report_renderer = lambda: import_module(".render.analysis.reports", __name__)

if TYPE_CHECKING:
    from .analysis.comparison import compare_dice as compare_dice
    from .analysis.sweep import sweep_parameters as sweep_parameters
    from .analysis.tuning import tune_parameters as tune_parameters
    from .anydice.program import run as run
    from .api.chain import Chain as Chain
    from .api.chain import repeat as repeat
    from .api.deck import Deck as Deck
    from .api.deck import Hand as Hand
    from .api.dice import Die as Die
    from .api.dice import Pool as Pool
    from .api.dice import apply as apply
    from .api.dice import d as d
    from .api.dice import explain_rule as explain_rule
    from .api.dice import fold as fold
    from .api.optimal_play import Play as Play
    from .api.optimal_play import best_play as best_play
    from .api.output import Output as Output
    from .api.symbols import symbols as symbols
    from .core.budget import Budget as Budget
    from .core.errors import DiceError as DiceError
    from .core.errors import LimitError as LimitError
    from .core.pools.fold import Done as Done
    from .design.match import match as match
    from .design.random_table import build_random_table as build_random_table
    from .design.ranges import dice_for_range as dice_for_range
    from .design.relabel import relabel as relabel
    from .formulas.catalogue import formula as formula
    from .formulas.derive import derive as derive
    from .notation.odds import odds as odds
    from .notation.sampler import roll as roll
    from .plans.make import make as make

_EXPORT_MODULES = {
    "run": "anydice.program",
    "compare_dice": "analysis.comparison",
    "sweep_parameters": "analysis.sweep",
    "tune_parameters": "analysis.tuning",
    "Budget": "core.budget",
    "Deck": "api.deck",
    "Die": "api.dice",
    "d": "api.dice",
    "DiceError": "core.errors",
    "LimitError": "core.errors",
    "Output": "api.output",
    "Pool": "api.dice",
    "Chain": "api.chain",
    "repeat": "api.chain",
    "Hand": "api.deck",
    "Done": "core.pools.fold",
    "Play": "api.optimal_play",
    "best_play": "api.optimal_play",
    "apply": "api.dice",
    "explain_rule": "api.dice",
    "fold": "api.dice",
    "symbols": "api.symbols",
    "match": "design.match",
    "dice_for_range": "design.ranges",
    "build_random_table": "design.random_table",
    "relabel": "design.relabel",
    "formula": "formulas.catalogue",
    "derive": "formulas.derive",
    "odds": "notation.odds",
    "roll": "notation.sampler",
    "make": "plans.make",
}
__all__ = list(_EXPORT_MODULES)


def __getattr__(name: str) -> object:
    if name not in _EXPORT_MODULES:
        raise AttributeError(f"module 'dicewright' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f".{_EXPORT_MODULES[name]}", __name__), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
