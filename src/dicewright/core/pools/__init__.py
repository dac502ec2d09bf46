"""Algorithms on pools of dice and hands of cards that avoid enumerating every roll.

A submodule is imported when it is first read as an attribute. Modules that every command loads write
`pools.fold.fold_source`, so that a plain sum does not pay for these imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import fold as fold
    from . import multisets as multisets
    from . import opposed as opposed
    from . import order_statistics as order_statistics
    from . import patterns as patterns
    from . import transformations as transformations
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f".{name}", __name__)
