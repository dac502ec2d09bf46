"""The factor method: a small die from a base table, a product digit by digit, a prime p as a die of p + 1."""

import re
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from math import prod
from typing import NamedTuple

from flint import fmpz

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import DiceError, LimitError
from .labels import assign_labels
from .plan import Branch, Plan, Step
from .target import PlanTarget
from .target_parser import parse_digits

_FACTORS_HINT = 'Write factors as "4,3", or as "3,11(4,3)" to say how one of them is made.'


class FactorNode(NamedTuple):
    """A die of `sides`, read from a real die of `real_sides` or made of `children`, most significant first.

    If the children multiply to `sides + 1`, their highest number is rerolled.
    """

    sides: int
    real_sides: int = 0
    children: tuple[FactorNode, ...] = ()

    @property
    def expected_rolls(self) -> Fraction:
        if self.real_sides:
            return Fraction(self.real_sides, self.real_sides - self.real_sides % self.sides)
        number_count = prod(child.sides for child in self.children)
        return sum(child.expected_rolls for child in self.children) * Fraction(number_count, self.sides)


def build_factor_plan(target: PlanTarget, dice: tuple[int, ...], factors: str | None = None) -> Plan:
    """Return the plan for `target` from `dice`, by the factorisation in `factors` or else the cheapest."""
    optimizer, sides = _FactorOptimizer(dice), target.denominator
    root = (
        optimizer.find_cheapest_tree(sides) if factors is None else _parse_factors(factors, sides, optimizer)
    )
    steps: list[Step] = []
    _append_steps(root, 1, steps)
    labels = iter(assign_labels([real_sides for step in steps for real_sides in step.dice]))
    steps = [step._replace(labels=(next(labels),)) if step.dice else step for step in steps]
    return (*steps, Step(sides, (), target.build_case_branches()))


def _append_steps(node: FactorNode, carry_count: int, steps: list[Step]) -> None:
    """Append to `steps` those that add the digit of `node` to a carry of `carry_count` values."""
    first_step_index, carries = len(steps), carry_count
    for child in node.children:
        _append_steps(child, carries, steps)
        carries *= child.sides
    number_count = node.real_sides or carries // carry_count
    group = number_count // node.sides
    branches = [Branch(0, group * node.sides, node.sides, group, goto=len(steps) + 1)]
    if number_count % node.sides:
        branches.append(Branch(group * node.sides, number_count, goto=first_step_index))
    if node.real_sides or number_count > node.sides:
        steps.append(Step(carries, (node.real_sides,) if node.real_sides else (), tuple(branches)))


class _FactorOptimizer:
    """A memoized search for the factor tree with the fewest expected rolls of a set of dice."""

    def __init__(self, dice: tuple[int, ...]) -> None:
        self._dice = dice
        self.find_cheapest_tree = cache(self._build_tree)

    def _build_tree(self, sides: int) -> FactorNode:
        max_sides = self._dice[-1]
        # A base table takes under two rolls, and any product at least two.
        if sides <= max_sides:
            leaves = (FactorNode(sides, real_sides) for real_sides in self._dice if real_sides >= sides)
            return min(leaves, key=lambda leaf: leaf.expected_rolls)
        primes = _find_prime_factors(sides)
        if primes == [sides]:
            return FactorNode(sides, children=self.find_cheapest_tree(sides + 1).children)
        small_primes = [prime for prime in primes if prime <= max_sides]
        factors = self._group_primes(small_primes) + primes[len(small_primes) :]
        return FactorNode(sides, children=tuple(map(self.find_cheapest_tree, sorted(factors))))

    def _group_primes(self, primes: list[int]) -> list[int]:
        """Return the sides of the cheapest base tables that multiply to the product of `primes`.

        This is a shortest path down the divisors. Order does not matter, so each table takes the largest
        remaining prime.
        """
        product, descending_primes = prod(primes), sorted(set(primes), reverse=True)
        table_costs = {
            sides: self.find_cheapest_tree(sides).expected_rolls
            for sides in range(2, self._dice[-1] + 1)
            if product % sides == 0
        }
        best_paths = {product: (Fraction(), 0)}  # divisor -> (rolls so far, sides of the last table)
        queue = [-product]
        while (divisor := -heappop(queue)) > 1:
            get_current_budget().check()
            if len(best_paths) > limits.MAX_DIVISOR_COUNT:
                raise LimitError(
                    f"The target has more divisors to compare than the limit of {limits.MAX_DIVISOR_COUNT:,}.",
                    "Give the factors yourself, or use another method.",
                )
            prime = next(prime for prime in descending_primes if divisor % prime == 0)
            for sides in range(prime, self._dice[-1] + 1, prime):
                if divisor % sides == 0:
                    quotient, path = divisor // sides, (best_paths[divisor][0] + table_costs[sides], sides)
                    if quotient not in best_paths:
                        heappush(queue, -quotient)
                    best_paths[quotient] = min(best_paths.get(quotient, path), path)
        factors = []
        while divisor < product:
            factors.append(best_paths[divisor][1])
            divisor *= factors[-1]
        return factors


def _find_prime_factors(number: int) -> list[int]:
    """Return the prime factors of `number` in ascending order, with multiplicity."""
    primes = []
    for factor, factor_exponent in fmpz(number).factor_smooth(20):
        if factor > 10**limits.MAX_FACTORING_DIGITS:
            raise LimitError(
                f"The factor method would have to factorise a number of {len(str(factor))} digits; "
                f"the limit is {limits.MAX_FACTORING_DIGITS}.",
                "Use another method.",
            )
        primes += [
            int(prime) for prime, exponent in factor.factor() for _ in range(exponent * factor_exponent)
        ]
    return sorted(primes)


def _parse_factors(text: str, sides: int, optimizer: _FactorOptimizer) -> FactorNode:
    """Return the tree that `text` gives for a die of `sides`. A factor with no brackets is optimized."""
    token_stack = [*re.finditer(r"[0-9]+|[^\s,x×*]", text), *re.finditer(r"\Z", text)][::-1]

    def parse_node(sides: int, depth: int) -> FactorNode:
        start, children, product = token_stack[-1].start(), list[FactorNode](), 1
        if depth > limits.MAX_FACTOR_NESTING_DEPTH:
            message = f"Brackets may be nested {limits.MAX_FACTOR_NESTING_DEPTH} deep."
            raise LimitError(message).set_location(text, start)
        while not children or token_stack[-1][0] not in ("", ")"):
            token = token_stack.pop()
            if not re.fullmatch("[0-9]+", token[0]) or (factor := parse_digits(token[0])) < 2:
                raise DiceError("A factor of 2 or more is needed here.", _FACTORS_HINT).set_location(
                    text, *token.span()
                )
            if (product := product * factor) > sides + 1:
                raise DiceError(f"These factors multiply to more than {sides}.", _FACTORS_HINT).set_location(
                    text, start, token.end()
                )
            if token_stack[-1][0] == "(":
                token_stack.pop()
                children.append(parse_node(factor, depth + 1))
            else:
                children.append(optimizer.find_cheapest_tree(factor))
        end_token = token_stack.pop()
        if bool(end_token[0]) != bool(depth):
            message = 'A ")" is missing.' if depth else 'This ")" has no matching "(".'
            raise DiceError(message, _FACTORS_HINT).set_location(text, end_token.start())
        if product < sides:
            raise DiceError(
                f"These factors multiply to {product}, but a d{sides} needs {sides}, or {sides + 1} with a reroll."
            ).set_location(text, start, end_token.start())
        return FactorNode(sides, children=tuple(children))

    return parse_node(sides, 0)
