"""The operators and methods that derive one die from others."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import inf, lcm
from typing import Any, NoReturn, Self

from .. import limits
from ..core.distribution import comparison, statistics
from ..core.distribution.vector import Vector
from ..core.distribution.weights import Distribution, Outcome, is_number
from ..core.errors import DiceError, LimitError, truncate_repr
from ..core.ops import arithmetic, pushforward, sums
from ..core.ops.conditioning import condition_distribution, reroll
from ..core.ops.piecewise import Predicate, create_indicator
from ..core.ops.pushforward import OutcomeFunction
from ..core.ops.validation import convert_to_fraction, require_hashable, validate_integer
from . import callbacks, display
from .die_base import DieBase

type BinaryOperation = Callable[[Distribution, Distribution], Distribution]


def _create_operator[D: DieOperations](
    operation: BinaryOperation, symbol: str, *, is_reflected: bool = False
) -> Callable[[D, Any], D]:
    """Return the method that applies `operation` to a die and a die or an outcome."""

    def apply_operator(self: D, other: Any) -> D:
        if not isinstance(other, DieBase):
            resolved = pushforward.resolve_value(other)
            if type(resolved) is Distribution:  # a tuple that contains dice
                other = type(self)([other])
            else:
                if symbol in ("==", "!="):
                    callbacks.require_matching_type(resolved, self._get_samples())
                other = self.from_distribution(self._coerce_constant(resolved))
        operands = (other, self) if is_reflected else (self, other)
        try:
            return self.from_operation(operation, *operands)
        except TypeError:
            left, right = [truncate_repr(next(iter(die.distribution.weights), None)) for die in operands]
            raise DiceError(f"`{symbol}` does not work on outcomes such as {left} and {right}.") from None

    return apply_operator


def _create_comparison(symbol: str) -> BinaryOperation:
    return lambda a, b: comparison.compare_distributions(a, symbol, b)


class DieOperations(DieBase):
    """The constructor, operators and methods of `Die` that return a new die."""

    __slots__ = ()
    __array_ufunc__ = None  # so that NumPy's scalars defer to the reflected operators

    def __init__(self, faces: Iterable[Outcome] | Mapping[Outcome, int | Fraction | float]) -> None:
        hint = "Write [1, 2, 2, 3], or else `dw.d(6)` or `dw.odds('2d6')`."
        weights = parse_weights([faces] if isinstance(faces, DieBase) else faces, hint)
        if not weights:
            raise DiceError("A die needs at least one face.")
        die = self.from_operation(lambda: pushforward.resolve_results(weights))
        for name in DieBase.__slots__:
            if hasattr(die, name):
                setattr(self, name, getattr(die, name))

    __add__ = _create_operator(arithmetic.add, "+")
    __radd__ = _create_operator(arithmetic.add, "+", is_reflected=True)
    __sub__ = _create_operator(arithmetic.subtract, "-")
    __rsub__ = _create_operator(arithmetic.subtract, "-", is_reflected=True)
    __mul__ = _create_operator(arithmetic.multiply, "*")
    __rmul__ = _create_operator(arithmetic.multiply, "*", is_reflected=True)
    __truediv__ = _create_operator(arithmetic.divide, "/")
    __rtruediv__ = _create_operator(arithmetic.divide, "/", is_reflected=True)
    __floordiv__ = _create_operator(arithmetic.floor_divide, "//")
    __rfloordiv__ = _create_operator(arithmetic.floor_divide, "//", is_reflected=True)
    __mod__ = _create_operator(arithmetic.modulo, "%")
    __rmod__ = _create_operator(arithmetic.modulo, "%", is_reflected=True)
    __pow__ = _create_operator(arithmetic.exponentiate, "**")
    __rpow__ = _create_operator(arithmetic.exponentiate, "**", is_reflected=True)
    __matmul__ = _create_operator(sums.sum_rolls, "@")
    __rmatmul__ = _create_operator(sums.sum_rolls, "@", is_reflected=True)
    __lt__ = _create_operator(_create_comparison("<"), "<")
    __le__ = _create_operator(_create_comparison("<="), "<=")
    __gt__ = _create_operator(_create_comparison(">"), ">")
    __ge__ = _create_operator(_create_comparison(">="), ">=")
    __eq__ = _create_operator(_create_comparison("="), "==")  # type: ignore[assignment]
    __ne__ = _create_operator(_create_comparison("!="), "!=")  # type: ignore[assignment]
    __hash__ = object.__hash__
    _raise_to = _create_operator(comparison.compute_maximum, "clamp")
    _lower_to = _create_operator(comparison.compute_minimum, "clamp")

    def __neg__(self) -> Self:
        return 0 - self

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Self:
        return self._apply_to_numbers("abs", arithmetic.compute_absolute)

    def __floor__(self) -> Self:
        return self._round_outcomes("floor", math.floor)

    def __ceil__(self) -> Self:
        return self._round_outcomes("ceil", math.ceil)

    def __trunc__(self) -> Self:
        return self._round_outcomes("trunc", math.trunc)

    def __round__(self, digits: int | None = None) -> Self:
        """Round each outcome as Python does: a half goes to the even neighbour."""
        digit_count = 0 if digits is None else validate_integer(digits, "The number of digits", None)
        if abs(digit_count) > limits.MAX_NUMBER_DIGITS:
            raise LimitError(f"The number of digits must be at most {limits.MAX_NUMBER_DIGITS:,}.")
        return self._round_outcomes("round", lambda outcome: round(outcome, digit_count), digit_count >= 0)

    def _round_outcomes(self, name: str, function: OutcomeFunction, keeps_integers: bool = True) -> Self:
        if keeps_integers and self.distribution.is_integer:
            return self
        return self._apply_to_numbers(
            name, lambda distribution: arithmetic.map_monotone(function, distribution)
        )

    def _apply_to_numbers(self, name: str, operation: Callable[[Distribution], Distribution]) -> Self:
        if not self.distribution.is_numeric:
            raise DiceError(f"`{name}` needs a die of numbers.")
        return self.from_operation(operation, self)

    def __bool__(self) -> NoReturn:
        raise DiceError(
            "A die is neither true nor false until it is rolled.",
            "For a chance, use `(die > 3).chance()`; to act on a roll, `die.map(lambda face: ...)`; "
            "for the higher of two, `dw.Pool(a, b).highest()`; to compare odds, `a.same_odds(b)`.",
        )

    def __float__(self) -> NoReturn:
        raise DiceError(
            "A die is not one number until it is rolled.",
            "For its average, use `die.mean`; to convert each outcome, `die.map(int)` or `die.map(math.sqrt)`.",
        )

    __int__ = __float__

    def __and__(self, *_: object) -> NoReturn:
        raise DiceError(
            "`&`, `|`, `^` and `~` would roll each side separately.",
            "Ask about one roll with `die.chance(lambda face: ...)`, or about several with `dw.apply`. "
            "For a power, use `**`.",
        )

    __or__ = __xor__ = __rand__ = __ror__ = __rxor__ = __invert__ = __and__

    def __divmod__(self, _: object) -> NoReturn:
        raise DiceError("`divmod`, `<<` and `>>` do not work on dice.", "Use `//`, `%`, `*` or `dw.apply`.")

    __lshift__ = __rshift__ = __rdivmod__ = __rlshift__ = __rrshift__ = __divmod__

    def _get_samples(self) -> list[Outcome]:
        return callbacks.get_sample_outcomes(self.distribution)

    def _coerce_predicate(self, faces: Any) -> Predicate:
        return callbacks.coerce_predicate(faces, () if callable(faces) else self._get_samples())

    def chance(self, of: Any = None) -> Fraction:
        """Return the probability of an outcome that `of` selects: a face, a collection of faces or a function.

        Without `of`, return the probability that a comparison such as `d20 >= 15` holds.
        """
        if of is None:
            if not self.distribution.get_complete_weights().keys() <= {0, 1}:
                raise DiceError("The chance of what?", "Give a test, as in `die.chance(lambda n: n > 3)`.")
            return self[1]
        indicator = create_indicator(self._coerce_predicate(of))
        return self.compute_statistic(
            lambda distribution: statistics.compute_probability(
                pushforward.map_outcomes(indicator, distribution), 1
            )
        )

    def map(self, rule: OutcomeFunction | Mapping[Outcome, Any]) -> Self:
        """Return the die of `rule(outcome)`. If `rule` returns a die, that die is rolled.

        A mapping replaces the outcomes that it lists and keeps the rest. A range, frozenset or tuple of faces as
        a key selects its members.
        """
        function = callbacks.coerce_function(rule, () if callable(rule) else self._get_samples())
        return self.from_operation(
            lambda distribution: pushforward.map_outcomes(function, distribution), self
        )

    def get_marginal(self, component: str | int) -> Self:
        """Return the die of one component of tuple outcomes. `component` is its name or its index."""

        def select_component(outcome: Outcome) -> Outcome:
            if not isinstance(outcome, tuple):
                raise DiceError(
                    f"`get_marginal` needs outcomes that are tuples; got {truncate_repr(outcome)}."
                )
            names = getattr(outcome, "_fields", ())
            if isinstance(component, str) and component in names:
                return outcome[names.index(component)]
            if hasattr(component, "__index__") and -len(outcome) <= int(component) < len(outcome):
                return outcome[int(component)]
            choices = [*map(repr, filter(None, names)), f"an index from 0 to {len(outcome) - 1}"]
            raise DiceError(
                f"There is no component {truncate_repr(component)}.", f"Use {' or '.join(choices)}."
            )

        return self.map(select_component)

    def given(self, test: Any) -> Self:
        """Return this die conditioned on `test`: a face, a collection of faces or a function."""
        predicate = self._coerce_predicate(test)
        die = self.from_operation(
            lambda distribution: condition_distribution(distribution, predicate)[0], self
        )
        if not die.distribution.total:
            hint = (
                "Outcomes rarer than 1e-600 were not tried."
                if self.distribution.is_unbounded and callable(test)
                else None
            )
            raise DiceError("No outcome meets the condition.", hint)
        return die

    def reroll(self, on: Any, times: int | None = 1) -> Self:
        """Return this die with the faces `on` rerolled at most `times` times; with None, until another shows."""
        predicate = self._coerce_predicate(on)
        if times is not None:
            times = validate_integer(times, "The number of rerolls")
        return self.from_operation(lambda distribution: reroll(distribution, predicate, times), self)

    def explode(
        self, on: Any = None, depth: int | None = None, *, score: OutcomeFunction | None = None
    ) -> Self:
        """Return this die rolled again and added on the faces `on`, by default the highest.

        There are at most `depth` extra rolls, or any number with None. With `score`, each roll adds `score(face)`
        in place of its face.
        """
        from ..core.ops.explode import explode_distribution

        if score is None:
            _require_addable(self.distribution)
        if on is None:
            if not self.distribution.is_numeric and isinstance(
                self.distribution.get_stored_bounds()[0], Vector
            ):
                raise DiceError("Symbols have no highest face to explode on.", "Name the faces with `on`.")
            if (on := self.max) == inf:
                raise LimitError(
                    "An endless die has no highest face to explode on.", "Name the faces with `on`."
                )
        predicate = self._coerce_predicate(on)
        if depth is not None:
            depth = validate_integer(depth, "The depth")
        compute_score = None if score is None else callbacks.coerce_function(score, self._get_samples())

        def compute_explosion(distribution: Distribution) -> Distribution:
            if compute_score is None:
                return explode_distribution(distribution, predicate, depth)
            pairs = pushforward.map_outcomes(
                lambda face: (bool(predicate(face)), compute_score(face)), distribution
            )
            _require_addable(pushforward.map_outcomes(lambda pair: pair[1], pairs))
            return explode_distribution(pairs, lambda pair: pair[0], depth, score=lambda pair: pair[1])

        return self.from_operation(compute_explosion, self)

    def clamp(self, low: Outcome = None, high: Outcome = None) -> Self:
        """Return this die with outcomes below `low` raised to it, and those above `high` lowered to it."""
        if is_number(low) and is_number(high) and low > high:
            raise DiceError(f"The low end, {low}, is above the high end, {high}.")
        die = self if low is None or (is_number(low) and low == -inf) else self._raise_to(low)
        return die if high is None or (is_number(high) and high == inf) else die._lower_to(high)

    def __repr__(self) -> str:
        return display.load_die_renderer().format_repr(self)

    def __str__(self) -> str:
        return display.load_die_renderer().format_text(self)

    def _repr_html_(self) -> str:
        return display.load_die_renderer().format_html(self)


def _require_addable(distribution: Distribution) -> None:
    if not distribution.is_numeric and not all(
        is_number(face) or isinstance(face, Vector) for face in distribution.weights
    ):
        raise DiceError("An explosion adds up numbers or symbols.", "Say what each face adds, with `score`.")


def parse_weights(faces: Any, hint: str) -> dict[Outcome, int]:
    """Return the positive integer weight of each face, from a list of `faces` or a mapping of their weights."""
    if isinstance(faces, str | bytes | DieBase) or not isinstance(faces, Iterable):
        raise DiceError(f"{truncate_repr(faces)} is not a list of faces.", hint)
    if not isinstance(faces, Mapping):
        faces = callbacks.collect_values(faces)
        try:
            return dict(Counter(faces))
        except TypeError:
            faces = dict.fromkeys(map(require_hashable, faces))  # raises the error that names the face
    if set(map(type, faces.values())) <= {int} and min(faces.values(), default=1) > 0:
        return dict(faces)
    weights = {face: _parse_weight(face, weight) for face, weight in faces.items()}
    denominator = lcm(*[weight.denominator for weight in weights.values()])
    return {face: int(weight * denominator) for face, weight in weights.items() if weight}


def _parse_weight(face: Outcome, weight: Any) -> Fraction:
    try:
        if (fraction := convert_to_fraction(weight)) >= 0:
            return fraction
    except AttributeError, ValueError, DiceError:
        pass
    raise DiceError(
        f"The weight of {truncate_repr(face)} must be a number, 0 or more, not {truncate_repr(weight)}."
    )
