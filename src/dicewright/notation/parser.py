"""The recursive-descent parser of expressions. It gives one reading of a text, under one dialect or none."""

import re

from ..core.budget import get_current_budget
from . import nodes
from .dialects import AVRAE, ROLL20, RPG_DICE_ROLLER
from .nodes import Node
from .operand_parser import COMPARISON_OPERATOR, FUNCTION_NAME, OPERATOR_SYNONYMS, TERM_NOTATION
from .pool_checks import is_single_die
from .pool_parser import PoolParser
from .traversal import has_dice

_SIGN = re.compile("[-+]")
_SIGNS = re.compile("[-+]+")
_PRODUCT_OPERATOR = re.compile(r"//|[*/%]")
_POWER_OPERATOR = re.compile(r"\^|\*\*")
_ONE = nodes.Number(1)
_BUDGET_CHECK_INTERVAL = 1024  # terms
_TWO_ARGUMENT_EXAMPLES = {"repeat": "repeat(6,4d6kh3)", "pow": "pow(d6,2)"}


class Parser(PoolParser):
    def parse_text(self) -> Node:
        """Parse the whole code."""
        if not self.code:
            self.fail("There are no dice here.", "Write something like 4d6kh3 or 1d20+5.")
        node = self.parse_expression()
        if self.position < len(self.code):
            self.reject_token()
        return node

    def parse_expression(self) -> Node:
        start, was_right_of_comparison = self.position, self.is_right_of_comparison
        self.is_right_of_comparison = False
        node = self._parse_sum()
        operator_start = self.position
        if operator := self.consume_pattern(COMPARISON_OPERATOR):
            self.is_right_of_comparison = True
            right = self._parse_sum()
            if (
                self.named_dialect is ROLL20
                and operator in ("<", ">")
                and "sum(" not in self.code[start:operator_start]
            ):
                operator = self._resolve_roll20_target(node, operator, right, operator_start)
            node = nodes.Comparison(
                node, OPERATOR_SYNONYMS.get(operator, operator), right, (start, self.position)
            )
            operator_start = self.position
            if self.consume_pattern(COMPARISON_OPERATOR):
                hint = "For a range, subtract one probability from another, or see --view at-least."
                self.fail("Comparisons cannot be chained.", hint, operator_start)
        self.is_right_of_comparison = was_right_of_comparison
        return node

    def _resolve_roll20_target(self, left: Node, operator: str, right: Node, start: int) -> str:
        """Return the meaning of `operator` in Roll20, which takes a number after dice and a bonus for a target."""
        if not isinstance(left, nodes.Sum) or has_dice(right):
            return operator
        rolled_terms = [term for term in left.terms if has_dice(term)]
        if not rolled_terms or not all(
            isinstance(term, nodes.Dice) and not term.scoring for term in rolled_terms
        ):
            return operator
        if len(rolled_terms) > 1 or not is_single_die(rolled_terms[0]):
            hint = "To compare the total, write as in sum(3d6+2)>10. To count dice, count({3d6+2}>=5)."
            self.fail("Roll20 takes this for a target of each die.", hint, start)
        return operator + "="

    def _parse_sum(self) -> Node:
        """Sums and products are flat nodes, so that long ones need no recursion."""
        start = self.position
        terms: list[Node] = []
        signs = []
        sign = "+"
        while sign:
            term, sign_value = self._parse_product(), -1 if sign == "-" else 1
            if isinstance(term, nodes.Sum) and term.signs == (-1,):  # as in 2d6+-1
                term, sign_value = term.terms[0], -sign_value
            terms.append(term)
            signs.append(sign_value)
            if not len(signs) % _BUDGET_CHECK_INTERVAL:
                get_current_budget().check()
            sign = self.consume_pattern(_SIGN)
        return terms[0] if signs == [1] else nodes.Sum(tuple(terms), tuple(signs), (start, self.position))

    def _parse_product(self) -> Node:
        """A unary sign belongs to the first factor: -7//2 is -4."""
        start = self.position
        factors, operators = [self._parse_signed_factor()], []
        while operator := self.consume_pattern(_PRODUCT_OPERATOR):
            operators.append(self._resolve_product_operator(operator, factors[-1]))
            factors.append(self._parse_signed_factor())
        return (
            nodes.Product(tuple(factors), tuple(operators), (start, self.position))
            if operators
            else factors[0]
        )

    def _resolve_product_operator(self, operator: str, left: Node) -> str:
        is_after_dice = isinstance(left, nodes.Dice | nodes.Group) and left.span[1] + 2 == self.position
        if operator == "//" and is_after_dice and self.named_dialect is RPG_DICE_ROLLER:
            hint = "To divide and round down, write as in floor(2d6/2). For a comment, use #."
            self.fail('After dice, "//" starts a comment in rpg-dice-roller.', hint, self.position - 2)
        return self.named_dialect.remainder_operator if operator == "%" and self.named_dialect else operator

    def _parse_signed_factor(self) -> Node:
        start = self.position
        is_negative = self.consume_pattern(_SIGNS).count("-") % 2
        term_start, term = self.position, self.parse_term()
        if self.named_dialect is RPG_DICE_ROLLER:
            self._check_pasted_sign(term, start, term_start)
        factor = self._parse_power(term)
        return nodes.Sum((factor,), (-1,), (start, self.position)) if is_negative else factor

    def _check_pasted_sign(self, term: Node, sign_start: int, term_start: int) -> None:
        """Fail where rpg-dice-roller, which pastes each total into the text, misreads the sign of `term`."""
        is_divisor = self.code[sign_start - 1 : sign_start] == "%"
        is_pasted = self.code[term_start] == "{" or (
            isinstance(term, nodes.Dice) and term.span[1] == self.position
        )
        if not (is_divisor or self.is_at(("^", "**"))):
            return
        distribution = self.evaluate_if_known(term) if is_pasted else None
        if (distribution and distribution.min < 0) or (is_divisor and sign_start < term_start):
            message = "rpg-dice-roller misreads a negative value before a power or after %."
            self.fail(message, "Put it in brackets, as in (4dF)^2 or d6%(0-3).", sign_start)

    def _parse_power(self, base: Node) -> Node:
        """Parse the exponent of `base`, if it has one. Powers associate to the right, and -2^2 is -4."""
        start = self.position
        if not self.consume_pattern(_POWER_OPERATOR):
            return base
        self.position -= 1
        self.open_bracket()  # an exponent is nested like a bracket, with nothing to close it
        exponent = self._parse_signed_factor()
        self.close_bracket("", start)
        return nodes.Power(base, exponent, (start, self.position))

    def parse_term(self, is_in_count: bool = False) -> Node:
        """Parse a number, a function call, a bracket or a pool."""
        start = self.position
        if self.is_at("{"):
            return self.parse_group(self._parse_list("}"), start, is_in_count, True)
        if self.is_at("("):
            node, *other_members = self._parse_list(")")
            if other_members:
                return self.parse_group([node, *other_members], start, is_in_count, False)
            if not self._is_at_dice():
                if isinstance(node, nodes.Dice) and not node.scoring:
                    return self.extend_dice(node, start, is_in_count)
                is_set = (
                    self.named_dialect is AVRAE
                    and self.is_at(("k", "p"))
                    and not isinstance(node, nodes.Group)
                )
                return self.parse_group([node], start, is_in_count, False) if is_set else node
        elif number := self.parse_number(TERM_NOTATION):
            node = number
            if not self.is_at("d"):
                return node
        elif name := self.consume_pattern(FUNCTION_NAME):
            node = self._parse_call(name, start, is_in_count)
            if not self._is_at_dice():
                return node
        elif self.is_at("d"):
            node = _ONE
        else:
            self.reject_token()
        if (
            self.named_dialect is AVRAE
            and self.position > start
            and self.source.is_after_space(self.position)
        ):
            self.reject_token()  # Avrae ends the expression at the space
        self.position += 1
        return self.parse_dice(node, self.parse_sides(), start, is_in_count)

    def _is_at_dice(self) -> bool:
        """Return whether a `d` comes next as in `(2d4)d8`, and not as in `(4d6)dl1`."""
        if not self.is_at("d") or not self.is_at(("dl", "dh")):
            return self.is_at("d")
        return self.source.get_upper_case_run(self.position + 1) in self.scope.values

    def _parse_list(self, closing: str) -> list[Node]:
        """Parse comma-separated expressions between an opening bracket and `closing`."""
        start = self.open_bracket()
        members = [self.parse_expression()]
        while self.consume_text(","):
            members.append(self.parse_expression())
        self.close_bracket(closing, start)
        return members

    def _parse_call(self, name: str, start: int, is_in_count: bool) -> Node:
        if name == "count":
            return self._parse_count(start)
        arguments = self._parse_list(")")
        span = start, self.position
        if name in ("min", "max", "digits"):
            if len(arguments) < 2:
                hint = "As in digits(d6,d6)." if name == "digits" else "For the highest of 4d6, write 4d6kh1."
                self.fail(f"{name} takes two or more values, separated by commas.", hint, start)
            if name != "digits":
                return nodes.Group(
                    tuple(arguments), False, (nodes.KeepByRank(True, name == "max", 1),), None, span
                )
            self.check_digit_count(len(arguments), start)
            terms = [
                nodes.Product((digit, nodes.Number(10**exponent)), ("*",), span)
                for exponent, digit in zip(range(len(arguments) - 1, 0, -1), arguments)
            ]
            return nodes.Sum((*terms, arguments[-1]), (1,) * len(arguments), span)
        if name in _TWO_ARGUMENT_EXAMPLES:
            if len(arguments) != 2:
                self.fail(
                    f"{name} takes two values; got {len(arguments)}.",
                    f"As in {_TWO_ARGUMENT_EXAMPLES[name]}.",
                    start,
                )
            if name == "pow":
                return nodes.Power(arguments[0], arguments[1], span)
            return self.parse_dice(
                arguments[0], nodes.FaceList((), expressions=(arguments[1],)), start, is_in_count
            )
        if len(arguments) > 1:
            self.fail(f"{name} takes one value; got {len(arguments)}.", None, start)
        if name != "sum":
            return nodes.FunctionCall(
                self.dialect.round_function if name == "round" else name, arguments[0], span
            )
        if self._is_at_dice():
            return arguments[0]
        total = nodes.Dice(_ONE, nodes.FaceList((), expressions=(arguments[0],)), (), None, span)
        modified_total = self.extend_dice(total, start, is_in_count)
        return arguments[0] if self.position == span[1] else modified_total

    def _parse_count(self, start: int) -> Node:
        bracket_start = self.open_bracket()
        node = self.parse_term(is_in_count=True)
        if not (isinstance(node, nodes.Dice | nodes.Group) and node.scoring):
            hint = "As in count(5d10>=8), or count({2d6+1d8}>=5) for mixed dice."
            self.fail("count takes dice and a condition for each die.", hint, start)
        if self.is_at(("+", "-", "*", "/")):
            hint = "Put a computed threshold in brackets, as in count(5d10>=(T+1)), and other arithmetic outside."
            self.fail("count takes only dice and conditions.", hint, start)
        self.close_bracket(")", bracket_start)
        return node
