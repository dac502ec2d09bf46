"""The data types of a catalogue entry, and constructors for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sympy import S

from .symbols import Expr

EdgeCase = tuple[Expr, Expr]  # a condition, and the value where it holds


class Quantity(NamedTuple):
    """One quantity of an entry. The first of `edge_cases` whose condition holds overrides `expression`.

    `degree`, if given, guarantees that the quantity times s^degree is a polynomial in s of at most degree + 2.
    `short_form` is display text in terms of the preceding quantities.
    """

    name: str
    expression: Expr
    edge_cases: tuple[EdgeCase, ...] = ()
    degree: Expr = None
    is_chance: bool = True
    short_form: str = ""
    spreadsheet_form: Expr = None  # replaces `expression` in a spreadsheet; nan if there is no stable form


@dataclass(frozen=True)
class Entry:
    """A named set of quantities over `variables`, defined where every condition of `domain` holds."""

    name: str
    title: str
    variables: Mapping[Expr, str]
    domain: tuple[Expr, ...]
    quantities: tuple[Quantity, ...]
    example: Mapping[str, int]
    explanation: str
    checked_range: range | None = None  # for a formula with no proof, the N at which it was verified


class Signature(NamedTuple):
    """The variables and the domain that several entries share."""

    variables: Mapping[Expr, str]
    domain: tuple[Expr, ...]

    def add_variable(self, variable: Expr, meaning: str, *domain: Expr) -> Signature:
        return Signature({**self.variables, variable: meaning}, self.domain + domain)

    def replace_domain(self, *domain: Expr) -> Signature:
        """Return a signature with the same variables and the conditions `domain`."""
        return Signature(self.variables, domain)

    def define_entry(
        self, name: str, title: str, *quantities: Quantity, example: tuple[int, ...], explanation: str
    ) -> Entry:
        values = dict(zip(map(str, self.variables), example, strict=True))
        return Entry(
            name, title, self.variables, self.domain, quantities, values, " ".join(explanation.split())
        )


def define_probability(
    expression: Expr, *edge_cases: EdgeCase, name: str = "chance", degree: Expr = None
) -> Quantity:
    return Quantity(name, expression, tuple((condition, S(value)) for condition, value in edge_cases), degree)


def define_mean(expression: Expr, *edge_cases: EdgeCase, degree: Expr = None) -> Quantity:
    return define_probability(expression, *edge_cases, name="mean", degree=degree)._replace(is_chance=False)


def define_variance(expression: Expr, degree: Expr = None) -> Quantity:
    return Quantity("variance", expression, degree=degree, is_chance=False)
