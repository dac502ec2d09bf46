"""Sequences that satisfy a linear recurrence with rational roots: sums of polynomials times exponentials."""

from collections.abc import Mapping
from fractions import Fraction
from math import factorial, lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpq_poly, nmod_mat
from sympy import Add, Mul, Pow, Rational, Sum, floor

from ... import limits
from ...core.budget import get_current_budget
from ...core.ops.validation import convert_to_fraction
from ..interpolation import (
    PRIME,
    Points,
    RationalFunction,
    convert_polynomial,
    interpolate_over_power,
    interpolate_rational,
    reduce_modulo_prime,
)
from ..symbols import Expr, f

type Roots = Mapping[Fraction, int] | None  # the multiplicity of each characteristic root; None if unknown

CONSTANT_ROOTS = {Fraction(1): 1}
LINEAR_ROOTS = {Fraction(1): 2}
_X = fmpq_poly([0, 1])
_MAX_LISTED_ROOTS = 3  # more are written as a sum over the faces, if they have that form
_SPARE_COUNT = 3


def merge_roots(*operands: Roots) -> Roots:
    """Return the roots of a sum of sequences."""
    merged: dict[Fraction, int] = {}
    for roots in operands:
        if roots is None:
            return None
        merged |= {root: max(multiplicity, merged.get(root, 0)) for root, multiplicity in roots.items()}
    return merged


def multiply_roots(*operands: Roots) -> Roots:
    """Return the roots of a product of sequences, or None if their order is past the limit."""
    result: Roots = CONSTANT_ROOTS
    for roots in operands:
        if result is None or roots is None or sum(result.values()) > limits.MAX_RECURRENCE_ORDER:
            return None
        get_current_budget().check()
        result = merge_roots(
            *(
                {root * factor: multiplicity + added - 1 for root, multiplicity in result.items()}
                for factor, added in roots.items()
            )
        )
    return result


class ExponentialPolynomial(NamedTuple):
    """The sum of p(x) * r^floor(x / `period`) over the items r: p of `terms`."""

    terms: Mapping[fmpq, fmpq_poly]
    period: int

    def matches_point(self, point: int, value: fmpq) -> bool:
        exponent = point // self.period
        return bool(
            sum(polynomial(point) * root**exponent for root, polynomial in self.terms.items()) == value
        )

    def compute_term_magnitude(self, point: int) -> fmpq:
        """Return the sum of the absolute values of the terms at `point`."""
        return sum(
            (
                fmpq_poly(list(map(abs, polynomial.coeffs())))(abs(point))
                * abs(root) ** (point // self.period)
                for root, polynomial in self.terms.items()
            ),
            fmpq(),
        )

    def to_expression(self, variable: Expr) -> Expr:
        exponent = variable if self.period == 1 else floor(variable / self.period)
        terms = dict(self.terms)
        polynomial_part = RationalFunction(terms.pop(fmpq(1), fmpq_poly()), fmpq_poly([1])).to_expression(
            variable
        )
        if len(terms) > _MAX_LISTED_ROOTS and (face_sum := _convert_to_face_sum(terms, variable, exponent)):
            return polynomial_part + face_sum
        exponentials = (
            Mul(Pow(Rational(int(root.p), int(root.q)), exponent), *convert_polynomial(polynomial, variable))
            for root, polynomial in terms.items()
        )
        return Add(polynomial_part, *exponentials)


def _convert_to_face_sum(terms: Mapping[fmpq, fmpq_poly], variable: Expr, exponent: Expr) -> Expr:
    """Return `terms` as a Sum over f, if the roots are consecutive f/s and the coefficients are rational in f."""
    sides = lcm(*(int(root.q) for root in terms))
    polynomials = {int(root * sides): polynomial for root, polynomial in terms.items()}
    first, last = min(polynomials), max(polynomials)
    if first < 1 or last - first >= len(polynomials):
        return None
    degree = max(polynomial.degree() for polynomial in polynomials.values())
    monomials = []
    for power in range(degree + 1):
        points = {face: polynomial[power] for face, polynomial in polynomials.items()}
        if not (coefficient := interpolate_rational(points, degree, _SPARE_COUNT)):
            return None
        monomials.append(coefficient.to_expression(f) * variable**power)
    sign = -1 if monomials[-1].could_extract_minus_sign() else 1
    return sign * Sum(Add(*(sign * term for term in monomials)) * (f / sides) ** exponent, (f, first, last))


def interpolate_exponential(
    points: Points, roots: Mapping[Fraction, int], period: int = 1
) -> ExponentialPolynomial:
    """Return the sequence with `roots` through the first of `points`, which ascend in steps of `period`.

    It takes as many points as the order of the recurrence. For each root, the recurrence of all the other roots
    is applied as a filter. That leaves T(p)(x) r^x, where the operator T preserves degrees and so can be inverted.
    """
    first_point = next(iter(points))
    first_index, remainder = divmod(first_point, period)
    values = list(points.values())
    multiplicities = {fmpq(root.numerator, root.denominator): count for root, count in roots.items()}
    characteristic = fmpq_poly([1])
    for root, multiplicity in multiplicities.items():
        characteristic *= (_X - root) ** multiplicity
    order = characteristic.degree()
    reversed_series = fmpq_poly(values[:order][::-1])
    terms = {}
    for root, multiplicity in multiplicities.items():
        get_current_budget().check()
        kernel = characteristic // (_X - root) ** multiplicity
        filtered = reversed_series.mul_low(kernel, order)
        image = interpolate_over_power(
            {
                first_index + shift: filtered[order - 1 - shift] / root ** (first_index + shift)
                for shift in range(multiplicity)
            },
            0,
        ).numerator
        # T is the sum of moment[j] D^j, with moment[j] = (x d/dx)^j kernel / j! at the root.
        moments = []
        for power in range(multiplicity):
            moments.append(kernel(root) / factorial(power))
            kernel = _X * kernel.derivative()
        if polynomial := _invert_differential_operator(moments, image):
            terms[root] = polynomial((_X - remainder) / period)
    return ExponentialPolynomial(terms, period)


def _invert_differential_operator(moments: list[fmpq], image: fmpq_poly) -> fmpq_poly:
    """Return the polynomial p with the sum of moments[j] D^j p equal to `image`, by power series inversion."""
    inverse: list[fmpq] = []
    result = fmpq_poly()
    while image:
        known_terms = sum(moment * coefficient for moment, coefficient in zip(moments[1:], reversed(inverse)))
        inverse.append((int(not inverse) - known_terms) / moments[0])
        result, image = result + inverse[-1] * image, image.derivative()
    return result


def guess_roots(values: list[fmpq], spare_count: int) -> Roots:
    """Return the rational roots of a recurrence that `values` overdetermine by `spare_count`, or None.

    The order is the rank of the Hankel matrix, which is first found modulo a prime because that is fast.
    """
    size = (len(values) - spare_count) // 2 + 1
    residues = list(map(reduce_modulo_prime, values))
    order = nmod_mat([residues[row : row + size] for row in range(size)], PRIME).rank()
    if not 0 < order < size:
        return None
    hankel = fmpq_mat([values[row : row + order] for row in range(order)])
    try:
        coefficients = hankel.solve(fmpq_mat([[value] for value in values[order : 2 * order]])).entries()
    except ZeroDivisionError:
        return None
    _, factors = (_X**order - fmpq_poly(coefficients)).factor()
    if any(factor.degree() > 1 or not factor[0] for factor, _ in factors):
        return None
    return {convert_to_fraction(-factor[0] / factor[1]): multiplicity for factor, multiplicity in factors}
