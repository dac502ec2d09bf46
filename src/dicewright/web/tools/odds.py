"""The Odds tab: an AnyDice program, or table notation with one expression a line."""

from functools import lru_cache

from ...anydice.program import run
from ...api.output import Output
from ...core.budget import run_request
from ...core.errors import DiceError, truncate_text
from ...inputs.parameters import validate_parameters
from ...limits import MAX_DISPLAYED_OUTPUTS
from ...notation.sampler import roll_expressions
from ...notation.template import NotationTemplate
from ...render.analysis.bands import tabulate_bands
from ...render.analysis.export import serialize_value
from ...render.contest import serialize_contest
from ...render.distribution.export import format_outputs_csv
from ...render.distribution.views import VIEWS
from ..request import RequestFields
from ..response_limits import check_response_size, serialize_within_limits
from ..source_fields import is_program_request, map_expressions, split_expressions

_MAX_ROLL_DETAIL_LENGTH = 2000  # characters


def handle_request(fields: RequestFields) -> dict[str, object]:
    """Return the outputs of the field `text`; or their CSV, or one roll of each line, if that flag is set.

    With the field `bands`, the document's "bands" has each output's [band, probability] pairs.
    """
    text, dialect = fields.get_text("text"), fields.get_optional_text("dialect")
    parameters = fields.get_text_mapping("parameters")
    if fields.get_flag("roll"):
        return {"rolls": _roll_lines(text, dialect, parameters)}
    view, exact = fields.get_choice("view", VIEWS), fields.get_flag("exact")
    is_program = is_program_request(fields)
    outputs = _compute_outputs(text, is_program, dialect, exact, tuple(parameters.items()))
    if fields.get_flag("csv"):
        check_response_size(outputs, view, exact, csv=True)
        return {"csv": format_outputs_csv(outputs, view, exact)}
    document = serialize_within_limits(outputs, view, exact)
    if not is_program and len(outputs) == 2:
        document["contest"] = serialize_contest(outputs[0], outputs[1])
        if exact:
            document["exact_contest"] = serialize_contest(outputs[0], outputs[1], exact)
    if bands := fields.get_optional_text("bands"):
        cells = tabulate_bands(outputs[:MAX_DISPLAYED_OUTPUTS], bands, "normal").cells
        document["bands"] = [list(serialize_value(cell.value, False).items()) for cell in cells]
    return document


@lru_cache(maxsize=1)  # another view or an export must not run a slow program again
def _compute_outputs(
    text: str, is_program: bool, dialect: str | None, exact: bool, assignments: tuple[tuple[str, str], ...]
) -> list[Output]:
    if is_program:
        return run(text, exact=exact, parameters=dict(assignments))
    values = validate_parameters(dict(assignments))
    return run_request(
        lambda: map_expressions(lambda line: NotationTemplate(line, dialect, values).evaluate(values), text),
        exact=exact,
    )


def _roll_lines(text: str, dialect: str | None, parameters: dict[str, str]) -> list[dict[str, str]]:
    try:
        rolls = roll_expressions(list(split_expressions(text).values()), 1, dialect, parameters=parameters)
    except DiceError as error:
        error.line = None  # the dice limit applies to all lines; computing the odds reported any other error
        raise
    return [
        {
            "name": roll.name,
            "working": truncate_text(roll.working, _MAX_ROLL_DETAIL_LENGTH),
            "total": str(roll.total),
        }
        for roll in rolls
    ]
