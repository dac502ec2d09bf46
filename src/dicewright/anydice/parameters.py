"""The parameters of a program: the variables whose values a caller may supply."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from ..core.errors import DiceError
from ..inputs.parameters import check_parameters_are_read
from .runtime.cache import CallCache
from .runtime.function_table import FunctionTable
from .syntax import nodes
from .syntax.lexer import ProgramSource
from .syntax.traversal import (
    find_assigned_variables,
    iterate_statements,
    list_block_expressions,
    list_subexpressions,
)


class ParameterAnalysis:
    """A reaching-definitions analysis of the top level.

    A supplied value is in effect at the start, and again after each top-level assignment of a literal, which
    it replaces. `read_names` holds the variables that may be read while such a value is in effect.
    """

    def __init__(self, source: ProgramSource, statements: nodes.Block) -> None:
        self._source = source
        self._statements = statements
        self._functions = FunctionTable(CallCache())
        self._top_level_reads: set[str] = set()
        self.read_names: dict[str, None] = {}
        self.literal_assignments: dict[str, dict[int, int]] = {}  # name -> literal -> token index
        overwritten_names: set[str] = set()
        for statement in statements:
            if isinstance(statement, nodes.Assign) and (literal := statement.literal) is not None:
                self.literal_assignments.setdefault(statement.name, {}).setdefault(
                    literal, statement.token_index
                )
                overwritten_names.discard(statement.name)
            else:
                self._visit_statement(statement, overwritten_names, is_nested=False)

    def find_defaults(self, given_names: Iterable[str]) -> dict[str, int | None]:
        """Return the default of each parameter in source order, or None for one that must be supplied."""
        top_level_targets = find_assigned_variables(self._statements)
        function_targets = {
            name
            for statement in iterate_statements(self._statements)
            if type(statement) is nodes.FunctionDefinition
            for name in find_assigned_variables(statement.body)
        }
        defaults: dict[str, int | None] = dict.fromkeys(given_names)
        for name in self.read_names:
            if len(literals := self.literal_assignments.get(name, {})) == 1:
                [defaults[name]] = literals
            elif name not in top_level_targets and (
                name in self._top_level_reads or name not in function_targets
            ):
                defaults[name] = None
        return {token: defaults[token] for token in [*self._source.tokens, *defaults] if token in defaults}

    def check_names(self, names: Iterable[str]) -> None:
        """Raise DiceError if one of `names` is never read, or has two different defaults."""
        for name in names:
            check_parameters_are_read([name], self.read_names)
            if len(literals := self.literal_assignments.get(name, {})) > 1:
                (first, first_index), (second, second_index), *_ = literals.items()
                error = DiceError(
                    f"The parameter {name} could replace `{name}: {first}` on line "
                    f"{self._source.get_line_number(first_index)}, or `{name}: {second}` here.",
                    f"Remove this assignment, or exclude it from replacement: `{name}: {second} + 0`.",
                )
                raise self._source.locate_error(error, second_index)

    def count_dice(self, values: Mapping[str, int | None]) -> int:
        """Return the sum, over the `d` operators, of a literal count or of the parameter `values` in the count."""
        total = 0
        for operands in self._dice_count_operands:
            counts = [values.get(node.name) for node in operands if type(node) is nodes.Name]
            literal = operands[0] if type(operands[0]) is int else 1
            total += sum([abs(count) for count in counts if count is not None] or [literal])
        return total

    @cached_property
    def _dice_count_operands(self) -> list[list[nodes.Expression]]:
        """The subexpressions of the left operand of each `d` operator."""
        blocks = [self._statements, *(definition.body for definition in self._functions.profiles)]
        operands: list[nodes.Expression] = []
        for node in [node for block in blocks for node in list_block_expressions(block)]:
            if type(node) is nodes.OperatorChain and node.steps[0][0] == "d":
                operands.append(node.first)
            elif type(node) is nodes.UnaryOperation and node.symbol == "d":
                operands.append(1)
        return [list_subexpressions(operand) for operand in operands]

    def _visit_block(self, block: nodes.Block, overwritten_names: set[str]) -> set[str]:
        """Return the variables that are certain to have been overwritten at the end of the nested `block`."""
        overwritten_names = set(overwritten_names)
        for statement in block:
            self._visit_statement(statement, overwritten_names, is_nested=True)
        return overwritten_names

    def _visit_statement(
        self, statement: nodes.Statement, overwritten_names: set[str], is_nested: bool
    ) -> None:
        names: Iterable[str] = ()
        if isinstance(statement, nodes.FunctionDefinition):
            self._functions.add_definition(statement)
            # Which of several conditional definitions a later call uses is unknown, so each counts as called.
            if is_nested and (function := self._functions.resolve(statement.signature)):
                names = function.free_variables
        elif isinstance(statement, nodes.If):
            for condition, _, _ in statement.branches:
                self._visit_expression(condition, overwritten_names)
            bodies = [*(body for _, body, _ in statement.branches), statement.else_body]
            overwritten_names |= set.intersection(
                *[self._visit_block(body, overwritten_names) for body in bodies]
            )
        elif isinstance(statement, nodes.Loop):
            self._visit_expression(statement.iterable, overwritten_names)
            self._visit_block(statement.body, overwritten_names | {statement.name})
        elif not isinstance(statement.value, str):
            self._visit_expression(statement.value, overwritten_names)
            if isinstance(statement, nodes.Assign):
                overwritten_names.add(statement.name)
            elif isinstance(statement, nodes.OutputStatement):
                names = (statement.name_parts or [])[1::2]
        self._record_reads(names, overwritten_names)

    def _visit_expression(self, expression: nodes.Expression, overwritten_names: set[str]) -> None:
        self._top_level_reads.update(
            node.name for node in list_subexpressions(expression) if type(node) is nodes.Name
        )
        self._record_reads(self._functions.find_read_variables(expression), overwritten_names)

    def _record_reads(self, names: Iterable[str], overwritten_names: set[str]) -> None:
        self.read_names |= dict.fromkeys(sorted(set(names) - overwritten_names))
