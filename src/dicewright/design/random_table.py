"""The entry point that builds a one-roll random table."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ..api.dice import Die
from ..api.output import Output
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, truncate_text
from ..inputs.dice_sets import STANDARD_DIE_SIZES
from ..inputs.table_columns import ColumnSelection
from ..inputs.table_parser import ColumnReading
from .assignment import apportion_outcomes, find_free_partition
from .partition import PartitionProblem
from .table_arguments import DIGIT_DICE, EntriesArgument, ParsedEntries, parse_entries, parse_roll

# The number of dice in each of the usual rolls.
USUAL_ROLLS = {f"d{sides}": 1 for sides in STANDARD_DIE_SIZES} | {"2d6": 2, "d66": 2, "d100": 2, "3d6": 3}
RECOMMENDATION_MARGIN = 0.02  # the distance that a roll of fewer dice may lose to the closest
_PLAIN_ROLL = re.compile(r"[0-9]*d[0-9]+")  # needs no note on how it was read


class TableEntry(NamedTuple):
    """An entry, the consecutive `outcomes` that select it, their `probability`, and the `target` probability."""

    name: Outcome
    outcomes: tuple[Outcome, ...]
    probability: Fraction
    target: Fraction


@dataclass(frozen=True, repr=False)
class RandomTable:
    """The `entries` of a table for `roll`, by ascending outcomes.

    `distance` is the total variation distance from the target weights, and no table for this roll is closer
    than `lower_bound`. If the roll was recommended, `comparison` has the table for each of the usual rolls.
    `reading` states how the arguments were read, and `columns` names the columns if the entries were a table.
    """

    roll: str
    entries: tuple[TableEntry, ...]
    distance: float
    lower_bound: float
    optimal: bool
    keep_order: bool
    reading: tuple[str, ...]
    columns: ColumnReading | None
    notes: tuple[str, ...]
    comparison: tuple[RandomTable, ...] = ()

    def __repr__(self) -> str:
        return f"<RandomTable of {len(self.entries)} entries on {self.roll}, distance {self.distance:.4f}>"


@explain_wrong_calls
def build_random_table(
    entries: EntriesArgument,
    roll: str | Die | None = "2d6",
    keep_order: bool = False,
    *,
    columns: ColumnSelection | None = None,
    dialect: str | None = None,
) -> RandomTable:
    """Return the table that gives each entry one range of the outcomes of `roll`, as close as possible to its weight.

    `entries` is a mapping of names to weights, a list of names or of pairs, a Die, or text: a list such as
    "goblin:30, wolf:25" or a table (whose `columns` may be given as name and weight). `roll` is a Die or finite
    table notation in a `dialect`, where d66 means tens and units. If it is None, the usual rolls are compared,
    and the one of fewest dice that is nearly the closest is used. `keep_order` keeps the entries in the order given.

    The result is optimal for up to 15 entries, on a uniform die, and with `keep_order`.
    """

    def build_table() -> RandomTable:
        parsed_entries = parse_entries(entries, columns)
        entry_count = len(parsed_entries.weights)
        if roll is not None:
            return _solve_table(parsed_entries, parse_roll(roll, dialect), bool(keep_order))
        outputs = [
            output
            for output in map(parse_roll, USUAL_ROLLS)
            if len(output.die.distribution.weights) >= entry_count
        ]
        if not outputs:
            raise DiceError(
                f"The table has {entry_count:,} entries, and none of the usual rolls has more than 100 outcomes.",
                "Name a larger roll, as in --on d1000.",
            )
        tables = tuple(_solve_table(parsed_entries, output, bool(keep_order)) for output in outputs)
        max_distance = min(table.distance for table in tables) + RECOMMENDATION_MARGIN
        close_tables = (table for table in tables if table.distance <= max_distance + 1e-12)
        return replace(
            min(close_tables, key=lambda table: (USUAL_ROLLS[table.roll], table.distance)), comparison=tables
        )

    return run_request(build_table)


def _simplify_probability(probability: Fraction, error: float) -> Fraction:
    """Return a short fraction that is within the `error` of a rounded roll, or else `probability` itself."""
    short_fraction = probability.limit_denominator(10**9)
    return (
        short_fraction if short_fraction and abs(short_fraction - probability) <= 2 * error else probability
    )


def _solve_table(entries: ParsedEntries, roll: Output, keep_order: bool) -> RandomTable:
    roll_weights = roll.die.distribution.get_complete_weights()
    names, outcomes = list(entries.weights), tuple(roll_weights)
    outcome_weights = [
        max(weight, 1) for weight in roll_weights.values()
    ]  # a rare outcome may be rounded to 0
    roll_name = truncate_text(roll.name)
    if len(names) > len(outcomes):
        raise DiceError(
            f"The table has {len(names):,} entries, but {roll_name} has only "
            f"{len(outcomes):,} outcome{'s' * (len(outcomes) > 1)}.",
            "Each entry needs an outcome of its own. Use a larger roll, or fewer entries.",
        )
    get_current_budget().activity = f"Building a table on {roll_name}"
    problem = PartitionProblem.from_weights(outcome_weights, list(entries.weights.values()))
    is_uniform, lower_bound = len(set(outcome_weights)) == 1, None
    if is_uniform:
        partition = apportion_outcomes(problem)
    elif keep_order:
        partition = problem.balance_boundaries(problem.solve_in_order(list(range(len(names)))))
    else:
        partition, lower_bound = find_free_partition(problem)
        partition = problem.balance_boundaries(partition)
    deficit, total = problem.compute_deficit(partition), problem.cumulative[-1]
    lower_bound = deficit if lower_bound is None else lower_bound
    range_weights = problem.get_range_weights(partition.boundaries)
    probabilities = [
        _simplify_probability(Fraction(weight, total), roll.die.error) for weight in range_weights
    ]
    table_entries = tuple(
        TableEntry(names[entry], outcomes[start:stop], probability, Fraction(problem.targets[entry], total))
        for entry, (start, stop), probability in zip(
            partition.order, pairwise(partition.boundaries), probabilities
        )
    )
    distance = float(sum((abs(entry.target - entry.probability) for entry in table_entries), Fraction()) / 2)
    roll_description = f"Roll: {roll_name}{' (d6s read as digits)' * bool(DIGIT_DICE.search(roll.name))}"
    roll_description += f", with {len(outcomes):,} {'equally likely ' * is_uniform}outcomes"
    return RandomTable(
        roll=roll.name,
        entries=table_entries,
        distance=distance,
        lower_bound=distance if deficit == lower_bound else lower_bound / total,
        optimal=deficit == lower_bound,
        keep_order=keep_order,
        reading=(entries.description, f"{roll_description} from {outcomes[0]} to {outcomes[-1]}."),
        columns=entries.columns,
        notes=(*entries.notes, *(() if _PLAIN_ROLL.fullmatch(roll.name) else roll.notes)),
    )
