"""The symbols and named blocks that formulas are written with.

A block abbreviates a longer expression. Text and LaTeX show its definition; the evaluator and the spreadsheet
printer each use a faster or numerically more stable method.
"""

from typing import Any

from sympy import (
    Derivative,
    Function,
    Max,
    Min,
    Subs,
    Sum,
    Symbol,
    binomial,
    factorial,
    floor,
    hyper,
    sign,
    symbols,
    together,
)

Expr = Any  # SymPy has no type annotations

n, s, t, k, x, y, m, d, g, N = symbols("n s t k x y m d g N")
f, i, j, z = symbols("f i j z")  # bound inside sums; f runs over faces

_MAX_EXPANDED_NUMBER = 64  # powers, factorials and binomials beyond this stay unevaluated


class Numeral(Symbol):  # type: ignore[misc]
    """A symbol named after an integer, so that SymPy cannot evaluate a large power or factorial of it."""


def hold_large_number(number: Expr) -> Expr:
    if number.is_Integer and abs(number) > _MAX_EXPANDED_NUMBER:
        return sign(number) * Numeral(str(abs(number)))
    return number


class NamedBlock(Function):  # type: ignore[misc]
    def expand_definition(self) -> Expr:
        raise NotImplementedError


class Exactly(NamedBlock):
    """Exactly(k, n, p): the chance of k successes in n trials of probability p."""

    def expand_definition(self) -> Expr:
        count, trial_count, probability = self.args
        return (
            binomial(trial_count, count)
            * probability**count
            * together(1 - probability) ** (trial_count - count)
        )


class AtLeast(NamedBlock):
    """AtLeast(k, n, p): the chance of k or more successes."""

    def expand_definition(self) -> Expr:
        count, trial_count, probability = self.args
        return Sum(Exactly(j, trial_count, probability).expand_definition(), (j, count, trial_count))


class SumEquals(NamedBlock):
    """SumEquals(t, n, s): the chance that n dice of s sides add up to t."""

    def expand_definition(self) -> Expr:
        return _build_alternating_sum(*self.args, offset=1)


class SumAtMost(NamedBlock):
    """SumAtMost(t, n, s): the chance that they add up to t or less."""

    def expand_definition(self) -> Expr:
        return _build_alternating_sum(*self.args, offset=0)


def _build_alternating_sum(total: Expr, dice_count: Expr, sides: Expr, *, offset: int) -> Expr:
    term = (-1) ** i * binomial(dice_count, i) * binomial(total - i * sides - offset, dice_count - offset)
    return Sum(term, (i, 0, floor((total - dice_count).expand() / sides))) / sides ** hold_large_number(
        dice_count
    )


class MatchingCount(NamedBlock):
    """MatchingCount(m, s): the number of rolls in which two pools of m dice of s sides are equal as multisets."""

    def expand_definition(self) -> Expr:
        dice_count, sides = self.args
        return factorial(dice_count) * Subs(Derivative(hyper([], [1], z) ** sides, (z, dice_count)), z, 0)


class MoreSuccesses(NamedBlock):
    """MoreSuccesses(a, b, p): the chance that a trials of probability p have more successes than b others."""

    def expand_definition(self) -> Expr:
        first_count, second_count, probability = self.args
        term = Exactly(i, second_count, probability) * AtLeast(i + 1, first_count, probability)
        return Sum(expand_blocks(term), (i, 0, second_count))


class KeptAtMost(NamedBlock):
    """KeptAtMost(t, n, s, k): the chance that the highest k of n dice of s sides add up to t or less."""

    def expand_definition(self) -> Expr:
        # The lowest kept die shows f, j dice are above it, i of those overflow, and m other dice show f.
        total, dice_count, sides, kept_count = self.args
        excess = Max(0, total - kept_count * f - i * (sides - f), evaluate=False)
        above = Sum((-1) ** i * binomial(j, i) * binomial(excess, j), (i, 0, j))
        other_count = dice_count - j
        others = Sum(
            binomial(other_count, m) * (f - 1) ** (other_count - m), (m, kept_count - j, other_count)
        )
        last_face = Min(sides, floor(total / kept_count), evaluate=False)
        term = binomial(dice_count, j) * others * above
        return Sum(term, (j, 0, kept_count - 1), (f, 1, last_face)) / sides**dice_count


class Lookup(Function):  # type: ignore[misc]
    """Lookup(i, a, b, ...): the i-th of the numbers a, b, ... It appears only in spreadsheet formulas."""


def expand_blocks(expression: Expr) -> Expr:
    """Return `expression` with each block replaced by its definition."""
    return expression.xreplace({block: block.expand_definition() for block in expression.atoms(NamedBlock)})
