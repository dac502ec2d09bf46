"""The Formulas tab: the catalogue, one of its entries, or a formula derived from table notation."""

from ...formulas.catalogue import SECTIONS, formula
from ...formulas.derive import derive
from ...render.formula import serialize_catalogue, serialize_formula
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    name, values = fields.get_text("name"), fields.get_text_mapping("values")
    if name == "derive":
        return serialize_formula(derive(fields.get_text("expression"), N=values.get("N")))
    return serialize_formula(formula(name, **values)) if name else serialize_catalogue(SECTIONS)
