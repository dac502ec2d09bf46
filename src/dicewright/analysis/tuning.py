"""Exhaustive search of parameters and band cut points for the closest to a target."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from heapq import nsmallest
from math import inf
from typing import Any, NamedTuple

from .. import limits
from ..api.bands import BandClassifier
from ..api.dice import Die
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import run_request
from ..core.distribution.ordering import is_number
from ..core.distribution.statistics import get_listed_weights
from ..core.errors import DiceError, truncate_repr
from ..design.partition import find_ordered_partition
from ..inputs.bands import Band, BandsArgument, parse_bands
from ..inputs.numbers import parse_integer
from .report import Report, merge_fields
from .sources import ParametricSource, SourceArgument, create_source
from .statistic import Statistic, StatisticArgument, create_band_statistic, mark_if_rounded, parse_statistic
from .sweep import evaluate_grid, is_indicator
from .tuning_target import (
    TargetArgument,
    has_named_chances,
    parse_named_chances,
    parse_target_number,
    parse_target_probability,
)

DEFAULT_CANDIDATE_COUNT = 10
_TIE_DIGITS = 14  # rounded dice whose distances agree to this many decimals are tied

type Probabilities = dict[str, Fraction | float]


class Candidate(NamedTuple):
    """Values of the `parameters`, and the `distance` of one `output` from the target.

    `probabilities` maps each of the `bands` to its chance; for a statistic, it has that statistic's value.
    """

    parameters: dict[str, Any]
    output: str
    bands: str | None
    probabilities: Probabilities
    distance: Fraction | float


class Candidates(Report, list[Candidate]):
    """A list of candidates, the closest first, with the `target` that they were measured against."""

    target: dict[str, Fraction]
    is_probability: bool
    has_fitted_bands: bool
    searched_count: int
    notes: list[str]

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each candidate: its parameters, "output", "bands", each chance and "distance"."""
        return [
            merge_fields(
                parameters, {"output": output, "bands": bands}, probabilities, {"distance": distance}
            )
            for parameters, output, bands, probabilities, distance in self
        ]


class _Objective(NamedTuple):
    """The `target`, and a function that returns a die's bands and its values for the same keys."""

    target: dict[str, Fraction]
    measure: Callable[[Die], tuple[str | None, Probabilities]]
    is_probability: bool = True

    measure_mean: Callable[[Fraction], Probabilities] | None = None  # see `Statistic.convert_mean`
    needs_chance: bool = False

    def create_statistic(self) -> Statistic:
        """Return the Statistic whose value is `score_values` of a die."""
        measure_mean = self.measure_mean
        return Statistic(
            "distance",
            lambda die: self.score_values(*self.measure(die)),
            convert_mean=(lambda mean: self.score_values(None, measure_mean(mean))) if measure_mean else None,
            needs_chance=self.needs_chance,
        )

    def score_values(
        self, bands: str | None, values: Probabilities
    ) -> tuple[str | None, Probabilities, Fraction | float]:
        """Return `bands`, `values` and their distance from the target.

        The distance is total variation, with the bands that have no target counted as one. For one value, that
        is its absolute error.
        """
        differences: list[Any] = [values[name] - target for name, target in self.target.items()]
        return bands, values, sum(map(abs, [*differences, sum(differences)])) / Fraction(2)


@explain_wrong_calls
def tune_parameters(
    source: SourceArgument,
    parameters: Mapping[str, Any],
    target: TargetArgument,
    bands: BandsArgument | None = None,
    *,
    statistic: StatisticArgument | None = None,
    top: int | str = DEFAULT_CANDIDATE_COUNT,
    dialect: str | None = None,
    exact: bool = False,
    time_limit: float | None = None,
) -> Candidates:
    """Return the `top` combinations of `parameters` that come closest to `target`; ties go to fewer dice.

    `source` and `parameters` are as for `sweep_parameters`. `target` is a chance of success, such as "65%", or
    a chance for each band, such as "miss:30%, weak:45%, strong:25%". Without `bands`, the best cut points are
    found too, with the bands in ascending order. The distance is total variation. With a `statistic`, `target`
    is its value, and the distance is the absolute difference.
    """
    return run_request(
        lambda: search_grid(create_source(source, parameters, dialect), target, bands, statistic, top),
        time_limit,
        exact=exact,
    )


