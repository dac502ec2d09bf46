"""The content of a plan's description, before it is laid out as text or as a card."""

from fractions import Fraction
from typing import NamedTuple

from ...core.errors import truncate_text
from ...plans.labels import COIN_SIDES, format_die_name
from ...plans.make import VerifiedPlan
from ..distribution.views import format_percentage
from ..escaping import escape_for_terminal
from .grids import Rows
from .instructions import MAX_LOOKUP_ROWS, Procedure, describe_plan
from .phrases import format_result, join_words
from .worked_example import describe_state, explain_execution, sample_example

_MAX_SHOWN_DENOMINATOR = 10**12  # a longer fraction tells a reader nothing
_MODEL_DESCRIPTIONS = {
    "splitting": "It is the best of the plans that split the leftover cases into pools, each with its own next die.",
    "one pool": "It is the best of the plans in which all leftover cases roll the same next die.",
    "search": "It is the best order of dice that a search found.",
}


class PlanDocument(NamedTuple):
    title: str
    procedure: Procedure
    example: str
    fairness: str
    probabilities: Rows  # (outcome, probability); empty for a uniform target
    cost: str
    comparison: Rows
    sum_warning: str


def build_document(verified: VerifiedPlan) -> PlanDocument:
    example_plan = verified.repeated_plan or verified
    example = sample_example(example_plan)
    return PlanDocument(
        format_title(verified),
        describe_plan(verified),
        f"{explain_execution(example_plan, example)} {describe_state(example_plan, example)}",
        *_describe_fairness(verified),
        _describe_cost(verified),
        _build_comparison(verified),
        _describe_unfair_sum(verified.dice[-1]),
    )


def format_title(verified: VerifiedPlan) -> str:
    dice = join_words([f"{format_die_name(sides)}s" for sides in verified.dice])
    name = truncate_text(escape_for_terminal(verified.target.name), 60)
    return f"{name} from {dice}" + (f", {verified.count} results at once" if verified.count > 1 else "")


def _describe_fairness(verified: VerifiedPlan) -> tuple[str, Rows]:
    target, faces = verified.target, verified.target.face_range
    independence = " The results are independent." if verified.count > 1 else ""
    if target.is_uniform:
        subject = f"result from {faces[0]} to {faces[-1]}" if faces and faces.step == 1 else "result"
        return f"Exactly fair: each {subject} has chance 1/{target.outcome_count}.{independence}", []
    if target.outcome_count > MAX_LOOKUP_ROWS:
        return f"Exactly fair: each result has the chance that was asked for.{independence}", []
    rows = [
        [format_result(outcome), _format_probability(probability)]
        for outcome, probability in target.list_probabilities()
    ]
    return f"Exactly fair: each result has the chance below.{independence}", rows


def _format_probability(probability: Fraction) -> str:
    return "100%" if probability == 1 else format_percentage(probability) + _format_exact_value(probability)


def _format_exact_value(number: Fraction) -> str:
    return f" ({number})" if number.denominator < _MAX_SHOWN_DENOMINATOR else ""


def _describe_cost(verified: VerifiedPlan) -> str:
    rolls, min_rolls = verified.expected_rolls, verified.statistics.min_rolls
    amount = (
        f"{rolls} roll{'s' * (rolls > 1)}"
        if rolls.is_integer()
        else f"{float(rolls):.3f} rolls{_format_exact_value(rolls)}"
    )
    per_result = f", or {float(rolls / verified.count):.3f} for each result" if verified.count > 1 else ""
    if verified.repeated_plan:
        shortest_finish = "with no reroll"
    elif verified.method != "fewest" or len(verified.plan[0].dice) == min_rolls:
        shortest_finish = "in one throw"
    else:
        shortest_finish = f"with the first {min_rolls} rolls"
    sentences = [
        f"It takes {amount} on average{per_result}.",
        f"The chance of finishing {shortest_finish} is {_format_probability(verified.one_throw)}.",
    ]
    if verified.optimal:
        sentences.append("That is optimal: no fair method takes fewer rolls.")
    elif verified.is_nearly_optimal:
        sentences.append("That is within 10^-20 of the fewest rolls that any fair method can take.")
    elif verified.model in _MODEL_DESCRIPTIONS:
        sentences.append(_MODEL_DESCRIPTIONS[verified.model])
    return " ".join(sentences)


def _build_comparison(verified: VerifiedPlan) -> Rows:
    method_rolls = {
        "plain rejection" if method == "rejection" else method: rolls
        for method, rolls in verified.comparison.items()
    }
    if verified.lower_bound:
        method_rolls["lower bound"] = verified.lower_bound
    return [["method", *method_rolls], ["rolls", *(f"{float(rolls):.3f}" for rolls in method_rolls.values())]]


def _describe_unfair_sum(sides: int) -> str:
    if sides == COIN_SIDES:
        return "Just counting heads is not fair: two coins show one head twice as often as two heads."
    return (
        f"Just adding dice is not fair: two d{sides}s total {sides + 1} in {sides} ways, but 2 in only one."
    )
