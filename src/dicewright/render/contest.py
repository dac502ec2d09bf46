"""The probabilities that the first of two outputs wins, ties and loses against the second."""

from ..api.dice import Die
from ..api.output import Output
from ..core.budget import run_request
from ..core.distribution.comparison import compare_distributions
from ..core.distribution.weights import Distribution
from .distribution.precision import refine_output
from .distribution.views import Probability, compute_probabilities, format_one_in, format_percentage
from .escaping import escape_for_terminal


def _compute_contest_probabilities(first: Output, second: Output, exact: bool) -> dict[str, Probability]:
    def compare_dice() -> Distribution:
        return compare_distributions(
            first.die.refine_distribution(), "sign", second.die.refine_distribution()
        )

    signs = Die.from_distribution(run_request(compare_dice, exact=exact), compare_dice)
    probabilities = compute_probabilities(refine_output(Output("", signs)).die.distribution, "normal", exact)
    return {result: probabilities.get(sign, 0.0) for result, sign in (("win", 1), ("tie", 0), ("lose", -1))}


def serialize_contest(first: Output, second: Output, exact: bool = False) -> dict[str, object]:
    """Return the probabilities under the keys "win", "tie" and "lose"."""
    probabilities = _compute_contest_probabilities(first, second, exact)
    use_fractions = not all(isinstance(probability, float) for probability in probabilities.values())
    return {
        result: str(probability or 0) if use_fractions else probability
        for result, probability in probabilities.items()
    }


def format_contest(first: Output, second: Output, exact: bool = False) -> str:
    probabilities = _compute_contest_probabilities(first, second, exact)
    is_certain = sum(map(bool, probabilities.values())) == 1
    descriptions = []
    for result, probability in probabilities.items():
        details = format_one_in(probability) if isinstance(probability, float) else probability
        suffix = "" if details == "" else f" ({details})"
        descriptions.append(f"{result} {format_percentage(probability, is_certain)}{suffix}")
    return escape_for_terminal(f"{first.name} against {second.name}: {', '.join(descriptions)}")
