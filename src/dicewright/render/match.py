"""The formulas closest to a target, as text, CSV and JSON."""

from collections.abc import Iterable
from functools import cache
from textwrap import fill
from typing import cast

from ..api.output import Output
from ..core.errors import truncate_text
from ..design.match import RECOMMENDATION_MARGIN, Match, MatchList
from .distribution.export import serialize_outputs
from .distribution.views import compute_summary
from .escaping import escape_for_terminal, format_csv
from .range import serialize_dice_formula
from .tables import TextTable, format_distance, format_text_table

NO_MATCH_MESSAGE = (
    "No formula of these dice has an allowed range. Try other dice, more of them, or --tails any."
)
_HEADER = "formula", "effort", "distance", "dice", "range", "mean", "sd"


def summarize_matches(matches: MatchList) -> str:
    """Return the sentences that give the recommended formula and the reason for it."""
    if not (recommended := matches.recommended):
        return NO_MATCH_MESSAGE
    closest = matches.tradeoff[-1]
    if not recommended.distance:
        return f"Roll {recommended.text}. It is an exact match, with effort {recommended.effort}."
    subject = f"Roll {recommended.text}: distance {format_distance(recommended.distance)}, effort {recommended.effort}."
    if recommended == closest:
        return f"{subject} No formula is closer."
    alternative = f"the closest, {closest.text}" if closest.distance else f"the exact match, {closest.text}"
    return f"{subject} It is the simplest formula within {RECOMMENDATION_MARGIN} of {alternative}."


def format_match_text(matches: MatchList, width: int = 80) -> str:
    heading = [f"Closest to {truncate_text(matches.target.name, 100)}", *matches.reading]
    paragraphs = [
        "\n".join(fill(escape_for_terminal(line), width) for line in heading),
        fill(summarize_matches(matches), width, break_on_hyphens=False),
    ]
    if matches:
        mean, sd, low, high = compute_summary(matches.target.die.distribution)
        target_range = f"{'-inf' if low is None else low} to {'inf' if high is None else high}"
        target_row = (
            "(target)",
            "",
            "",
            "",
            target_range,
            f"{mean:z.2f}" if isinstance(mean, float) else "",
            f"{sd:.2f}",
        )
        tradeoff_rows = [target_row, *_format_rows(matches.tradeoff)]
        paragraphs += [
            format_text_table(TextTable("The closest for each effort:", _HEADER, tradeoff_rows, 1)),
            format_text_table(TextTable("By distance:", _HEADER, _format_rows(matches), 1)),
        ]
    return "\n\n".join(paragraphs)


def _format_rows(matches: Iterable[Match]) -> list[tuple[str, ...]]:
    return [
        (
            formula.text,
            str(formula.effort),
            format_distance(distance),
            str(formula.dice),
            f"{formula.min} to {formula.max}",
            f"{formula.mean:z.2f}",
            f"{formula.sd:.2f}",
        )
        for formula, distance in matches
    ]


def list_plotted_outputs(matches: MatchList, match_count: int) -> list[Output]:
    """Return the target, the recommended match and the `match_count` closest."""
    target = matches.target._replace(name=f"{matches.target.name} (target)")
    plotted_matches = dict.fromkeys([matches.recommended, *matches[:match_count]])
    return [target, *(Output(match.text, match.die) for match in plotted_matches if match)]


def serialize_matches(matches: MatchList) -> dict[str, object]:
    """Return the JSON of `matches`. The target has the keys of an output of `run`."""

    @cache
    def serialize_match(match: Match) -> dict[str, object]:
        odds = list(match.die.floats().items())
        return serialize_dice_formula(match.formula) | {
            "effort": match.effort,
            "distance": match.distance,
            "odds": odds,
        }

    [target] = cast(list[object], serialize_outputs([matches.target])["outputs"])
    return {
        "target": target,
        "reading": list(matches.reading),
        "columns": matches.columns and matches.columns._asdict(),
        "summary": summarize_matches(matches),
        "recommended": matches.recommended and serialize_match(matches.recommended),
        "tradeoff": list(map(serialize_match, matches.tradeoff)),
        "matches": list(map(serialize_match, matches)),
        "notes": [*matches.target.notes, *([] if matches else [NO_MATCH_MESSAGE])],
    }


def format_match_csv(matches: MatchList) -> str:
    rows = (
        (
            formula.text,
            distance,
            formula.dice,
            formula.min,
            formula.max,
            float(formula.mean),
            formula.sd,
            formula.effort,
        )
        for formula, distance in matches
    )
    return format_csv([("formula", "distance", "dice", "min", "max", "mean", "sd", "effort"), *rows])