def search_grid(
    source: ParametricSource,
    target: TargetArgument,
    bands: BandsArgument | None,
    statistic: StatisticArgument | None,
    top: int | str,
) -> Candidates:
    """Return the `top` candidates among every combination of `source.parameters`. Requires a request."""
    candidate_count = parse_integer(top, "The number of candidates", 1, limits.MAX_SWEEP_CELLS)
    objective = _create_objective(target, bands, statistic)
    sweep = evaluate_grid(source, objective.create_statistic())
    cells = sweep.cells
    all_candidates = [
        Candidate(cell.parameters, cell.output, *cell.value) for cell in cells if not cell.error
    ]
    is_exact = all(isinstance(candidate.distance, Fraction) for candidate in all_candidates)
    ranks = [
        candidate.distance if is_exact else round(float(candidate.distance), _TIE_DIGITS)
        for candidate in all_candidates
    ]
    max_rank = nsmallest(candidate_count, ranks)[-1]
    finalists = [(rank, candidate) for rank, candidate in zip(ranks, all_candidates) if rank <= max_rank]
    finalists.sort(key=lambda pair: (pair[0], source.count_dice(pair[1].parameters)))
    candidates = Candidates(candidate for _, candidate in finalists[:candidate_count])
    candidates.target, candidates.is_probability = objective.target, objective.is_probability
    candidates.searched_count, candidates.notes = len(all_candidates), sweep.notes + sweep.describe_failures()
    candidates.has_fitted_bands = bands is None and any(candidate.bands for candidate in candidates)
    return candidates


def _create_objective(
    target: TargetArgument, bands: BandsArgument | None, statistic: StatisticArgument | None
) -> _Objective:
    if statistic is not None:
        if bands is not None or has_named_chances(target):
            raise DiceError("Give either a statistic and its target value, or the chances of bands.")
        return _create_statistic_objective(target, parse_statistic(statistic))
    if bands is not None:
        parsed_bands = parse_bands(bands)
        band_statistic = create_band_statistic(BandClassifier(parsed_bands))
        if not has_named_chances(target):
            example = f'"{band_statistic.band_names[-1]}:{target}"'
            raise DiceError("With bands, the target must name a band.", f"For example: {example}")
        bands_text = _format_bands(parsed_bands)
        chances = parse_named_chances(target, band_statistic.band_names)
        return _Objective(chances, lambda die: (bands_text, band_statistic.compute(die)))
    if has_named_chances(target):
        chances = parse_named_chances(target, None)
        return _Objective(chances, lambda die: _fit_cut_points(die, chances))
    probability = parse_target_probability(target)
    chances = {"failure": 1 - probability, "success": probability}
    return _Objective(
        {"success": probability},
        lambda die: _measure_success(die, chances),
        measure_mean=lambda chance: {"failure": 1 - chance, "success": chance},
        needs_chance=True,
    )


def _create_statistic_objective(target: TargetArgument, statistic: Statistic) -> _Objective:
    def measure(die: Die) -> tuple[None, Probabilities]:
        if not is_number(value := statistic.compute(die)) or abs(value) == inf:
            raise DiceError(f"The {statistic.name} must be a finite number; got {truncate_repr(value)}.")
        return None, {statistic.name: value}

    measure_mean = (lambda mean: {"mean": mean}) if statistic.name == "mean" else None
    target_value = (parse_target_probability if statistic.is_probability else parse_target_number)(target)
    return _Objective({statistic.name: target_value}, measure, statistic.is_probability, measure_mean)


def _measure_success(die: Die, chances: dict[str, Fraction]) -> tuple[str | None, Probabilities]:
    """Return the chance of a comparison. Any other die succeeds from the best threshold upwards."""
    if not is_indicator(die):
        return _fit_cut_points(die, chances)
    return None, {"failure": mark_if_rounded(die[0], die), "success": mark_if_rounded(die[1], die)}


def _fit_cut_points(die: Die, chances: dict[str, Fraction]) -> tuple[str, Probabilities]:
    """Return the bands, each with a possible outcome, whose probabilities are closest to `chances`."""
    weights = get_listed_weights(die.distribution)
    outcomes = list(weights)
    if not all(map(is_number, outcomes)):
        raise DiceError("Cut points need a die whose outcomes are numbers.")
    if len(outcomes) < len(chances):
        raise DiceError(f"{len(chances)} bands need as many outcomes; the die has {len(outcomes)}.")
    starts = find_ordered_partition(list(weights.values()), list(chances.values()))[1:]
    lows = [-inf, *(outcomes[start] for start in starts)]
    # With integer outcomes the bands leave no gap, so that they can be used again with other parameters.
    highs = [
        *(outcomes[start] - 1 if die.distribution.is_integer else outcomes[start - 1] for start in starts),
        inf,
    ]
    bands = tuple(map(Band, chances, lows, highs))
    return _format_bands(bands), create_band_statistic(BandClassifier(bands)).compute(die)


def _format_bands(bands: tuple[Band, ...]) -> str:
    return ", ".join(map(str, bands))
