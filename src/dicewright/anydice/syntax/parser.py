"""A recursive-descent parser with precedence climbing. `diagnostics` explains its failures."""

from collections.abc import Mapping
from itertools import groupby
from typing import NoReturn

from ... import limits
from ...core.errors import LimitError
from . import nodes
from .lexer import END_TOKEN, QUOTE_CHARACTERS, ProgramSource, create_digit_limit_error
from .nodes import ARGUMENT_PLACEHOLDER, Block, Expression, OperatorChain, Step

_PRECEDENCE_LEVELS = "& |", "= != < <= > >=", "+ -", "* /", "^", "@", "d dd ddd"
_PRECEDENCES = {
    symbol: precedence for precedence, level in enumerate(_PRECEDENCE_LEVELS, 1) for symbol in level.split()
}
_DICE_PRECEDENCE = _PRECEDENCES["d"]
_MAX_FLAT_SUM_LENGTH = 32
_VARIABLE_CHARACTERS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
_WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz")
_DIGITS = frozenset("0123456789")
# Most operands are small literals. Looking them up here saves two method calls for each.
_SMALL_LITERALS = {str(number): number for number in range(101)}


class Parser:
    """`builtin_names` maps the signature of each built-in function to its display name, for error hints."""

    def __init__(self, source: ProgramSource, builtin_names: Mapping[nodes.Signature, str]) -> None:
        self.source = source
        self.builtin_names = builtin_names
        self.tokens = source.tokens.copy()  # `accept_prefix` may shorten a token
        self.token_index = 0
        self.nesting_depth = 0
        self.in_function = False

    def parse_program(self) -> Block:
        statements = []
        while self.tokens[self.token_index] != END_TOKEN:
            statements.append(self.parse_statement())
        return statements

    def parse_statement(self) -> nodes.Statement:
        start_index = self.token_index
        token = self.tokens[start_index]
        if token[:1] in _VARIABLE_CHARACTERS and self.tokens[start_index + 1] == ":":
            self.token_index += 2
            return nodes.Assign(token, self.parse_expression(), start_index)
        if self.in_function:
            if token == "result":
                return self.parse_result()
        elif self.accept_prefix("output"):
            value = self.parse_expression()
            has_name = self.tokens[self.token_index] and self.accept_prefix("named")
            name_template = self.parse_string() if has_name else None
            return nodes.OutputStatement(value, name_template, start_index, self.token_index - 1)
        elif token == "function":
            return self.parse_function_definition()
        elif token == "set":
            return self.parse_set_statement()
        if self.accept_prefix("if"):
            return self.parse_if(start_index)
        if token == "loop":
            return self.parse_loop()
        self.raise_syntax_error("statement in function" if self.in_function else "statement")

    def parse_block(self) -> Block:
        self.expect_prefix("{")
        self.increment_nesting_depth()
        statements: Block = []
        while self.tokens[self.token_index] != "}":
            statements.append(self.parse_statement())
        self.token_index += 1
        self.nesting_depth -= 1
        return statements

    def parse_result(self) -> nodes.Result:
        start_index = self.token_index
        self.token_index += 1
        self.expect_prefix(":")
        value = self.parse_expression()
        if self.tokens[self.token_index] != "}":
            self.raise_syntax_error("end of result")
        return nodes.Result(value, start_index)

    def parse_if(self, start_index: int) -> nodes.If:
        branches = [(self.parse_expression(), self.parse_block(), start_index)]
        while self.accept_prefix("else"):
            branch_index = self.token_index
            if not self.accept_prefix("if"):
                return nodes.If(branches, self.parse_block(), start_index)
            branches.append((self.parse_expression(), self.parse_block(), branch_index))
        return nodes.If(branches, [], start_index)

    def parse_loop(self) -> nodes.Loop:
        start_index = self.token_index
        self.token_index += 1
        name = self.tokens[self.token_index]
        if name[:1] not in _VARIABLE_CHARACTERS:
            self.raise_syntax_error("variable")
        self.token_index += 1
        self.expect_prefix("over")
        return nodes.Loop(name, self.parse_expression(), self.parse_block(), start_index)

    def parse_set_statement(self) -> nodes.SetStatement:
        setting_index = self.token_index = self.token_index + 1
        setting = self.parse_string()
        self.expect_prefix("to")
        value = self.parse_string() if self.is_at_string() else self.parse_expression()
        return nodes.SetStatement(setting, value, setting_index)

    def parse_function_definition(self) -> nodes.FunctionDefinition:
        start_index = self.token_index
        self.token_index += 1
        self.expect_prefix(":")
        signature: list[str] = []
        parameters: list[str] = []
        parameter_types = ""
        while (token := self.tokens[self.token_index]) != "{":
            if token[:1] not in _WORD_CHARACTERS and token[:1] not in _VARIABLE_CHARACTERS:
                self.raise_syntax_error("function name")
            self.token_index += 1
            if token[0] in _WORD_CHARACTERS:
                signature.append(token)
                continue
            signature.append(ARGUMENT_PLACEHOLDER)
            # Of two parameters with one name the first wins, so the second gets an unspellable name.
            while token in parameters:
                token += "'"
            parameters.append(token)
            parameter_types += self.parse_parameter_type()
        self.in_function = True
        body = self.parse_block()
        self.in_function = False
        return nodes.FunctionDefinition(tuple(signature), parameters, parameter_types, body, start_index)

    def parse_parameter_type(self) -> str:
        if not self.accept_prefix(":"):
            return "?"
        for parameter_type in "nsd?":
            if self.accept_prefix(parameter_type):
                return parameter_type
        self.raise_syntax_error("parameter type")

    def parse_expression(self, min_precedence: int = 1, in_call: bool = False) -> Expression:
        """Parse operands joined by operators of at least `min_precedence`."""
        tokens = self.tokens
        first: Expression
        if tokens[self.token_index] in _SMALL_LITERALS:
            first = _SMALL_LITERALS[tokens[self.token_index]]
            self.token_index += 1
        else:
            first = self.parse_operand()
        steps: list[Step] = []
        while (symbol := tokens[index := self.token_index]) in _PRECEDENCES and (
            precedence := _PRECEDENCES[symbol]
        ) >= min_precedence:
            if precedence == _DICE_PRECEDENCE and symbol != "d":
                if in_call:  # there, `dd` is a word of the function's name
                    break
                self.accept_prefix("d")
                steps.append(("d", self.parse_operand(), index))
            elif (
                tokens[index + 1] in _SMALL_LITERALS and _PRECEDENCES.get(tokens[index + 2], 0) <= precedence
            ):
                self.token_index += 2
                steps.append((symbol, _SMALL_LITERALS[tokens[index + 1]], index))
            else:
                self.token_index += 1
                operand = (
                    self.parse_operand() if symbol == "d" else self.parse_expression(precedence + 1, in_call)
                )
                steps.append((symbol, operand, index))
        if not steps:
            return first
        return OperatorChain(first, steps if len(steps) <= _MAX_FLAT_SUM_LENGTH else _balance_sums(steps))

    def parse_operand(self) -> Expression:
        start_index = self.token_index
        token = self.tokens[start_index]
        first_character = token[:1]
        if first_character in _DIGITS:
            self.token_index += 1
            if len(token) > limits.MAX_ANYDICE_DIGITS:
                raise self.source.locate_error(create_digit_limit_error(), start_index)
            return int(token)
        if first_character in _VARIABLE_CHARACTERS:
            self.token_index += 1
            return nodes.Name(token, start_index)
        if token == "d" and (sides := _SMALL_LITERALS.get(self.tokens[start_index + 1])):
            self.token_index += 2
            return OperatorChain(1, [("d", sides, start_index)])
        self.increment_nesting_depth()
        operand: Expression
        if token == "(":
            self.token_index += 1
            operand = self.parse_expression()
            self.expect_prefix(")")
        elif token == "[":
            operand = self.parse_call()
        elif token == "{":
            operand = self.parse_sequence_literal()
        elif token in ("-", "+", "!", "#") or (first_character == "d" and not token.strip("d")):
            self.accept_prefix(first_character)
            operand = nodes.UnaryOperation(first_character, self.parse_operand(), start_index)
        else:
            self.raise_syntax_error("value")
        self.nesting_depth -= 1
        return operand

    def parse_call(self) -> nodes.Call:
        start_index = self.token_index
        self.token_index += 1
        signature = []
        arguments = []
        while (token := self.tokens[self.token_index]) != "]":
            if token[:1] in _WORD_CHARACTERS and token != "d":
                signature.append(token)
                self.token_index += 1
            else:
                signature.append(ARGUMENT_PLACEHOLDER)
                arguments.append(self.parse_expression(in_call=True))
        self.token_index += 1
        return nodes.Call(tuple(signature), arguments, start_index)

    def parse_sequence_literal(self) -> nodes.SequenceLiteral:
        start_index = self.token_index
        self.token_index += 1
        tokens = self.tokens
        items: list[nodes.Item] = []
        has_next_item = tokens[self.token_index] != "}"
        while has_next_item:
            while tokens[self.token_index] in _SMALL_LITERALS and tokens[self.token_index + 1] == ",":
                items.append((_SMALL_LITERALS[tokens[self.token_index]], None, None))
                self.token_index += 2
            value, range_end, repeat_count = self.parse_expression(), None, None
            # The range token is two dots, possibly with whitespace between them.
            if tokens[self.token_index][:1] == "." != tokens[self.token_index]:
                self.token_index += 1
                range_end = self.parse_expression()
            if tokens[self.token_index] == ":":
                self.token_index += 1
                repeat_count = self.parse_expression()
            items.append((value, range_end, repeat_count))
            has_next_item = tokens[self.token_index] == ","
            self.token_index += has_next_item
        self.expect_prefix("}")
        return nodes.SequenceLiteral(items, start_index)

    def is_at_string(self) -> bool:
        token = self.tokens[self.token_index]
        return len(token) > 1 and token[0] in QUOTE_CHARACTERS

    def parse_string(self) -> str:
        if not self.is_at_string():
            self.raise_syntax_error("string")
        self.token_index += 1
        return self.tokens[self.token_index - 1][1:-1]

    def accept_prefix(self, prefix: str) -> bool:
        """Consume `prefix` if the next token starts with it. Whitespace is optional, as in `outputd6`."""
        token = self.tokens[self.token_index]
        if token == prefix:
            self.token_index += 1
        elif token.startswith(prefix):
            self.tokens[self.token_index] = token[len(prefix) :]
        else:
            return False
        return True

    def expect_prefix(self, prefix: str) -> None:
        if not self.accept_prefix(prefix):
            self.raise_syntax_error(prefix)

    def increment_nesting_depth(self) -> None:
        self.nesting_depth += 1
        if self.nesting_depth > limits.MAX_ANYDICE_NESTING_DEPTH:
            message = f"Brackets and blocks are nested more than {limits.MAX_ANYDICE_NESTING_DEPTH} deep."
            raise self.source.locate_error(LimitError(message), self.token_index)

    def raise_syntax_error(self, expected: str) -> NoReturn:
        from .diagnostics import create_syntax_error

        raise create_syntax_error(self.source, self.token_index, expected, self.builtin_names)


def _balance_sums(steps: list[Step]) -> list[Step]:
    """Return `steps` with each long sum as a balanced tree. Adding dice one at a time takes quadratic time."""
    balanced_steps: list[Step] = []
    for is_additive, group in groupby(steps, lambda step: step[0] in "+-"):
        terms = list(group)
        if is_additive and len(terms) > _MAX_FLAT_SUM_LENGTH:
            terms = [
                _parenthesize_terms(terms[: len(terms) // 2]),
                _parenthesize_terms(terms[len(terms) // 2 :]),
            ]
        balanced_steps += terms
    return balanced_steps


def _parenthesize_terms(terms: list[Step]) -> Step:
    """Return one step equivalent to the additive steps `terms`: `- a + b` becomes `- (a - b)`."""
    (outer_sign, first, token_index), *other_terms = terms
    inner_steps = [("+-"[sign != outer_sign], term, index) for sign, term, index in other_terms]
    return outer_sign, OperatorChain(first, _balance_sums(inner_steps)), token_index
