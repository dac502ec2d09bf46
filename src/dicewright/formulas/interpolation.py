"""Exact polynomial and rational interpolation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly, fmpz_poly, nmod, nmod_poly
from sympy import Add, Mul, Rational

from ..core.budget import get_current_budget
from .symbols import Expr

Points = Mapping[int, fmpq]

PRIME = 2**61 - 1
_X = fmpq_poly([0, 1])


class RationalFunction(NamedTuple):
    """A quotient of two polynomials."""

    numerator: fmpq_poly
    denominator: fmpq_poly

    def matches_point(self, point: int, value: fmpq) -> bool:
        denominator = self.denominator(point)
        return bool(denominator != 0 and self.numerator(point) == value * denominator)

    def compute_term_magnitude(self, point: int) -> fmpq:
        """Return the value at `point` if the terms of the numerator did not cancel."""
        return fmpq_poly(list(map(abs, self.numerator.coeffs())))(abs(point)) / abs(self.denominator(point))

    def to_expression(self, variable: Expr) -> Expr:
        """Return the function in lowest terms with integer coefficients, factored where that is as short."""
        common_factor = self.numerator.gcd(self.denominator)
        (numerator_scale, numerator), (denominator_scale, denominator) = (
            convert_polynomial(polynomial // common_factor, variable) for polynomial in self
        )
        # SymPy would distribute a number over a sum.
        scale, rest = numerator_scale / denominator_scale, numerator / denominator
        return Mul(scale, rest, evaluate=False) if rest.is_Add and scale.q > 1 else scale * rest


def convert_polynomial(polynomial: fmpq_poly, variable: Expr) -> tuple[Expr, Expr]:
    """Return `polynomial` as its rational content and its primitive part."""
    if not polynomial:
        return Rational(0), Rational(1)

    def convert_terms(primitive: fmpz_poly) -> Expr:
        return Add(
            *(int(coefficient) * variable**power for power, coefficient in enumerate(primitive.coeffs()))
        )

    def count_terms(primitive: fmpz_poly) -> int:
        return sum(map(bool, primitive.coeffs()))

    content, factors = polynomial.numer().factor()
    primitive = polynomial.numer() // content
    use_factors = sum(count_terms(factor) for factor, _ in factors) <= count_terms(primitive) + 1
    rest = (
        Mul(*(convert_terms(factor) ** power for factor, power in factors))
        if use_factors
        else convert_terms(primitive)
    )
    return Rational(int(content), int(polynomial.denom())), rest


def interpolate_over_power(points: Points, power: int) -> RationalFunction:
    """Return p(x) / x^power through `points`, where p has the least degree."""
    return RationalFunction(_interpolate_newton(points, power)[0], _X**power)


def interpolate_rational(points: Points, power: int, spare_count: int) -> RationalFunction | None:
    """Return a rational function through `points` that is overdetermined by `spare_count` points, or None.

    The denominator is assumed to contain x^power. Every rational interpolant appears in the extended Euclidean
    algorithm on the two polynomials of `_interpolate_newton` (Cauchy interpolation).
    """
    residues = dict(zip(points, map(reduce_modulo_prime, points.values())))
    # Most attempts fail, and modulo a prime they fail without coefficient growth.
    if not _reconstruct_ratio(residues, power, spare_count, nmod_poly([0, 1], PRIME)):
        return None
    if not (ratio := _reconstruct_ratio(points, power, spare_count, _X)):
        return None
    function = RationalFunction(ratio[0], ratio[1] * _X**power)
    return function if all(function.matches_point(point, value) for point, value in points.items()) else None


def reduce_modulo_prime(value: fmpq) -> nmod:
    return nmod(int(value.p), PRIME) / (nmod(int(value.q), PRIME) or 1)


def _reconstruct_ratio(
    points: Mapping[int, Any], power: int, spare_count: int, x: Any
) -> tuple[Any, Any] | None:
    """Return the numerator and denominator of Cauchy interpolation, in the polynomial ring of `x`."""
    numerator, previous_numerator = _interpolate_newton(points, power, x)
    denominator, previous_denominator = x**0, x * 0
    while max(numerator.degree(), 0) + denominator.degree() + 1 + spare_count > len(points):
        get_current_budget().check()
        quotient, remainder = divmod(previous_numerator, numerator) if numerator else (numerator, numerator)
        if not remainder:
            return None
        scale = 1 / remainder.leading_coefficient()
        next_denominator = (previous_denominator - quotient * denominator) * scale
        previous_numerator, numerator = numerator, remainder * scale
        previous_denominator, denominator = denominator, next_denominator
    return numerator, denominator


def _interpolate_newton(points: Mapping[int, Any], power: int, x: Any = _X) -> tuple[Any, Any]:
    """Return the interpolant of each value times x^power, and the monic polynomial with a root at each point."""
    interpolant, node_polynomial = x * 0, x**0
    for point, value in points.items():
        interpolant += node_polynomial * (
            (value * point**power - interpolant(point)) / node_polynomial(point)
        )
        node_polynomial *= x - point
    return interpolant, node_polynomial
