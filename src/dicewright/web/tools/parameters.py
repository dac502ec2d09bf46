"""The parameters of the Odds tab's source, for its sliders."""

from ...anydice.program import ProgramTemplate
from ...notation.template import find_parameters
from ..request import RequestFields
from ..source_fields import is_program_request, map_expressions


def handle_request(fields: RequestFields) -> dict[str, object]:
    """Return the name of each parameter, and the default that a program assigns to it."""
    text, dialect = fields.get_text("text"), fields.get_optional_text("dialect")
    if is_program_request(fields):
        defaults = ProgramTemplate(text).parameter_defaults
    else:
        names_by_line = map_expressions(lambda line: find_parameters(line, dialect), text)
        defaults = {name: None for names in names_by_line for name in names}
    return {"parameters": [{"name": name, "default": default} for name, default in defaults.items()]}
