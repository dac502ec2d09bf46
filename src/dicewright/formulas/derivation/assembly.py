"""The formula for every N: the two tails, and pieces through the exact means between them."""

from typing import NamedTuple

from sympy import Ne

from ... import limits
from ...core.errors import DiceError, LimitError
from ..symbols import Expr, N
from .degree_bounds import DegreeBound
from .means import MeanTable
from .pieces import Piece, convert_for_spreadsheet, convert_to_piecewise, divide_into_pieces, matches_branches
from .plain_sum import derive_plain_sum
from .tails import Tail, count_n_sided_dice, estimate_start, fit_tail

_MAX_EXCLUDED_VALUES = 8


class Derivation(NamedTuple):
    """A formula in N. `checked` is None if it is proved, and otherwise the N where it matches the exact means."""

    expression: Expr
    domain: tuple[Expr, ...]
    explanation: str
    checked: range | None = None
    spreadsheet_form: Expr = None
    notes: tuple[str, ...] = ()


def derive_formula(means: MeanTable, quantity_name: str) -> Derivation:
    """Return the formula for the expression of `means`, whose value is called `quantity_name`."""
    if plain_sum := derive_plain_sum(means.expression):
        explanation = (
            "Proved for every N, by inclusion-exclusion over the dice that would exceed their top face. "
            "`dicewright formula sum-equals` explains the sum."
        )
        return Derivation(*plain_sum, explanation)
    notes = []
    upper_tail, lower_tail = fit_tail(means, 1), None
    if (first := get_lowest_n(means)) is None:
        try:
            lower_tail = fit_tail(means, -1)
        except DiceError as error:
            first = 0
            notes.append(f"Negative N are left out. {error.message}")
    if first is None:
        first = lower_tail.window[0] if lower_tail else -_get_scan_bound(means)
    last = upper_tail.window[0] if upper_tail else _get_scan_bound(means)
    try:
        pieces = _cover_range(means, range(first, last + 1), lower_tail, upper_tail)
    except LimitError as error:
        if not upper_tail:
            raise
        while (
            last > first
            and means[last - 1] is not None
            and matches_branches(upper_tail.branches, last - 1, means[last - 1])
        ):
            last -= 1
        pieces, lower_tail, first = [Piece(last, None, upper_tail.branches)], None, last
        notes.append(
            f"The formula covers only N >= {last}; a smaller N is answered from its odds. {error.message}"
        )
    domain = _create_domain(means, pieces, range(first, upper_tail.window[0] if upper_tail else last))
    checked = range(
        lower_tail.window[-1] if lower_tail else pieces[0].first or 0,
        (upper_tail.window[-1] if upper_tail else pieces[-1].last or 0) + 1,
    )
    tails = [tail for tail in (lower_tail, upper_tail) if tail]
    is_proved = all(tail.proof for tail in tails) and not means.has_reconstructed_values
    return Derivation(
        convert_to_piecewise(pieces),
        domain,
        _explain_proof(pieces, tails, quantity_name) if is_proved else _explain_check(checked, tails),
        None if is_proved else checked,
        convert_for_spreadsheet(pieces, means),
        tuple(notes),
    )


def get_lowest_n(means: MeanTable) -> int | None:
    """Return the lower bound on N that the syntax implies: 1 for sides and 0 for dice."""
    return 1 if means.expression.pools_with_n_sides else 0 if means.expression.pools_with_n_dice else None


def _get_scan_bound(means: MeanTable) -> int:
    """Return how far from 0 to look for valid N in a direction that has no tail."""
    return min(estimate_start(means.expression), limits.MAX_DERIVE_START)


def _cover_range(
    means: MeanTable, middle: range, lower_tail: Tail | None, upper_tail: Tail | None
) -> list[Piece]:
    """Return pieces for every valid N. Each tail extends into `middle` as far as it matches."""
    means.compute_range(middle)
    if not (valid_values := [n for n in middle if means[n] is not None]):
        means.require_mean(max(middle[0], min(1, middle[-1])))
    first, last = valid_values[0], valid_values[-1]
    lowest, upper_pieces, lower_pieces = first, [], []
    if upper_tail:
        while last >= first and matches_branches(upper_tail.branches, last, means[last]):
            last -= 1
        upper_pieces = [Piece(last + 1, None, upper_tail.branches)]
    if lower_tail:
        if upper_tail and last < first and lower_tail.branches == upper_tail.branches:
            return [Piece(None, None, upper_tail.branches)]
        while first <= last and matches_branches(lower_tail.branches, first, means[first]):
            first += 1
        lower_pieces = [Piece(None, first - 1, lower_tail.branches)]
    # A piece may be determined by values that a tail also covers, at most one for each die.
    power = count_n_sided_dice(means.expression)
    margin = range(middle[0] - 8 if lower_tail else lowest, middle[-1] + (8 if upper_tail else 1))
    inner_pieces = (
        divide_into_pieces({n: means[n] for n in margin}, range(first, last + 1), power)
        if first <= last
        else []
    )
    pieces = [*lower_pieces, *inner_pieces, *upper_pieces]
    if (case_count := sum(len(piece.branches) for piece in pieces)) > limits.MAX_DERIVE_CASES:
        raise LimitError(
            f"Every N would take {case_count:,} cases, and the limit is {limits.MAX_DERIVE_CASES}."
        )
    return pieces


def _create_domain(means: MeanTable, pieces: list[Piece], scanned: range) -> tuple[Expr, ...]:
    first, last = pieces[0].first, pieces[-1].last
    excluded = [
        n for n in scanned if means[n] is None and (first is None or n > first) and (last is None or n < last)
    ]
    if len(excluded) > _MAX_EXCLUDED_VALUES:
        means.require_mean(excluded[0])
    bounds = [*([] if first is None else [first <= N]), *([] if last is None else [last >= N])]
    return *bounds, *(Ne(N, n) for n in excluded)


def _explain_check(checked: range, tails: list[Tail]) -> str:
    values = sorted(probe for tail in tails for probe in tail.probes)
    probes = f", and for {', '.join(map(str, values[:-1]))} and {values[-1]}" if values else ""
    return (
        f"Checked for every N from {checked[0]} to {checked[-1]}{probes}. "
        "There is no proof that it holds for other N."
    )


def _explain_proof(pieces: list[Piece], tails: list[Tail], quantity_name: str) -> str:
    first, last = pieces[0].first, pieces[-1].last
    if first is None:
        scope = "integer N" if last is None else f"N up to {last}"
    else:
        scope = f"N from {first} on" if last is None else f"N from {first} to {last}"
    sentences = [f"Proved for every {scope}.", *(_explain_tail(tail, quantity_name) for tail in tails)]
    if len(tails) != 1 or tails[0].window[0] not in (first, last):
        sentences.append(f"Each {'other ' * bool(tails)}N was compared with its exact odds.")
    return " ".join(sentences)


def _explain_tail(tail: Tail, quantity_name: str) -> str:
    window, proof = tail.window, tail.proof
    assert proof
    prefix = f"For N {'>=' if window.step > 0 else '<='} {window[0]}, the {quantity_name}"
    if isinstance(proof, DegreeBound):
        form = f"times N^{proof.dice_count} is a polynomial in N of degree at most {proof.degree}"
    elif len(window) == 1 and set(proof.roots) <= {1}:
        return f"{prefix} is constant."
    elif set(proof.roots) == {1}:
        form = f"is a polynomial in N of degree at most {len(window) - 1}"
    else:
        form = f"is a sum of polynomials times known exponentials, with {len(window)} coefficients in all"
    return f"{prefix} {form}, so the exact odds from there to N = {window[-1]} determine it."
