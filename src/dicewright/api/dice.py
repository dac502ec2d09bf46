"""The public `Die` and `Pool`, which construct each other, and the functions of several of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..core import pools as pool_algorithms
from ..core.budget import run_request
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, truncate_repr
from ..core.ops.dependence import combine_tags
from ..core.ops.pushforward import OutcomeFunction, coerce_distribution
from ..core.ops.validation import validate_integer
from . import callbacks
from .die_base import DieBase
from .die_operations import DieOperations
from .die_reporting import DieReporting
from .multiset import Multiset, Transformation, evaluate_jointly, fold_multisets
from .usage_errors import explain_wrong_calls, explain_wrong_method_calls

if TYPE_CHECKING:
    from ..core.pools.multisets import MultisetExpression

# A die and its count, or the function that creates the expression of a transformed pool.
type _PoolPart = tuple[Die, int] | Callable[[], MultisetExpression]


@explain_wrong_method_calls
class Die(DieOperations, DieReporting):
    """The probability of each outcome of a roll. A die is immutable, and each use of it is a separate roll.

    `faces` lists equally likely outcomes, or maps each outcome to its weight. An outcome is any hashable
    value. A face that is itself a die is rolled.
    """

    __slots__ = ()

    def pool(self, count: int) -> Pool:
        """Return a pool of `count` of this die."""
        return Pool._from_parts([(self, validate_integer(count, "The number of dice"))], [self])


@explain_wrong_calls
def d(sides: int) -> Die:
    """Return a fair die numbered from 1 to `sides`."""
    return Die.from_distribution(Distribution.uniform(1, validate_integer(sides, "The number of sides", 1)))


def coerce_die(value: Any) -> Die:
    """Return `value` if it is a die, and otherwise the die that always shows it."""
    return value if isinstance(value, Die) else Die.from_operation(lambda: coerce_distribution(value))


def coerce_multiset(value: object, parameter_name: str) -> Multiset[Die]:
    """Return `value` as a Multiset. A Die or a list of dice is converted to a Pool."""
    if isinstance(value, Multiset):
        return value
    if isinstance(value, Die | list):
        return Pool(value)
    raise DiceError(
        f"`{parameter_name}` must be a pool, a hand, a die or a list; got {truncate_repr(value)}."
    )


@explain_wrong_method_calls
class Pool(Multiset[Die]):
    """Dice rolled together: `Pool(d6, d8, d8)`, `Pool({d6: 1, d8: 2})`, `d6.pool(4)`, or pools joined with `+`."""

    _parts: Sequence[_PoolPart]
    _die_type = Die
    _coerce_multiset = staticmethod(coerce_multiset)

    def __init__(self, *dice: Die | Pool | Outcome | Iterable[Die] | Mapping[Die, int]) -> None:
        pools: list[Pool] = []
        for item in dice:
            if isinstance(item, Pool):
                pools.append(item)
            elif isinstance(item, str):
                raise DiceError(f"{item!r} is not a die.", "For a pool of three d6, write `dw.d(6).pool(3)`.")
            elif isinstance(item, Mapping):
                pools += [coerce_die(die).pool(count) for die, count in item.items()]
            elif _is_dice_collection(item):
                pools.append(Pool(*callbacks.collect_values(item)))
            else:
                pools.append(coerce_die(item).pool(1))
        self._parts = [part for pool in pools for part in pool._parts]
        self._dice = [die for pool in pools for die in pool._dice]
        combine_tags([die.deal_tags for die in self._dice])

    @classmethod
    def _from_parts(cls, parts: Sequence[_PoolPart], dice: Sequence[DieBase]) -> Pool:
        pool = object.__new__(cls)
        pool._parts, pool._dice = parts, dice
        return pool

    def _get_groups(self) -> list[tuple[Die, int]] | None:
        """Return each die with its count, or None if the pool has been transformed."""
        groups = [part for part in self._parts if isinstance(part, tuple)]
        return groups if len(groups) == len(self._parts) else None

    def __add__(self, other: Pool) -> Pool:  # type: ignore[override]
        if not isinstance(other, Pool):
            raise DiceError(
                "Only a pool can be added to a pool.",
                "For one more die, use `dw.Pool(pool, die)`; for a bonus, `pool.sum() + 3`.",
            )
        return Pool(self, other)

    def __repr__(self) -> str:
        if (groups := self._get_groups()) is None:
            return f"<Pool of {self._describe_size()} dice>"
        description = ", ".join(f"{count} x {die!r}" for die, count in groups)
        return f"<Pool of {description or 'no dice'}>"

    def _create_expression(self) -> MultisetExpression:
        expressions: list[MultisetExpression] = []
        for is_transformed, adjacent_parts in groupby(self._parts, callable):
            parts: list[Any] = list(adjacent_parts)
            if is_transformed:
                expressions += [create_expression() for create_expression in parts]
            else:
                expressions.append(
                    pool_algorithms.multisets.DiceExpression(
                        [(die.refine_distribution(), count) for die, count in parts]
                    )
                )
        return pool_algorithms.transformations.join_pools(expressions)

    def _transform(self, transformation: Transformation) -> Pool:
        def create_expression() -> MultisetExpression:
            return transformation(self._create_expression())

        expression = run_request(create_expression)
        is_exact = all(die.support is None for die in expression.dice)
        return Pool._from_parts([(lambda: expression) if is_exact else create_expression], self._dice)

    def reroll_lowest(self, count: int = 1, test: Any = None) -> Pool:
        """Return the pool after rerolling, once, up to `count` of the lowest dice that pass `test`.

        Without a `test`, every die passes. Of different dice that show the same face, the one listed first in
        the pool is rerolled first.
        """
        count = validate_integer(count, "`count`")
        predicate = (lambda _: True) if test is None else self._freeze_test(test)
        return self._transform(
            lambda expression: pool_algorithms.transformations.reroll_lowest(expression, count, predicate)
        )

    def explode_dice(self, test: Any = None) -> Pool:
        """Return the pool in which each die that passes `test` adds another such die, which may explode in turn.

        Without a `test`, a die explodes on its highest face. The new dice are separate members of the pool,
        whereas `Die.explode` adds them to one total.
        """
        predicate = None if test is None else self._freeze_test(test)
        return self._transform(
            lambda expression: pool_algorithms.transformations.explode_dice(expression, predicate)
        )


def _is_dice_collection(value: object) -> bool:
    """Return whether `value` is a collection of dice, and not a die or one face such as ("ace", "spades")."""
    if isinstance(value, tuple | frozenset):
        return any(isinstance(item, Die | Pool) for item in value)
    return isinstance(value, Iterable) and not isinstance(value, Die)


@explain_wrong_calls
def fold(step: OutcomeFunction, start: Any, *multisets: Multiset[Die], lowest_first: bool = False) -> Die:
    """Return the final state of `state = step(state, face, *counts)`, with a count from each pool or hand.

    Each face is visited once, in descending order unless `lowest_first`, and also where all its counts are 0.
    """
    return fold_multisets(
        step, start, [coerce_multiset(value, "multisets") for value in multisets], lowest_first
    )


@explain_wrong_calls
def apply(rule: OutcomeFunction, *dice: Any) -> Die:
    """Return the die of `rule(*outcomes)`, for one roll of each of `dice`.

    A pool or a hand is passed as a tuple in descending order. Hands of one deal are drawn jointly.
    """
    from .rule_evaluation import evaluate_rule

    if not callable(rule) or not dice:
        raise DiceError("`apply` needs a function and then at least one die.")
    arguments: list[Multiset[Die] | Die] = [
        value if isinstance(value, Multiset) else coerce_die(value) for value in dice
    ]
    return evaluate_jointly(Die, lambda *values: evaluate_rule(rule, values, unpack=False), arguments)


def explain_rule(rule: OutcomeFunction, *pools: Any) -> str:
    """Return how `pool.map(rule)` or `apply(rule, *pools)` evaluates `rule`: symbolically, or once for each roll.

    In the second case, the text names the line that forces it. The rule itself is never called.
    """
    from .rule_evaluation import describe_evaluation

    if not callable(rule) or not pools:
        raise DiceError("`explain_rule` needs a function and then at least one pool, hand or die.")
    explanations = []

    def explain(*arguments: Any) -> Distribution:
        explanations.append(describe_evaluation(rule, arguments))
        return Distribution.constant(0)

    evaluate_jointly(
        Die, explain, [value if isinstance(value, Multiset) else coerce_die(value) for value in pools]
    )
    return explanations[-1]
