"""The abstract syntax tree. `token_index` identifies the token that an error in a node points to.

The nodes are plain classes because importing `dataclasses` would add a fifth to the start-up time.
"""

import re

# An integer literal is represented by the int itself.
type Expression = int | Name | UnaryOperation | OperatorChain | SequenceLiteral | Call
type Statement = Assign | If | Loop | Result | OutputStatement | SetStatement | FunctionDefinition
type Block = list[Statement]
type Step = tuple[str, Expression, int]  # operator symbol, right operand, token index
type Branch = tuple[Expression, Block, int]  # condition, body, token index
type Item = tuple[Expression, Expression | None, Expression | None]  # value, range end, repeat count
type Signature = tuple[str, ...]  # a function's words, with ARGUMENT_PLACEHOLDER for each parameter
ARGUMENT_PLACEHOLDER = "?"
_NAME_PLACEHOLDER = re.compile(r"\[([A-Z_]+)\]")


class Name:
    """A read of a variable."""

    __slots__ = ("name", "token_index")

    def __init__(self, name: str, token_index: int) -> None:
        self.name = name
        self.token_index = token_index


class UnaryOperation:
    __slots__ = ("operand", "symbol", "token_index")

    def __init__(self, symbol: str, operand: Expression, token_index: int) -> None:
        self.symbol = symbol
        self.operand = operand
        self.token_index = token_index


class OperatorChain:
    """Left-associative binary operations, stored flat so that a long chain needs no recursion."""

    __slots__ = ("first", "steps")

    def __init__(self, first: Expression, steps: list[Step]) -> None:
        self.first = first
        self.steps = steps


class SequenceLiteral:
    __slots__ = ("items", "token_index")

    def __init__(self, items: list[Item], token_index: int) -> None:
        self.items = items
        self.token_index = token_index


class Call:
    """`inlining_depth` is the number of inlined calls that enclose this one."""

    __slots__ = ("arguments", "inlining_depth", "signature", "token_index")

    def __init__(
        self, signature: Signature, arguments: list[Expression], token_index: int, inlining_depth: int = 0
    ) -> None:
        self.inlining_depth = inlining_depth
        self.signature = signature
        self.arguments = arguments
        self.token_index = token_index


class Assign:
    __slots__ = ("name", "token_index", "value")

    def __init__(self, name: str, value: Expression, token_index: int) -> None:
        self.name = name
        self.value = value
        self.token_index = token_index

    @property
    def literal(self) -> int | None:
        """The assigned value if it is an optionally signed integer literal, as in `N: -3`."""
        value = self.value
        if type(value) is UnaryOperation and value.symbol in "+-" and type(value.operand) is int:
            return -value.operand if value.symbol == "-" else value.operand
        return value if type(value) is int else None


class If:
    """An `if` with its `else if` clauses, which are the later `branches`."""

    __slots__ = ("branches", "else_body", "token_index")

    def __init__(self, branches: list[Branch], else_body: Block, token_index: int) -> None:
        self.branches = branches
        self.else_body = else_body
        self.token_index = token_index


class Loop:
    """`name` is the loop variable."""

    __slots__ = ("body", "iterable", "name", "token_index")

    def __init__(self, name: str, iterable: Expression, body: Block, token_index: int) -> None:
        self.name = name
        self.iterable = iterable
        self.body = body
        self.token_index = token_index


class Result:
    __slots__ = ("token_index", "value")

    def __init__(self, value: Expression, token_index: int) -> None:
        self.value = value
        self.token_index = token_index


class OutputStatement:
    """`name_parts` is the text after `named`, if any, split so that the variables in it are at the odd indices."""

    __slots__ = ("name_parts", "name_token_index", "token_index", "value")

    def __init__(
        self, value: Expression, name_template: str | None, token_index: int, name_token_index: int
    ) -> None:
        self.value = value
        self.name_parts = None if name_template is None else _NAME_PLACEHOLDER.split(name_template)
        self.token_index = token_index
        self.name_token_index = name_token_index


class SetStatement:
    __slots__ = ("setting", "token_index", "value")

    def __init__(self, setting: str, value: Expression | str, token_index: int) -> None:
        self.setting = setting
        self.value = value
        self.token_index = token_index


class FunctionDefinition:
    """`parameter_types` has one letter for each parameter: n, s, d, or ? for any type."""

    __slots__ = ("body", "parameter_types", "parameters", "signature", "token_index")

    def __init__(
        self, signature: Signature, parameters: list[str], parameter_types: str, body: Block, token_index: int
    ) -> None:
        self.signature = signature
        self.parameters = parameters
        self.parameter_types = parameter_types
        self.body = body
        self.token_index = token_index

    @property
    def display_name(self) -> str:
        return format_signature(self.signature, self.parameters)


def format_signature(signature: Signature, parameters: list[str] | None = None) -> str:
    """Return `signature` in call syntax, such as `[highest N of DICE]`, with `parameters` as the arguments."""
    names = iter(parameters or ())
    words = [next(names, word).rstrip("'") if word == ARGUMENT_PLACEHOLDER else word for word in signature]
    return f"[{' '.join(words)}]"
