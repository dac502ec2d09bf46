"""The queries that pools of dice and hands of cards share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, compress
from math import inf, prod
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self

from ..core import pools
from ..core.distribution.vector import create_vector_type
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError, truncate_repr
from ..core.ops.conditioning import Predicate
from ..core.ops.dependence import DealTags
from ..core.ops.piecewise import PiecewiseFunction, create_indicator, get_breakpoints
from ..core.ops.pushforward import OutcomeFunction, map_outcomes
from ..core.ops.validation import NotAnOutcome, validate_integer
from . import callbacks
from .die_base import DieBase
from .usage_errors import DiceAttributeError, DiceTypeError

if TYPE_CHECKING:
    from ..core.pools.multisets import Deal, MultisetExpression

type Transformation = Callable[[MultisetExpression], MultisetExpression]

_UNBOUNDED_RADIX = 1 << 32  # above every count that can be stored


class Multiset[D: DieBase](NotAnOutcome, ABC):
    """Faces that occur together, in no order: a pool of dice or a hand of cards. Each query returns a die."""

    _die_type: type[D]
    _dice: Sequence[DieBase] = ()  # that the expression reads
    _deal: Deal | None = None
    _mistake = "A pool or a hand is not one outcome.", "Read it first, as with `sum()` or `count(6)`."

    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = NotAnOutcome.refuse
    __add__ = __radd__ = __sub__ = __mul__ = __rmul__ = __rmatmul__ = NotAnOutcome.refuse
    __truediv__ = __floordiv__ = __mod__ = __rsub__ = __neg__ = __matmul__ = NotAnOutcome.refuse
    __hash__ = object.__hash__

    @abstractmethod
    def _create_expression(self) -> MultisetExpression:
        """Return the engine's description of this multiset, at the precision of the current budget."""

    @staticmethod
    @abstractmethod
    def _coerce_multiset(value: object, parameter_name: str) -> Multiset[D]:
        """Return `value` as a multiset, or raise DiceError."""

    @abstractmethod
    def _transform(self, transformation: Transformation) -> Self:
        """Return the multiset whose expression is `transformation` of this one."""

    @property
    def size(self) -> int:
        """The number of dice or cards. It raises DiceError if that depends on the roll."""
        expression = self._create_expression()
        if expression.min_size < expression.max_size:
            raise DiceError(
                f"The number of dice or cards varies: it is {self._describe_size()}.",
                "For its distribution, use `count(lambda face: True)`.",
            )
        return expression.min_size

    def _describe_size(self) -> str:
        min_size, max_size = (expression := self._create_expression()).min_size, expression.max_size
        if max_size == inf:
            return f"{min_size} or more"
        return f"{min_size} to {max_size}" if min_size < max_size else str(min_size)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, _: object) -> NoReturn:
        raise DiceTypeError(
            "A pool or a hand has no items until it is rolled.",
            "For one face, use `rank(0)`; for the whole roll, `rolls()` or `map(lambda roll: ...)`.",
        )

    if not TYPE_CHECKING:  # so that a misspelled attribute stays a type error

        def __getattr__(self, name: str) -> NoReturn:
            if name.startswith("_") or not hasattr(self._die_type, name):
                message = f"{type(self).__name__!r} object has no attribute {name!r}"
                raise AttributeError(message, name=name, obj=self)
            raise DiceAttributeError(
                f"`{name}` belongs to a die, not to a pool or a hand.",
                f"Read it first, as in `pool.sum().{name}`.",
            )

    def _evaluate(self, compute: Callable[[MultisetExpression], Distribution]) -> D:
        return evaluate_jointly(self._die_type, compute, [self])

    def _evaluate_pattern(self, compute: Callable[..., Distribution], *arguments: int) -> D:
        return self._evaluate(
            lambda expression: compute(pools.multisets.create_joint_source([expression]), *arguments)
        )

    def _coerce_predicate(self, test: Any) -> Predicate:
        faces = () if callable(test) else self._create_expression().get_faces()
        return callbacks.coerce_predicate(test, {type(face): face for face in faces}.values())

    def _freeze_test(self, test: Any) -> Predicate:
        """Return `test` as a predicate that is evaluated now, so that later changes to variables have no effect."""
        predicate = cache(self._coerce_predicate(test))
        expression = self._create_expression()
        list(map(predicate, chain(expression.get_faces(), *[die.weights for die in expression.dice])))
        return predicate

    def keep_highest(self, count: int = 1) -> Self:
        """Return the pool or hand of the `count` highest faces, or of all if there are fewer."""
        count = validate_integer(count, "`count`")
        return self._transform(
            lambda expression: pools.transformations.keep_ranks(expression, count, keeps_highest=True)
        )

    def keep_lowest(self, count: int = 1) -> Self:
        """Return the pool or hand of the `count` lowest faces, or of all if there are fewer."""
        count = validate_integer(count, "`count`")
        return self._transform(
            lambda expression: pools.transformations.keep_ranks(expression, count, keeps_highest=False)
        )

    def drop_faces(self, test: Any) -> Self:
        """Return the pool or hand without the faces that pass `test`: a face, a collection or a function."""
        is_dropped = self._freeze_test(test)
        return self._transform(
            lambda expression: pools.transformations.FilteredExpression(expression, is_dropped)
        )

    def _sum_ranks(self, start: int, stop: float, descending: bool = True) -> D:
        try:
            return self._evaluate(lambda expression: expression.sum_ranks(start, stop, descending=descending))
        except TypeError:
            raise DiceError("These faces cannot be added.", "Use `rolls`, `count` or `map`.") from None

    def sum(self) -> D:
        """Return the sum of all the faces."""
        return self._sum_ranks(0, inf)

    def keep(self, start: int | None = None, stop: int | None = None) -> D:
        """Return the sum of ranks `start` to `stop - 1`, where rank 0 is the highest face. Both are required."""
        if start is None or stop is None:
            count = start if type(start) is int else 3
            raise DiceError(
                "`keep` needs two ranks, `start` and `stop`.",
                f"For the sum of the {count} highest, use `highest({count})`; "
                f"for a pool of them, `keep_highest({count})`.",
            )
        return self._sum_ranks(validate_integer(start, "`start`"), validate_integer(stop, "`stop`"))

    def highest(self, count: int = 1) -> D:
        """Return the sum of the `count` highest faces, or of all if there are fewer."""
        return self._sum_ranks(0, validate_integer(count, "`count`"))

    def lowest(self, count: int = 1) -> D:
        """Return the sum of the `count` lowest faces, or of all if there are fewer."""
        return self._sum_ranks(0, validate_integer(count, "`count`"), descending=False)

    def middle(self, count: int = 1) -> D:
        """Return the sum of the `count` middle faces. Equally many must lie above and below them."""
        count, expression = validate_integer(count, "`count`"), self._create_expression()
        start, remainder = divmod(max(0, expression.min_size - count), 2)
        if remainder or expression.max_size > max(count, expression.min_size):
            raise DiceError(
                f"There is no middle {count} of {self._describe_size()}.", "Name the ranks with `keep`."
            )
        return self._sum_ranks(start, start + count)

    def rank(self, index: int) -> D:
        """Return the face at `index`: 0 is the highest, 1 the next, and -1 the lowest. Every roll must have it."""
        index, expression = validate_integer(index, "A rank", None), self._create_expression()
        offset = index if index >= 0 else ~index
        if offset >= expression.max_size:
            raise DiceError(
                f"There is no rank {index} among {self._describe_size()}.", "Rank 0 is the highest."
            )
        if offset >= expression.min_size:
            raise DiceError(
                f"A roll of {self._describe_size()} faces may have no rank {index}.",
                "`highest`, `lowest` and `keep` count a missing face as 0.",
            )
        return self._sum_ranks(offset, offset + 1, descending=index >= 0)

    def count(self, /, *tests: Any, **named_tests: Any) -> D:
        """Return the number of faces that pass a test: a face, a collection of faces or a function.

        Several `tests`, or any `named_tests`, give a tuple of counts from one roll, as in `count(hits={5, 6}, ones=1)`.
        Such tuples add component by component, and have an attribute for each name.
        """
        all_tests = [*tests, *named_tests.values()]
        predicates = list(map(self._coerce_predicate, all_tests))
        if not predicates:
            raise DiceError("`count` needs a test.", "Give a face, a set of faces or a function.")
        if len(tests) == 1 and not named_tests:
            indicator = create_indicator(predicates[0])
            return self._evaluate(lambda expression: expression.sum_ranks(score=indicator))
        vector_type = create_vector_type([*[None] * len(tests), *named_tests])

        def count_jointly(expression: MultisetExpression) -> Distribution:
            # Each count is one digit of an integer, so that one sum gives them all.
            radices = [expression.max_size + 1] * len(predicates)
            if expression.max_size == inf:
                radices = [expression.sum_ranks(score=create_indicator(each)).max + 1 for each in predicates]
            # The codes are dense if the only unbounded count is the highest digit.
            order = sorted(range(len(radices)), key=radices.__getitem__)
            radices = [min(radix, _UNBOUNDED_RADIX) for radix in radices]
            units = [
                prod([radices[other] for other in order[: order.index(index)]]) for index in range(len(order))
            ]
            encode_face = PiecewiseFunction(
                lambda face: sum(compress(units, [predicate(face) for predicate in predicates])),
                get_breakpoints(*predicates),
            )
            codes = expression.sum_ranks(score=encode_face)
            return map_outcomes(
                lambda code: vector_type([code // unit % radix for unit, radix in zip(units, radices)]), codes
            )

        return self._evaluate(count_jointly)

    def sets(self, least: int = 2) -> D:
        """Return the widths of the sets of `least` or more equal faces, widest first: (3, 2) for a full house."""
        return self._evaluate_pattern(
            pools.patterns.compute_set_widths, validate_integer(least, "`least`", 1)
        )

    def largest_set(self) -> D:
        """Return the largest number of equal faces."""
        return self._evaluate_pattern(pools.patterns.compute_largest_set)

    def longest_straight(self) -> D:
        """Return the length of the longest run of consecutive integers among the faces."""
        return self._evaluate_pattern(pools.patterns.compute_longest_straight)

    def rolls(self, keep: int | None = None) -> D:
        """Return the faces as a tuple in descending order; with `keep`, only that many of the highest."""
        kept_count = inf if keep is None else validate_integer(keep, "`keep`")

        def compute_rolls(expression: MultisetExpression) -> Distribution:
            kept = pools.transformations.keep_ranks(expression, kept_count, keeps_highest=True)
            # A truncated explosion has all its possible top rolls only once the others are dropped.
            source = pools.multisets.create_joint_source([kept if expression.max_size == inf else expression])
            return pools.patterns.compute_sorted_rolls(source, kept.max_size)

        return self._evaluate(compute_rolls)

    def map(self, rule: OutcomeFunction) -> D:
        """Return the die of `rule(roll)`, where `roll` is a tuple of the faces in descending order."""
        from .rule_evaluation import evaluate_rule

        return self._evaluate(
            lambda expression: evaluate_rule(rule, [expression], unpack=True),
        )

    def fold(self, step: OutcomeFunction, start: Any, *, lowest_first: bool = False) -> D:
        """Return the final state of `state = step(state, face, count)` over all faces, starting from `start`.

        Faces are visited in descending order, unless `lowest_first`, and also where their count is 0.
        """
        return fold_multisets(step, start, [self], lowest_first)

    def versus(self, other: Multiset[D], ties: Literal["win", "lose"] | None = None) -> D:
        """Return (pairs won, pairs lost) against `other`, pairing faces of equal rank and ignoring unpaired ones.

        A tied pair counts as `ties`: "win", "lose", or by default neither.
        """
        if ties not in ("win", "lose", None):
            raise DiceError(f'`ties` must be "win", "lose" or None; got {truncate_repr(ties)}.')

        def compare_pairs(*expressions: MultisetExpression) -> Distribution:
            pair_count = min(expression.max_size for expression in expressions)
            is_fixed = all(expression.min_size >= pair_count for expression in expressions)
            return pools.opposed.compare_pairs(
                pools.multisets.create_joint_source(expressions), pair_count if is_fixed else None, ties
            )

        return evaluate_jointly(self._die_type, compare_pairs, [self, self._coerce_multiset(other, "other")])

    def contest(self, other: Multiset[D]) -> D:
        """Return 1, 0 or -1 for a win, tie or loss against `other`.

        The higher top face wins, and the next rank breaks a tie. Any face beats a missing one.
        """
        return evaluate_jointly(
            self._die_type,
            lambda *expressions: pools.opposed.compare_lexicographically(
                pools.multisets.create_joint_source(expressions)
            ),
            [self, self._coerce_multiset(other, "other")],
        )


def evaluate_jointly[D: DieBase](
    die_type: type[D],
    compute: Callable[..., Distribution],
    arguments: Sequence[Multiset[D] | D],
) -> D:
    """Return the die of `compute`, which receives an expression for each multiset and a distribution for each die."""

    hands = [argument for argument in arguments if isinstance(argument, Multiset) and argument._deal]
    if len(set(map(id, hands))) < len(hands):
        raise DiceError("One hand is used twice.", "Deal two, as in `ours, theirs = deck.deal(5, 5)`.")

    def compute_from_arguments(*_: Distribution) -> Distribution:
        return compute(
            *[
                each._create_expression() if isinstance(each, Multiset) else each.refine_distribution()
                for each in arguments
            ]
        )

    dice = [die for each in arguments for die in (each._dice if isinstance(each, Multiset) else [each])]
    hand_tags: DealTags = dict.fromkeys([hand._deal for hand in hands], object())
    return die_type.from_operation(compute_from_arguments, *dice, hand_tags=hand_tags)


def fold_multisets[D: DieBase](
    step: OutcomeFunction, start: Any, multisets: Sequence[Multiset[D]], lowest_first: bool
) -> D:
    """Return the die of the final state of `step(state, face, *counts)`, with a count from each of `multisets`."""
    if not callable(step) or not multisets:
        raise DiceError("A fold needs a step function, an initial state, and at least one pool or hand.")

    def compute_final_state(*expressions: MultisetExpression) -> Distribution:
        source = pools.multisets.create_joint_source(expressions)
        return pools.fold.fold_source(
            callbacks.wrap_exceptions(step), start, source, lowest_first=lowest_first
        )

    return evaluate_jointly(multisets[0]._die_type, compute_final_state, multisets)
