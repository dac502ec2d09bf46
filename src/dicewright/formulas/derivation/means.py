"""The exact mean of an expression for each N."""

from fractions import Fraction
from functools import partial
from math import isqrt
from time import monotonic

from flint import fmpq

from ...core.budget import TIME_LIMIT_HINT, get_current_budget, run_request
from ...core.distribution import statistics
from ...core.distribution.comparison import compare_distributions
from ...core.distribution.weights import Distribution
from ...core.errors import DiceError, LimitError, PrecisionError
from ...core.ops.sums import add
from ...notation import nodes
from ...notation.nodes import Node
from ..mean_compiler import MeanCompiler, Values
from .expression import FreeExpression, flatten_difference, reads_n

PRECISION_BITS = 192  # for unbounded dice, whose exact mean is reconstructed from a rounded one
_MAX_PRECISION_BITS = 16 * PRECISION_BITS


class MeanTable(dict[int, fmpq | None]):
    """The exact mean for each N, computed on first use. It is None if the expression is invalid for that N."""

    def __init__(self, expression: FreeExpression) -> None:
        self.expression = expression
        self.errors: dict[int, DiceError] = {}
        self.has_reconstructed_values = False
        compiler = MeanCompiler(self._compute_distribution, self._compute_leaf_mean)
        self._compute_mean = compiler.compile_mean(expression.tree)

    def __missing__(self, n: int) -> fmpq | None:
        get_current_budget().activity = f"the odds for N = {n}"
        get_current_budget().check()
        try:
            mean = run_request(lambda: self._compute_mean({"N": n}))
            self[n] = fmpq(mean.numerator, mean.denominator)
        except LimitError:
            raise
        except DiceError as error:
            self[n], self.errors[n] = None, error
        return self[n]

    def compute_range(self, values: range) -> None:
        """Compute the mean for each N in `values`. Raise LimitError as soon as the time cannot suffice."""
        budget, duration = get_current_budget(), 0.0
        missing_values = sorted((n for n in values if n not in self), key=abs)
        for index, n in enumerate(missing_values, 1):
            start_time = monotonic()
            self.__missing__(n)
            # A larger N takes no less time. The shorter of two durations ignores a pause of the process.
            previous_duration, duration = duration, monotonic() - start_time
            if (
                min(previous_duration, duration) * (len(missing_values) - index)
                > budget.get_remaining_seconds()
            ):
                raise LimitError(
                    f"This needs the odds for N = {values[0]} to {values[-1]}, "
                    f"which cannot be done within the time limit of {budget.time_limit:g} s.",
                    TIME_LIMIT_HINT,
                )

    def get_points(self, values: range) -> dict[int, fmpq]:
        """Return the mean for each N in `values`, ascending. Raise the error of an invalid N."""
        self.compute_range(values)
        return {n: self.require_mean(n) for n in sorted(values)}

    def require_mean(self, n: int) -> fmpq:
        """Return the mean for N = `n`, or raise the error that makes the expression invalid."""
        if (mean := self[n]) is None:
            raise DiceError(f"With N = {n}: {self.errors[n].message}", self.errors[n].hint)
        return mean

    def _compute_leaf_mean(self, node: Node, values: Values) -> Fraction:
        distribution = self._compute_distribution(node, values)
        return (
            self._reconstruct_mean(distribution)
            if distribution.missing_weight
            else statistics.compute_mean(distribution)
        )

    def _compute_distribution(self, node: Node, values: Values) -> Distribution:
        """Compute the terms of a comparison that do not read N only once, and convolve no difference."""
        compute = partial(self.expression.compute_distribution, n=values["N"])
        if not isinstance(node, nodes.Comparison):
            return compute(node)
        terms = flatten_difference(node)
        left_terms = [(term, sign) for term, sign in terms if reads_n(term) and sign > 0]
        right_terms = [(term, -sign) for term, sign in terms if reads_n(term) and sign < 0]
        constant_terms = [(term, -sign) for term, sign in terms if not reads_n(term)]
        if not left_terms:  # adding the constant terms to these would be a convolution for each N
            left_terms, right_terms = [(term, -1) for term, _ in right_terms], []
        left, right, constant_sum = (
            nodes.Sum(*zip(*side or [(nodes.Number(0), 1)]), node.span)  # type: ignore[call-arg]
            for side in (left_terms, right_terms, constant_terms)
        )
        constant = self.expression.get_constant_distribution(constant_sum)
        if constant.missing_weight:  # the memoized one may have too few bits
            constant = compute(constant_sum)
        right_distribution = add(compute(right), constant) if right_terms else constant
        return compare_distributions(compute(left), node.operator, right_distribution)

    def _reconstruct_mean(self, distribution: Distribution) -> Fraction:
        """Return the fraction that a rounded mean approximates: one too simple to be this close by chance."""
        self.has_reconstructed_values = True
        mean, outcomes = statistics.compute_mean(distribution), distribution.get_complete_weights()
        error = (
            Fraction(distribution.missing_weight, distribution.total) * (1 + max(map(abs, outcomes))) * 2**8
        )
        candidate = mean.limit_denominator(max(1, isqrt(int(1 / error)) >> 16))
        # A chance too small for this precision is close to 0, but a mean is never an extreme outcome.
        if abs(candidate - mean) <= error and (
            min(outcomes) < candidate < max(outcomes) or len(outcomes) == 1
        ):
            return candidate
        if get_current_budget().bits < _MAX_PRECISION_BITS:
            raise PrecisionError
        raise LimitError(
            "These dice are unbounded, and their exact mean could not be found.",
            "`dicewright odds` answers for one N.",
        )
