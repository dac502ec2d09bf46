"""The catalogue: every entry, by section and by name."""

import re
from difflib import get_close_matches
from functools import partial

from ..api.usage_errors import explain_wrong_calls
from ..core.budget import run_request
from ..core.errors import DiceError, truncate_text
from ..inputs.text import coerce_text
from .entries import cards, contests, counts, ranks, rerolls, totals
from .entry import Entry
from .result import Formula, build_formula
from .value_parser import VariableInput, parse_variable_values

SECTIONS = {
    "One die": counts.ONE_DIE_ENTRIES,
    "Faces in a pool": counts.FACE_ENTRIES,
    "Counting successes": counts.SUCCESS_ENTRIES,
    "Highest, lowest and middle": ranks.RANK_ENTRIES,
    "Sums and averages": totals.TOTAL_ENTRIES,
    "One picked die against another": contests.RANK_CONTEST_ENTRIES,
    "Highest die wins": contests.HIGHEST_CONTEST_ENTRIES,
    "Exploding dice and rerolls": rerolls.REROLL_ENTRIES,
    "Cards": cards.CARD_ENTRIES,
}
ENTRIES = {entry.name: entry for entries in SECTIONS.values() for entry in entries}


@explain_wrong_calls
def formula(name: str, /, **values: VariableInput) -> Formula:
    """Return the catalogue's formula `name`, as in `formula("at-least-k-successes", n=3, s=6)`.

    Each of `values` is an integer, an iterable of integers (`range(1, 11)`, which gives `rows`), or text as typed on
    the command line ("1..10"). Variables that are left out stay symbolic.
    """
    entry = _find_entry(name)
    return run_request(
        lambda: build_formula(partial(Formula, entry), parse_variable_values(entry.variables, values))
    )


def _find_entry(typed_name: str) -> Entry:
    name = "-".join(re.split(r"[\s_-]+", coerce_text(typed_name).strip().lower()[:80]))
    if name in ENTRIES:
        return ENTRIES[name]
    suggestions = [entry_name for entry_name in ENTRIES if name and name in entry_name][
        :8
    ] or get_close_matches(name, ENTRIES)
    hint = f"Did you mean {' or '.join(suggestions)}?" if suggestions else "`dicewright formula` lists them."
    if re.search(r"(?<![a-z])dn", name):
        hint = "To work one out from table notation, use `dicewright formula derive`."
    raise DiceError(f'There is no formula named "{truncate_text(coerce_text(typed_name), 80)}".', hint)
