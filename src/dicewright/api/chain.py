"""Repeating a step until a condition holds: a battle, death saves, a game of craps."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

from .. import limits
from ..core.budget import get_current_budget, run_request
from ..core.errors import DiceError, LimitError
from ..core.ops.dependence import NO_TAGS, DealTags
from ..core.ops.pushforward import OutcomeFunction
from ..core.ops.validation import validate_integer
from . import callbacks
from .dice import Die, coerce_die
from .multiset import Multiset
from .snapshot import snapshot_function
from .state_space import StateSpace
from .usage_errors import explain_wrong_calls


class Chain:
    """The result of `repeat`. `end` is the die of the final state."""

    end: Die

    def __init__(self, explore: Callable[[], StateSpace], deal_tags: DealTags) -> None:
        self._explore = explore
        self._spaces: dict[int, StateSpace] = {}  # by precision
        self.end = Die.from_operation(lambda: self._get_space().compute_end(), hand_tags=deal_tags)
        if self._get_first_space().is_rounded:
            self._explore = snapshot_function(explore)

    def _get_first_space(self) -> StateSpace:
        return next(iter(self._spaces.values()))

    def _get_space(self) -> StateSpace:
        """Return the state space at the precision of the current budget."""
        bits = get_current_budget().bits
        if self._spaces and (bits <= next(iter(self._spaces)) or not self._get_first_space().is_rounded):
            return self._get_first_space()
        if bits not in self._spaces:
            self._spaces[bits] = self._explore()
        return self._spaces[bits]

    @cached_property
    def steps(self) -> Die:
        """The die of the number of steps."""
        return Die.from_operation(lambda: self._get_space().compute_steps(), hand_tags=self.end.deal_tags)

    @cached_property
    def mean_steps(self) -> Fraction:
        """The mean number of steps. It is exact where the transitions are, up to a denominator of 2^65536."""
        return run_request(lambda: self._get_space().compute_mean_steps())

    def __repr__(self) -> str:
        return f"<Chain of {len(self._get_first_space().states):,} states, ending in {self.end!r}>"


@explain_wrong_calls
def repeat(
    step: OutcomeFunction, start: Any, *, roll: Any = None, until: Any = None, most: int | None = None
) -> Chain:
    """Go from the state `start` to `step(state)`, and on, until the state passes `until` or `most` steps are taken.

    `step` may return a die. With `roll`, that die is rolled for each step, which is `step(state, outcome)`.
    The states may be infinitely many, as with a running total, if the far ones are negligibly rare.
    """
    if until is None and most is None:
        raise DiceError("This would go on for ever.", "Say when to stop, with `until` or `most`.")
    if isinstance(until, str) and any(map(str.isdigit, until)) and type(start) is int:  # such as ">=10"
        callbacks.require_matching_type(until, [start])
    is_final = (lambda _: False) if until is None else callbacks.coerce_predicate(until)
    if most is not None:
        most = validate_integer(most, "The number of steps")
        if most > limits.MAX_CHAIN_STEPS:
            raise LimitError(f"`most` must be at most {limits.MAX_CHAIN_STEPS:,} steps; got {most:,}.")
    step = callbacks.unpack_arguments(step, roll is not None)
    die = None if roll is None else roll.rolls() if isinstance(roll, Multiset) else coerce_die(roll)
    return Chain(
        lambda: StateSpace(step, start, None if die is None else die.refine_distribution(), is_final, most),
        NO_TAGS if die is None else die.deal_tags,
    )
