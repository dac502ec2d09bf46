"""The sums of dice with a given span, which is the highest outcome less the lowest.

A die of s sides adds s - 1 to the span. With one kind of die this is factoring, and with several it is the
change-making problem. Every `die_sizes` here is in descending order.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from math import gcd

from flint import fmpz, fmpz_poly

from ..core.budget import get_current_budget
from .formula import Term

type Terms = tuple[Term, ...]


def list_single_term_sums(span: int) -> list[Terms]:
    """Return every XdY with this `span`, fewest dice first."""
    if not span:
        return [()]
    divisors = [1]
    for prime, exponent in fmpz(span).factor():
        powers = [int(prime) ** power for power in range(exponent + 1)]
        divisors = [divisor * power for power in powers for divisor in divisors]
    return [(Term(die_count, span // die_count + 1),) for die_count in sorted(divisors)]


def count_mixed_sums(span: int, die_sizes: Sequence[int]) -> int:
    """Return the number of sums with this `span`: the coefficient of x^span in 1 / prod(1 - x^(sides - 1)).

    Multiplying the numerator and the denominator by 1 + x^e, for each odd exponent e, leaves only even powers
    in the denominator. So each iteration halves the span (Bostan and Mori's method).
    """
    if span < 0:
        return 0
    numerator, exponents = fmpz_poly([1]), [sides - 1 for sides in die_sizes]
    while span:
        for exponent in exponents:
            if exponent % 2:
                numerator += numerator.left_shift(exponent)
        numerator = fmpz_poly(numerator.coeffs()[span % 2 :: 2])
        span, exponents = span // 2, [exponent if exponent % 2 else exponent // 2 for exponent in exponents]
    return int(numerator[0])


def generate_mixed_sums(span: int, die_sizes: Sequence[int]) -> Iterator[Terms]:
    """Yield every sum of `die_sizes` with this `span`: fewest dice first, then fewest of the largest."""
    die_spans = [sides - 1 for sides in die_sizes]
    min_die_span = die_spans[-1]
    # Exchanging dice among die_sizes[index:] changes the span by a multiple of moduli[index].
    moduli = [
        gcd(*(die_span - min_die_span for die_span in die_spans[index:])) for index in range(len(die_spans))
    ]
    infeasible_states: set[tuple[int, int, int]] = set()
    check_budget = get_current_budget().check

    def generate_suffixes(index: int, die_count: int, remaining_span: int) -> Iterator[Terms]:
        """Yield the sums of exactly `die_count` dice from `die_sizes[index:]` that have `remaining_span`."""
        if index == len(die_spans) - 1 or not die_count:
            yield (Term(die_count, die_sizes[index]),) if die_count else ()
            return
        check_budget()
        die_span, next_die_span = die_spans[index], die_spans[index + 1]
        excess_span, die_excess = remaining_span - die_count * min_die_span, die_span - min_die_span
        min_count = max(0, -((die_count * next_die_span - remaining_span) // (die_span - next_die_span)))
        is_feasible = False
        for term_count in _solve_congruence(
            die_excess, excess_span, moduli[index + 1], min_count, excess_span // die_excess
        ):
            state = index + 1, die_count - term_count, remaining_span - term_count * die_span
            if state not in infeasible_states:
                prefix = (Term(term_count, die_sizes[index]),) if term_count else ()
                for suffix in generate_suffixes(*state):
                    is_feasible = True
                    yield prefix + suffix
        if not is_feasible:
            infeasible_states.add((index, die_count, remaining_span))

    for die_count in _solve_congruence(
        min_die_span, span, moduli[0], -(-span // die_spans[0]), span // min_die_span
    ):
        yield from generate_suffixes(0, die_count, span)


def _solve_congruence(factor: int, residue: int, modulus: int, minimum: int, maximum: int) -> range:
    """Return each n from `minimum` to `maximum` with n * `factor` = `residue` mod `modulus`; mod 0 is equality."""
    divisor = gcd(factor, modulus)
    if residue % divisor:
        return range(0)
    if not modulus:
        return range(max(minimum, residue // factor), min(maximum, residue // factor) + 1)
    period = modulus // divisor
    solution = residue // divisor * pow(factor // divisor, -1, period)
    return range(minimum + (solution - minimum) % period, maximum + 1, period)


def find_nearest_spans(span: int, die_sizes: Sequence[int]) -> list[int]:
    """Return the nearest positive span below `span` that `die_sizes` can sum to, if any, and the nearest above."""
    searches = range(span - 1, 0, -1), count(span + 1)
    feasible_spans = (
        (other for other in search if any(generate_mixed_sums(other, die_sizes))) for search in searches
    )
    return [nearest for candidates in feasible_spans for nearest in islice(candidates, 1)]
