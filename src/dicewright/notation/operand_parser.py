"""The lowest layer of the parser: brackets, the numbers in modifiers, and evaluation during parsing."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple

from .. import limits
from ..core.distribution.weights import Distribution
from . import nodes
from .dialects import Dialect
from .evaluator import evaluate_expression
from .nodes import FaceTest, Node, Operand
from .operators import FUNCTIONS, create_fractional_operand_error
from .scanner import KEYWORD, ParameterScope, Scanner
from .source import Source
from .traversal import find_parameter_spans, has_dice

FUNCTION_NAME = re.compile(rf"(?:{'|'.join(FUNCTIONS)}|round|pow|sum|count|repeat|min|max|digits)(?=\()")
TERM_NOTATION = re.compile(rf"{FUNCTION_NAME.pattern}|df|d(?=[0-9%{{(])")  # the letters that can begin a term
COMPARISON_OPERATOR = re.compile("[<>=!]=|<>|[<>=]")
OPERATOR_SYNONYMS = {"==": "=", "<>": "!="}

# After these, a threshold is the start of a total, as in `3d6>2d6` and `d6>2.5`. But `5d6>4d1` drops a die.
_TOTAL_CONTINUATION = re.compile(r"\.[0-9]|d(?:[02-9%({_]|1[0-9]|(?![hlf])[a-z]|f(?![0-9<>=]))")


class Lookahead(NamedTuple):
    """A comparison operator and its threshold, which the parser has not consumed yet."""

    test: FaceTest[Operand]
    end: int
    is_bracketed: bool  # the threshold is in round brackets
    begins_total: bool  # the threshold is the start of a longer term


class OperandParser(Scanner, ABC):
    def __init__(
        self, source: Source, dialect: Dialect | None, is_named: bool, scope: ParameterScope
    ) -> None:
        super().__init__(source, dialect, is_named, scope)
        self.needs_values = False  # a choice of reading depended on a parameter whose value is unknown
        self._depth = 0
        # Lookahead parses a bracket more than once, which would take exponential time in nested brackets.
        self._bracketed_operands: dict[int, tuple[Operand, int]] = {}

    @abstractmethod
    def parse_expression(self) -> Node: ...

    def open_bracket(self) -> int:
        """Advance past an opening bracket, and return its position."""
        self.position += 1
        self._depth += 1
        if self._depth > limits.MAX_NOTATION_NESTING_DEPTH:
            message = f"Brackets and powers may be nested at most {limits.MAX_NOTATION_NESTING_DEPTH} deep."
            self.raise_limit_error(message, self.position - 1)
        return self.position - 1

    def close_bracket(self, closing: str, start: int) -> None:
        """Advance past `closing`, which ends the bracket at position `start`."""
        self._depth -= 1
        if self.consume_text(closing):
            return
        if self.next_character not in ")}":
            self.reject_token()
        self.position = start + 1
        self.fail("This bracket is never closed.", f'It needs a "{closing}".', start)

    def parse_bracketed_expression(self) -> Node:
        start = self.open_bracket()
        node = self.parse_expression()
        self.close_bracket(")", start)
        return node

    def parse_operand(self, is_after_operator: bool = False, is_signed: bool = False) -> Operand | None:
        """Parse the number of a modifier, if one comes next: an integer, a parameter or an expression in brackets."""
        start = self.position
        if (integer := self.consume_integer(is_signed or is_after_operator)) is not None:
            return integer
        can_be_comment = (
            self.named_dialect and self.named_dialect.allows_trailing_text and not is_after_operator
        )
        is_operand = self.source.get_upper_case_run(start) in self.scope.values or self.source.is_inline_roll(
            start
        )
        if can_be_comment and not is_operand and self.source.is_after_space(start):
            return None  # as in `8d6! FIRE`
        if not self.is_at("("):
            return self.consume_parameter(TERM_NOTATION if is_after_operator else KEYWORD)
        if start not in self._bracketed_operands:
            node = self.parse_bracketed_expression()
            self._bracketed_operands[start] = self._fold_constant(node, start), self.position
        operand, self.position = self._bracketed_operands[start]
        return operand

    def peek_comparison(self) -> Lookahead | None:
        """Return the comparison operator and the threshold that come next, without consuming them."""
        start = self.position
        if not (operator := self.consume_pattern(COMPARISON_OPERATOR)):
            return None
        is_bracketed = self.is_at("(") and not self.source.is_inline_roll(self.position)
        threshold = self.parse_operand(is_after_operator=True)
        end, self.position = self.position, start
        if threshold is None:
            return None
        is_at_parameter_sides = self.code.startswith("d", end) and self.source.get_upper_case_run(end + 1)
        begins_total = _TOTAL_CONTINUATION.match(self.code, end) or (
            is_at_parameter_sides and not self.source.get_upper_case_run(end)
        )
        test = FaceTest(OPERATOR_SYNONYMS.get(operator, operator), threshold)
        return Lookahead(test, end, is_bracketed, bool(begins_total))

    def _fold_constant(self, node: Node, start: int) -> Operand:
        """Return the integer value of `node`, which began at `start`, or `node` if it has dice or parameters."""
        if has_dice(node) or find_parameter_spans(node):
            return node
        if not isinstance(value := evaluate_expression(node, self.source).min, int):
            raise self.source.locate_error(create_fractional_operand_error(), start, self.position)
        return value

    def evaluate_if_known(self, node: Node) -> Distribution | None:
        """Return the distribution of `node`, or None if it reads a parameter whose value is unknown."""
        values = {name: self.scope.values.get(name) for name in find_parameter_spans(node)}
        known_values = {name: value for name, value in values.items() if value is not None}
        if len(known_values) < len(values):
            self.needs_values = True
            return None
        return evaluate_expression(node, self.source, known_values)

    def get_constant(self, operand: Operand) -> int | None:
        """Return the value of `operand` if it is one known integer, otherwise None."""
        if isinstance(operand, int):
            return operand
        distribution = None if has_dice(operand) else self.evaluate_if_known(operand)
        return distribution.min if distribution and distribution.is_integer else None


def convert_to_node(operand: Operand) -> Node:
    return nodes.Number(operand) if isinstance(operand, int) else operand
