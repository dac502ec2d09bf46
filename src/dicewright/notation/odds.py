"""The distribution of a text in table notation."""

from collections.abc import Mapping, Sequence

from ..api.dice import Die
from ..api.output import Output
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.distribution import statistics
from ..core.errors import truncate_text
from .dialect_resolution import ParsedExpression, parse_expressions


@explain_wrong_calls
def odds(
    text: str,
    dialect: str | None = None,
    *,
    exact: bool = False,
    time_limit: float | None = None,
    parameters: Mapping[str, int] | None = None,
) -> Die:
    """Return the die that the table notation `text` describes, such as "4d6kh3" or "1d20+5 >= 15".

    `dialect` is "roll20", "foundry", "avrae" or "rpg-dice-roller". Without one, a text that they read differently
    raises a DiceError that lists the readings. `parameters` gives an integer for each upper-case name in the text,
    as in `odds("Nd6+BONUS", parameters={"N": 3, "BONUS": 2})`. `exact` forbids rounding of bounded dice.
    `time_limit` is in seconds.
    """
    return run_request(
        lambda: _compute_die(parse_expressions([text], dialect, parameters)[0]), time_limit, exact=exact
    )


def evaluate_to_outputs(
    texts: Sequence[str],
    dialect: str | None = None,
    *,
    exact: bool = False,
    time_limit: float | None = None,
    parameters: Mapping[str, object] | None = None,
) -> list[Output]:
    """Return an Output for each of `texts`, named by the text and with its reading as the first note."""

    def compute_outputs() -> list[Output]:
        expressions = parse_expressions(texts, dialect, parameters)
        return [
            Output(expression.name, _compute_die(expression), expression.notes) for expression in expressions
        ]

    return run_request(compute_outputs, time_limit, exact=exact)


def evaluate_to_output(
    text: str,
    dialect: str | None = None,
    *,
    exact: bool = False,
    parameters: Mapping[str, object] | None = None,
) -> Output:
    """Return the Output of one text. See `evaluate_to_outputs`."""
    return evaluate_to_outputs([text], dialect, exact=exact, parameters=parameters)[0]


def _compute_die(expression: ParsedExpression) -> Die:
    get_current_budget().activity = truncate_text(expression.source.text)
    distribution = expression.compute_distribution()
    statistics.check_moment_precision(distribution)
    return Die.from_distribution(distribution, expression.compute_distribution)
