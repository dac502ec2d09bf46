"""The entry point that lists the dice formulas with a given lowest and highest outcome."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from math import hypot, sqrt

from .. import limits
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.errors import DiceError, LimitError
from ..inputs.dice_sets import DiceSet, parse_dice_set
from ..inputs.numbers import Number, parse_integer, parse_number
from .formula import DiceFormula, Term, compute_term_moments
from .spans import Terms, count_mixed_sums, find_nearest_spans, generate_mixed_sums, list_single_term_sums

DEFAULT_MAX_DROPPED = 5


class FormulaList(list[DiceFormula]):
    """Formulas with the range `low` to `high`.

    `total` is the number of such formulas, listed or not. If it is 0, `nearest` holds a formula for each of
    the nearest ranges that have one.
    """

    def __init__(self, formulas: Iterable[DiceFormula], low: int, high: int, total: int) -> None:
        super().__init__(formulas)
        self.low = low
        self.high = high
        self.total = total
        self.nearest: list[DiceFormula] = []
        self.notes: list[str] = []


@explain_wrong_calls
def dice_for_range(
    low: Number,
    high: Number,
    dice: DiceSet | None = None,
    *,
    keep: bool = False,
    drop: Number | None = None,
    mean: Number | None = None,
    sd: Number | None = None,
    limit: Number | None = None,
) -> FormulaList:
    """Return the formulas whose lowest outcome is `low` and whose highest is `high`, fewest dice first.

    They are every XdY+Z or, given `dice` such as "d4,d6" or "standard", every sum of dice of those kinds.
    `keep` adds those in which one term rolls up to `drop` more dice and keeps the highest or the lowest.
    With `mean` or `sd`, the closest come first. `limit` is the maximum number to list.
    """
    low, high = parse_integer(low, "The lowest outcome"), parse_integer(high, "The highest outcome")
    if low > high:
        raise DiceError(f"The range {low} to {high} is descending.", f"Give the lowest first: {high} {low}.")
    die_sizes = None if dice is None else parse_dice_set(dice)[::-1]
    max_dropped = DEFAULT_MAX_DROPPED if keep else 0
    if drop is not None:
        max_dropped = parse_integer(drop, "The number of dice to drop", 1, limits.MAX_DROPPED_DICE)
    if max_dropped and high - low > limits.MAX_KEEP_SPAN:
        raise LimitError(
            f"With keep forms, the ends of the range may be at most {limits.MAX_KEEP_SPAN:,} apart.",
            "Omit --keep.",
        )
    target_mean = None if mean is None else parse_number(mean, "The mean")
    target_sd = None if sd is None else parse_number(sd, "The sd")
    if target_sd is not None and target_sd < 0:
        raise DiceError(f"The sd cannot be negative, but it is {float(target_sd):g}.")
    max_count = parse_integer(
        limits.MAX_LISTED_FORMULAS if limit is None else limit,
        "The number to list",
        0,
        limits.MAX_LISTED_FORMULAS,
    )
    return run_request(
        lambda: _find_formulas(low, high, die_sizes, max_dropped, target_mean, target_sd, max_count)
    )


def _find_formulas(
    low: int,
    high: int,
    die_sizes: Sequence[int] | None,
    max_dropped: int,
    mean: Fraction | None,
    sd: Fraction | None,
    max_count: int,
) -> FormulaList:
    get_current_budget().activity = "Listing formulas"
    sums, total = _enumerate_sums(high - low, die_sizes, max_dropped)
    if die_sizes and not total:
        formulas = FormulaList((), low, high, 0)
        formulas.nearest = _find_nearest_formulas(low, high, die_sizes)
        return formulas
    if sd is not None or (max_dropped and mean is not None):
        if total > limits.MAX_RANKED_FORMULAS:
            raise LimitError(
                f"{total:,} formulas fit; the limit for ranking them is {limits.MAX_RANKED_FORMULAS:,}.",
                "Use fewer kinds of dice, or try `dicewright match` with --mean and --sd.",
            )
        sums = heapq.nsmallest(
            max_count, sums, key=_create_distance_key(None if mean is None else mean - low, sd)
        )
    formulas = FormulaList(
        (DiceFormula.from_minimum(terms, low) for terms in islice(sums, min(max_count, total))),
        low,
        high,
        total,
    )
    if mean is not None and low < high and not max_dropped:
        formulas.notes.append("Every plain sum has its mean in the middle of the range. --keep adds others.")
    return formulas


def _enumerate_sums(
    span: int, die_sizes: Sequence[int] | None, max_dropped: int
) -> tuple[Iterable[Terms], int]:
    """Return the terms of each formula with this `span`, fewest dice first, and the number of formulas."""
    generate_plain_sums: Callable[[], Iterable[Terms]]
    if die_sizes is None:
        generate_plain_sums = list_single_term_sums(span).copy
        plain_count = len(generate_plain_sums())
        term_count = plain_count if span else 0
    else:
        generate_plain_sums = partial(generate_mixed_sums, span, die_sizes)
        plain_count = count_mixed_sums(span, die_sizes)
        # A sum that has a kind of die is any sum of a shorter span, with one such die added.
        term_count = (
            sum(count_mixed_sums(span - sides + 1, die_sizes) for sides in die_sizes) if max_dropped else 0
        )
    keep_forms = [_generate_keep_forms(generate_plain_sums(), count) for count in range(1, max_dropped + 1)]
    sums = heapq.merge(
        generate_plain_sums(), *keep_forms, key=lambda terms: sum(term.die_count for term in terms)
    )
    return sums, plain_count + 2 * max_dropped * term_count


def _generate_keep_forms(sums: Iterable[Terms], drop_count: int) -> Iterator[Terms]:
    """Yield each of `sums` with one of its terms rolling `drop_count` more dice and dropping as many."""
    for terms in sums:
        for index, (die_count, sides, _, _) in enumerate(terms):
            for drop_counts in (drop_count, 0), (0, drop_count):
                yield (*terms[:index], Term(die_count + drop_count, sides, *drop_counts), *terms[index + 1 :])


def _create_distance_key(relative_mean: Fraction | None, sd: Fraction | None) -> Callable[[Terms], float]:
    """Return the Euclidean distance of terms from `sd` and `relative_mean`, the mean less the lowest outcome."""
    target_mean, target_sd = float(relative_mean or 0), float(sd or 0)

    @cache
    def compute_float_moments(term: Term) -> tuple[float, float]:
        get_current_budget().check()
        mean, variance = compute_term_moments(term)
        # Twelve times a plain sum's variance is an integer, so equal sds stay equal in floats.
        return float(mean - term.kept_count), float(12 * variance)

    def compute_distance(terms: Terms) -> float:
        means, scaled_variances = zip((0, 0), *map(compute_float_moments, terms))
        return hypot(
            0 if relative_mean is None else sum(means) - target_mean,
            0 if sd is None else sqrt(sum(scaled_variances) / 12) - target_sd,
        )

    return compute_distance


def _find_nearest_formulas(low: int, high: int, die_sizes: Sequence[int]) -> list[DiceFormula]:
    """Return the simplest formula for each nearest range that starts at `low` or ends at `high`."""
    spans = sorted(find_nearest_spans(high - low, die_sizes), key=lambda span: abs(high - low - span))
    return [
        DiceFormula.from_minimum(next(generate_mixed_sums(span, die_sizes)), minimum)
        for span in spans
        for minimum in (low, high - span)
    ]
