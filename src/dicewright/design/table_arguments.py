"""The parsers of a random table's entries and of its roll."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..api.dice import Die
from ..api.output import Output
from ..core.distribution.statistics import convert_to_float
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, LimitError, truncate_text
from ..core.ops.validation import require_hashable
from ..inputs.table_cells import detect_delimiter
from ..inputs.table_columns import ColumnSelection
from ..inputs.table_parser import ColumnReading, parse_weight_tables
from ..inputs.text import coerce_text
from ..inputs.weighted_list import (
    convert_weight,
    convert_weight_mapping,
    find_item_spans,
    parse_weighted_list,
)
from ..notation.odds import evaluate_to_output

type EntriesArgument = str | Mapping[Outcome, int | float | Fraction] | Iterable[Outcome] | Die

DIGIT_DICE = re.compile(r"(?<![^\s(+*/,{-])1?d(666?)(?![^\s)+*/,}-])", re.IGNORECASE)
_SIXES = re.compile(r"d666?(?![0-9])", re.IGNORECASE)
_MARKED_WEIGHT = re.compile(r".*[:=]\s*[0-9.][0-9./%\s]*(in [0-9]+)?")
_FACE_RANGE_ROW = re.compile(r"[\s|]*+[0-9]++([-–][0-9]++)?[\s,;|]++[^\W\d][^:=%0-9]*$")
_ENTRIES_HINT = 'Give names and weights, as in "goblin:30, wolf:25, dragon:5".'


class ParsedEntries(NamedTuple):
    """Positive `weights` by name, and the `columns` that they came from if the input was a table."""

    weights: dict[Outcome, Fraction]
    description: str
    columns: ColumnReading | None
    notes: list[str]


def parse_entries(entries: EntriesArgument, selection: ColumnSelection | None) -> ParsedEntries:
    """Return the entries in a list, a table (from the columns in `selection`, if given) or a Python value."""
    columns, notes = None, list[str]()
    if isinstance(entries, str) and (selection is not None or _is_table(entries)):
        table, *other_tables = parse_weight_tables(entries, selection, has_names=True)
        if other_tables:
            raise DiceError(f"The table has {len(other_tables) + 1} outputs.", "Give the rows of only one.")
        weights, columns, notes = table.weights, table.columns, list(table.notes)
    elif selection is not None:
        raise DiceError("--columns applies only to the text of a table.")
    else:
        if (
            isinstance(entries, str)
            and not re.search("[:=%]", entries)
            and len(find_item_spans(coerce_text(entries))) < 2
        ):
            raise DiceError(f'"{truncate_text(entries.strip())}" is not a list of entries.', _ENTRIES_HINT)
        weighted_list = (
            parse_weighted_list(coerce_text(entries))
            if isinstance(entries, str)
            else convert_weight_mapping(_collect_weights(entries))
        )
        weighted_list.scale_to_integers()  # for its limit on the denominator
        weights = weighted_list.weights
        if weighted_list.are_probabilities and (total := sum(weights.values(), Fraction())) != 1:
            notes.append(
                f"The chances add up to {convert_to_float(100 * total):.4g}%, so they were scaled to 100%."
            )
    if zero_names := [truncate_text(coerce_text(name)) for name, weight in weights.items() if not weight]:
        others = f" and {len(zero_names) - 1:,} more" * (len(zero_names) > 1)
        notes.append(f'Entries of weight 0 are omitted: "{zero_names[0]}"{others}.')
    weights = {name: weight for name, weight in weights.items() if weight}
    if len(weights) > limits.MAX_TABLE_ENTRIES:
        raise LimitError(
            f"The table has {len(weights):,} entries; the limit is {limits.MAX_TABLE_ENTRIES:,}."
        )
    source = columns or f"a list with {'equal' if len(set(weights.values())) == 1 else 'the given'} weights"
    return ParsedEntries(weights, f"Entries: {len(weights):,}, from {source}.", columns, notes)


def _is_table(text: str) -> bool:
    """Return whether `text` has lines of cells, as opposed to items such as "orc:2" or "rain 30%"."""
    lines = [line for line in text.strip().splitlines() if line.strip()]
    if "\0" in text:
        return True
    if len(lines) < 2 or all(
        _MARKED_WEIGHT.fullmatch(line.strip(" \t,;")) for line in lines[:5] if len(line) < 1000
    ):
        return False
    if all(_FACE_RANGE_ROW.match(line) for line in lines[1:]) and re.search("[0-9][-–][0-9]", text):
        raise DiceError(
            "The table gives each entry a range of rolls, not a weight.",
            'Replace each range with its weight: on one die, "1-4" has the weight 4.',
        )
    delimiter = detect_delimiter(text, has_names=True)
    if not delimiter or delimiter == " ":
        # Rows with equally many cells are a table even without numbers, so that no cell becomes an entry.
        for mark in ",;\t":
            cell_counts = {len(line.strip(f" {mark}").split(mark)) for line in lines}
            if (
                len(cell_counts) == 1
                and cell_counts != {1}
                and not re.search(f"[:=%]|{mark}\\s*$", text, re.M)
            ):
                return True
    # With single spaces, a name of two words cannot be told from two cells.
    return (
        all(len(line.split()) == 2 for line in lines) and not re.search("[,;]", text)
        if delimiter == " "
        else bool(delimiter)
    )


def _collect_weights(entries: object) -> Mapping[Outcome, object]:
    """Return the weights of a Die, a mapping, or an iterable of names or of (name, weight) pairs."""
    if isinstance(entries, Die):
        if entries.distribution.is_unbounded or entries.error:
            raise DiceError("A die of entries must have finitely many outcomes and exact odds.")
        return entries.distribution.weights
    if isinstance(entries, Mapping):
        return entries
    if not isinstance(entries, Iterable):
        raise DiceError(
            f"`entries` must be text, a mapping, a list or a Die, not a {type(entries).__name__}.",
            _ENTRIES_HINT,
        )
    weights: dict[Outcome, Fraction] = defaultdict(Fraction)
    for entry in islice(entries, limits.MAX_ARGUMENT_LENGTH):
        name, weight = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (entry, 1)
        weights[require_hashable(name)] += convert_weight(weight)
    return weights


def parse_roll(roll: str | Die, dialect: str | None = None) -> Output:
    """Return the distribution of `roll`, in which d66 and d666 are d6s read as digits."""
    if isinstance(roll, Die):
        output = Output("the die", roll)
    elif not isinstance(roll, str):
        raise DiceError(
            f"`roll` must be table notation or a Die, not a {type(roll).__name__}.", 'For example: "2d6".'
        )
    else:
        text = DIGIT_DICE.sub(lambda match: f"digits({','.join(['d6'] * len(match[1]))})", roll)
        if match := _SIXES.search(roll) if _SIXES.search(text) else None:
            raise DiceError(
                f"{match[0]} with a count or a modifier could mean digits or a die of {match[0][1:]} sides.",
                f"For digits, write digits(d6,d6). For the die, write d({match[0][1:]}).",
            ).set_location(roll, *match.span())
        output = evaluate_to_output(text, dialect, exact=True)._replace(name=" ".join(roll.split()))
    distribution = output.die.distribution
    if distribution.is_unbounded:
        raise DiceError(
            "The roll's outcomes are unbounded, so no table can list them.",
            'Limit them, as in "min(d6!, 20)".',
        )
    outcome_count = (
        distribution.get_support().size if output.die.error and distribution.is_integer else distribution.size
    )
    if outcome_count > limits.MAX_TABLE_OUTCOMES:
        raise LimitError(
            f"The roll has {outcome_count:,} outcomes; the limit is {limits.MAX_TABLE_OUTCOMES:,}."
        )
    return output
