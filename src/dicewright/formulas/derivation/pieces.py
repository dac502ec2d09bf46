"""A piecewise function of N: the division of a finite range into polynomial pieces, and its SymPy form."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import inf
from operator import sub
from typing import NamedTuple

from flint import fmpq
from sympy import And, Eq, Mod, Piecewise, nan, true

from ... import limits
from ...core.budget import get_current_budget
from ...core.ops.validation import convert_to_fraction
from ..interpolation import RationalFunction, interpolate_over_power
from ..symbols import Expr, Lookup, N
from .recurrences import ExponentialPolynomial

type Branch = RationalFunction | ExponentialPolynomial
type _SymbolicPiece = tuple[int | None, int | None, list[Expr]]

_MAX_PIECE_PERIOD = 6
_MIN_POINTS_PER_BRANCH = 3  # fewer values are simpler to list
_MAX_CANCELLATION = 10**5  # leaves 10 of a spreadsheet's 15 digits
_MAX_STABILITY_SAMPLES = 50


class Piece(NamedTuple):
    """For `first` <= N <= `last` the function is `branches[N % len(branches)]`. None means no bound."""

    first: int | None
    last: int | None
    branches: Sequence[Branch]


def matches_branches(branches: Sequence[Branch], n: int, value: fmpq | None) -> bool:
    """Return whether `branches` give `value` at `n`. An N outside the domain, with no value, matches any."""
    return value is None or branches[n % len(branches)].matches_point(n, value)


class _PolynomialRun(NamedTuple):
    """A maximal range of N in which each residue class modulo `period` is a polynomial of at most `degree`."""

    first: int
    last: int
    period: int
    degree: int


def divide_into_pieces(means: Mapping[int, fmpq | None], target: range, power: int) -> list[Piece]:
    """Cover `target` greedily with polynomials over N^`power`, and with single values where none fits.

    `means` has consecutive N, and extends past `target`: a polynomial may be determined by values on both sides of
    the point where the next piece takes over.
    """
    runs = sorted(_find_polynomial_runs(means, power), key=lambda run: (-run.last, run.period, run.degree))
    pieces, n = [], target.start
    while n in target:
        get_current_budget().check()
        run = next((run for run in runs if run.first <= n and _is_worthwhile(run, n, target[-1])), None)
        last = min(run.last, target[-1]) if run else n
        if run:
            pieces.append(Piece(n, last, _interpolate_run(means, run, power)))
        elif (value := means[n]) is not None:
            pieces.append(Piece(n, n, [interpolate_over_power({n: value}, 0)]))
        n = last + 1
    return pieces


def _is_worthwhile(run: _PolynomialRun, first: int, max_last: int) -> bool:
    min_length = max(_MIN_POINTS_PER_BRANCH, run.degree // 2) if run.degree else 2
    return min(run.last, max_last) - first + 1 >= min_length * run.period


def _find_polynomial_runs(means: Mapping[int, fmpq | None], power: int) -> Iterator[_PolynomialRun]:
    """A polynomial of degree d shows as zeros in the differences of order d + 1: two or more per residue."""
    for is_defined, group in groupby(means.items(), key=lambda item: item[1] is not None):
        points = list(group)
        values = [value * n**power for n, value in points if value is not None]
        for period in range(1, _MAX_PIECE_PERIOD * is_defined + 1):
            differences = values
            for degree in range(min(limits.MAX_CHECKED_DEGREE, len(values) // period) + 1):
                get_current_budget().check()
                differences = list(map(sub, differences[period:], differences))
                n = points[0][0]
                for is_nonzero, run in groupby(differences, key=bool):
                    length = len(list(run))
                    if not is_nonzero and length >= (2 if degree else 1) * period:
                        yield _PolynomialRun(n, n + length - 1 + period * (degree + 1), period, degree)
                    n += length


def _interpolate_run(means: Mapping[int, fmpq | None], run: _PolynomialRun, power: int) -> list[Branch]:
    sample = range(run.first, run.first + run.period * (run.degree + 1))
    return [
        interpolate_over_power({n: means[n] or fmpq() for n in sample if n % run.period == remainder}, power)
        for remainder in range(run.period)
    ]


def convert_to_piecewise(pieces: Sequence[Piece]) -> Expr:
    """Return `pieces` as one expression. The outer bounds are left to the domain."""
    return _join_cases(list(map(_convert_piece, pieces)))


def _convert_piece(piece: Piece) -> _SymbolicPiece:
    return piece.first, piece.last, [branch.to_expression(N) for branch in piece.branches]


def _join_cases(pieces: list[_SymbolicPiece]) -> Expr:
    cases = []
    for position, (first, last, expressions) in enumerate(pieces, 1):
        bounds = [first <= N] if position > 1 else []
        bounds += [last >= N] if position < len(pieces) else []
        if first == last is not None:
            bounds = [Eq(N, first)]
        if len(set(expressions)) == 1:
            cases.append((expressions[0], And(*bounds)))
        else:
            remainder = Mod(N, len(expressions))
            cases += [(value, And(Eq(remainder, index), *bounds)) for index, value in enumerate(expressions)]
    *other_cases, (last_value, _) = cases
    return Piecewise(*other_cases, (last_value, true), evaluate=False) if other_cases else last_value


def convert_for_spreadsheet(pieces: Sequence[Piece], means: Mapping[int, fmpq | None]) -> Expr:
    """Return `pieces` in a form for floating-point evaluation, or nan if there is none.

    Consecutive bounded pieces that are single values, or whose terms cancel, become one lookup table.
    """
    converted: list[_SymbolicPiece] = []
    for needs_lookup, group in groupby(pieces, key=lambda piece: _needs_lookup(piece, means)):
        run = list(group)
        first, last = run[0].first, run[-1].last
        if not needs_lookup or first == last is not None:
            converted += map(_convert_piece, run)
        elif first is None or last is None:
            return nan
        else:
            values = (convert_to_fraction(means[n] or 0) for n in range(first, last + 1))
            converted.append((first, last, [Lookup(N - first + 1, *values)]))
    return _join_cases(converted)


def _needs_lookup(piece: Piece, means: Mapping[int, fmpq | None]) -> bool:
    if piece.last is None and isinstance(piece.branches[0], RationalFunction):
        return False  # its leading term soon dominates, so the limit on its degree suffices
    if piece.first == piece.last is not None:
        return True
    first, last = -inf if piece.first is None else piece.first, inf if piece.last is None else piece.last
    values = [(n, value) for n, value in means.items() if first <= n <= last and value is not None]
    return any(
        piece.branches[n % len(piece.branches)].compute_term_magnitude(n)
        > _MAX_CANCELLATION * (1 + abs(value))
        for n, value in values[:: len(values) // _MAX_STABILITY_SAMPLES + 1]
    )
