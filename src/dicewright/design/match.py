"""The entry point that finds the dice formulas closest to a target distribution."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from .. import limits
from ..api.dice import Die
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import format_count, run_request
from ..core.distribution.distance import compute_total_variation
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError, LimitError
from ..inputs.dice_sets import DiceSet, describe_dice_set, parse_dice_set
from ..inputs.numbers import Number, parse_integer, parse_number
from ..inputs.table_columns import ColumnSelection
from ..inputs.text import coerce_text
from .formula import DiceFormula
from .search import SearchConstraints, compute_sort_key, search_formulas
from .target_parser import CurveArgument, MatchTarget, parse_match_target

DEFAULT_MAX_DICE = 10
RECOMMENDATION_MARGIN = 0.03  # the distance that a simpler formula may lose to the closest
_INVERSE_SEARCH_TAIL = 10**11  # the search omits tails of the target with less than 1 / this probability
_INVERSE_SPAN_TAIL = 1000  # likewise for the span of an unbounded target
_UNLIMITED_OVERHANG = 10**8  # more than the span of any formula


class Match(NamedTuple):
    """A formula, and its total variation distance from the target."""

    formula: DiceFormula
    distance: float

    @property
    def text(self) -> str:
        return self.formula.text

    @property
    def effort(self) -> int:
        return self.formula.effort

    @property
    def die(self) -> Die:
        return self.formula.die

    def __repr__(self) -> str:
        return f"<Match {self.text}, distance {self.distance:.4f}>"


class MatchList(list[Match]):
    """Matches by ascending distance from `target`.

    `tradeoff` holds each formula that is closer than any of less effort, by ascending effort. `recommended`
    is the first of them that is within 0.03 of the closest; None if no formula fits. `reading` states how
    the arguments were read, and `columns` names the columns if the target is a table.
    """

    def __init__(
        self, matches: Iterable[Match], tradeoff: list[Match], target: MatchTarget, die_sizes: Iterable[int]
    ) -> None:
        super().__init__(sorted(matches, key=compute_sort_key))
        self.tradeoff = tradeoff
        self.recommended = next(
            (match for match in tradeoff if match.distance <= tradeoff[-1].distance + RECOMMENDATION_MARGIN),
            None,
        )
        self.target = target.output
        self.columns = target.columns
        self.reading = f"Target: {target.description}.", describe_dice_set(die_sizes)


@explain_wrong_calls
def match(
    target: CurveArgument | None = None,
    dice: DiceSet = "standard",
    *,
    mean: Number | None = None,
    sd: Number | None = None,
    terms: Number = 2,
    max_dice: Number = DEFAULT_MAX_DICE,
    per_term: Number | None = None,
    same_range: bool = False,
    tails: Number | None = None,
    top: Number | None = None,
    output: str | int | None = None,
    dialect: str | None = None,
    columns: ColumnSelection | None = None,
) -> MatchList:
    """Return the closest formula for each number of dice, or the `top` closest of all, the closest first.

    `target` is a Die, a mapping of outcomes to weights, or text: table notation (in a `dialect`), an AnyDice
    program (of which `output` names or numbers one) or a table (whose `columns`, such as "Roll,Chance", may be
    given as outcome and weight). In its place, `mean` and `sd` give a bell curve.

    A formula has up to `terms` terms of these kinds of `dice`, and a constant. It rolls at most `max_dice`
    dice, and `per_term` in one term. Its range passes the target's by at most `tails` at each end: by default
    a fifth of the target's span, or without bound if it is "any". With `same_range` the two ranges are equal.

    The list's `recommended` is the formula of least effort that is nearly as close as the best, and its
    `tradeoff` has the closest formula at each effort.
    """
    die_sizes = parse_dice_set(dice)[::-1]
    terms = parse_integer(terms, "The number of terms", 1, 2)
    max_dice = parse_integer(max_dice, "The number of dice", 1, limits.MAX_MATCH_DICE)
    per_term = max_dice if per_term is None else parse_integer(per_term, "The number of dice in a term", 1)
    top_count = (
        None if top is None else parse_integer(top, "The number of matches", 1, limits.MAX_MATCH_COUNT)
    )
    if same_range and tails is not None:
        raise DiceError(
            "A formula with the same range has no tails.", "Give --same-range or --tails, not both."
        )
    if same_range and target is None and mean is not None:
        raise DiceError("A mean and an sd have no range to keep.", "`dicewright range` takes all three.")
    # A bell curve's own tails are long enough already.
    overhang = 0 if same_range or (target is None and tails is None) else _parse_overhang(tails)

    def find_matches() -> MatchList:
        parsed_target = parse_match_target(target, mean, sd, output, dialect, columns)
        distribution = parsed_target.output.die.distribution
        if same_range and distribution.is_unbounded:
            raise DiceError("The target's range is unbounded, so no formula has the same range.")
        origin, probabilities = _compute_dense_probabilities(distribution)
        allowed_range = _compute_allowed_range(distribution, origin, overhang)
        constraints = SearchConstraints(
            origin, die_sizes, terms, max_dice, per_term, *allowed_range, same_range
        )
        closest, tradeoff = search_formulas(probabilities, constraints, top_count)
        matches = {
            formula: Match(
                formula, float(compute_total_variation(formula.compute_distribution(), distribution))
            )
            for formula in {*closest, *tradeoff}
        }
        return MatchList(
            map(matches.__getitem__, closest),
            list(map(matches.__getitem__, tradeoff)),
            parsed_target,
            die_sizes,
        )

    return run_request(find_matches)


def _parse_overhang(tails: Number | None) -> int | None:
    """Return how far a formula's range may pass the target's at each end; None for the default."""
    if tails is None:
        return None
    if tails == inf or coerce_text(tails).strip().lower() == "any":
        return _UNLIMITED_OVERHANG
    return parse_integer(tails, 'The length of the tails, unless it is "any",', 0)


def _trim_tails(distribution: Distribution, inverse_tail: int) -> tuple[int, int]:
    """Return the lowest and the highest outcome, without tails of probability below 1 / `inverse_tail`."""
    outcomes, cumulative = distribution.get_cumulative_weights()
    tail_weight = distribution.total // inverse_tail
    return outcomes[bisect_right(cumulative, tail_weight) - 1], outcomes[
        bisect_left(cumulative, cumulative[-1] - tail_weight) - 1
    ]


def _compute_dense_probabilities(distribution: Distribution) -> tuple[int, list[float]]:
    """Return the first outcome outside the negligible tails, and the probability of each integer from there."""
    low, high = _trim_tails(distribution, _INVERSE_SEARCH_TAIL)
    if high - low > limits.MAX_CURVE_SPAN:
        raise LimitError(
            f"The target spans {format_count(high - low)}; the limit is {limits.MAX_CURVE_SPAN:,}.",
            "Match a smaller curve, and multiply the result.",
        )
    parse_number(max(-low, high), "An outcome of the target")  # for its limit on magnitude
    return low, [
        distribution.weights.get(outcome, 0) / distribution.total for outcome in range(low, high + 1)
    ]


def _compute_allowed_range(distribution: Distribution, origin: int, overhang: int | None) -> tuple[int, int]:
    """Return the lowest and the highest outcome that a formula may have, relative to `origin`."""
    if overhang is None:
        low, high = (
            _trim_tails(distribution, _INVERSE_SPAN_TAIL)
            if distribution.is_unbounded
            else (distribution.min, distribution.max)
        )
        overhang = max(2, (high - low) // 5)
    min_outcome = max(distribution.min, origin - _UNLIMITED_OVERHANG) - origin - overhang
    max_outcome = min(distribution.max, origin + _UNLIMITED_OVERHANG) - origin + overhang
    return max(min_outcome, -_UNLIMITED_OVERHANG), min(max_outcome, _UNLIMITED_OVERHANG)
