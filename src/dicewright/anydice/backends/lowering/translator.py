"""Lowering the body of an AnyDice function to the IR. Concrete subexpressions are left to the interpreter."""

from collections import Counter
from functools import cache, partial
from typing import Any

from ....symbolic import ir
from ....symbolic.queries import SymbolicSequence
from ....symbolic.state import StateWeights, SymbolicValue, Variables
from ....symbolic.work import UnsupportedOperationError
from ...runtime.function_table import Function
from ...runtime.values import coerce_condition
from ...syntax import nodes
from ...syntax.traversal import list_subexpressions
from ..interpreter import Interpreter
from .count_fusion import LinearityAnalyzer

_FUSION_WORK = 24  # per step of a chain


class CarriedValue(SymbolicValue):
    """What an earlier case of the same call may have left in a variable."""

    roll_mask = 1 << 1000  # above the bits of every roll


class CarriedReadError(UnsupportedOperationError):
    def __init__(self, node: nodes.Name) -> None:
        super().__init__(f"reads {node.name}, which the run for an earlier roll may have changed")
        self.token_index = node.token_index


def lower_function(function: Function, interpreter: Interpreter) -> ir.Block:
    """Return the IR of `function`, cached. Its operations call the methods of an `AnyDiceExecutor`."""
    body: ir.Block
    owner, body = function.lowering
    if owner is not interpreter:
        body = _Translator(interpreter).lower_block(function.definition.body)
        ir.annotate_liveness(body)
        function.lowering = interpreter, body
    return body


class _Translator:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._context = interpreter.context

    def lower_block(self, block: nodes.Block) -> ir.Block:
        return list(map(self._lower_statement, block))

    def _lower_statement(self, node: nodes.Statement) -> ir.Statement:
        location = node.token_index
        if isinstance(node, nodes.Assign):
            return ir.Assign(
                node.name, self._lower_expression(node.value), location, self._find_addend_reads(node)
            )
        if isinstance(node, nodes.Loop):
            return ir.Loop(
                node.name, self._lower_expression(node.iterable), self.lower_block(node.body), location
            )
        if isinstance(node, nodes.If):
            cases = [
                (self._lower_condition(test, index), self.lower_block(body))
                for test, body, index in node.branches
            ]
            return ir.Branch(cases, self.lower_block(node.else_body), location)
        assert isinstance(node, nodes.Result)
        return ir.Return(self._lower_expression(node.value), location)

    def _find_addend_reads(self, node: nodes.Assign) -> ir.Names | None:
        """If `node` adds terms to its own variable, return the variables that those terms read."""
        if isinstance(node.value, nodes.OperatorChain):
            symbols = ["+", *(symbol for symbol, _, _ in node.value.steps)]
            terms = [node.value.first, *(operand for _, operand, _ in node.value.steps)]
            for index, term in enumerate(terms):
                is_target = isinstance(term, nodes.Name) and term.name == node.name
                if is_target and symbols[index] == "+" and {*symbols[index:]} <= {"+", "-"}:
                    addends = terms[:index] + terms[index + 1 :]
                    return ir.NO_NAMES.union(*map(self._context.functions.find_read_variables, addends))
        return None

    def _lower_condition(self, node: nodes.Expression, location: int) -> ir.Expression:
        condition = self._lower_expression(node)

        def evaluate(variables: Variables) -> int:
            return self._context.call_with_location(location, coerce_condition, condition.evaluate(variables))

        return ir.Operation(evaluate, _call_executor("test_condition"), [condition], location)

    def _lower_expression(self, node: nodes.Expression) -> ir.Expression:
        evaluate = partial(self._interpreter.evaluate_expression, node)
        if isinstance(node, int):
            return ir.Expression(lambda _: node)
        if isinstance(node, nodes.Name):
            return ir.Expression(partial(self._read_variable, node), frozenset([node.name]))
        if isinstance(node, nodes.OperatorChain):
            return self._lower_chain(node)
        if isinstance(node, nodes.UnaryOperation):
            split, operands = (
                _call_executor("apply_unary", node.symbol),
                [self._lower_expression(node.operand)],
            )
        elif isinstance(node, nodes.SequenceLiteral):
            split = _call_executor("build_sequence", node)
            operands = [
                self._lower_expression(field) for item in node.items for field in item if field is not None
            ]
        elif function := self._context.functions.resolve(node.signature):
            split = _call_executor("apply_function", function)
            operands = [
                *map(self._lower_expression, node.arguments),
                *map(_read_optional, function.free_variables),
            ]
        else:
            return ir.Expression(evaluate)  # raises the error for an undefined function
        return ir.Operation(evaluate, split, operands, node.token_index)

    def _read_variable(self, node: nodes.Name, variables: Variables) -> Any:
        value = variables.get(node.name)
        if type(value) is CarriedValue:
            raise CarriedReadError(node)
        return self._context.raise_unset_variable(node.token_index) if value is None else value

    def _lower_chain(self, chain: nodes.OperatorChain) -> ir.Expression:
        operands = [self._lower_expression(operand) for _, operand, _ in chain.steps]

        def append_steps(expression: ir.Expression, start: int) -> ir.Expression:
            for index in range(start, len(operands)):
                symbol, _, location = chain.steps[index]
                evaluate = partial(self._evaluate_prefix, chain, index + 1)
                split = _call_executor("apply_binary", symbol)
                expression = ir.Operation(evaluate, split, [expression, operands[index]], location)
            return expression

        general = append_steps(self._lower_expression(chain.first), 0)
        name_counts = Counter([node.name for node in list_subexpressions(chain) if type(node) is nodes.Name])
        repeated_names = sorted(name for name, count in name_counts.items() if count > 1)

        def fuse_counts(executor: Any, variables: Variables) -> ir.Expression:
            names = [name for name in repeated_names if type(variables.get(name)) is SymbolicSequence]
            is_at_depth_limit = self._context.depth >= self._context.settings.max_call_depth
            # In a loop the counts stay separate, so that the faces that it has passed can be marginalized.
            if not names or executor.queries.loop_tracker or is_at_depth_limit:
                return general
            executor.work.add_work(_FUSION_WORK * len(operands))
            step_count = LinearityAnalyzer(names[0], variables, self._interpreter).count_fusible_steps(chain)
            return (
                append_steps(self._fuse_prefix(chain, step_count, names[0], variables), step_count)
                if step_count
                else general
            )

        return ir.Specialization(general, fuse_counts) if repeated_names else general

    def _evaluate_prefix(self, chain: nodes.OperatorChain, step_count: int, variables: Variables) -> Any:
        if step_count < len(chain.steps):
            chain = nodes.OperatorChain(chain.first, chain.steps[:step_count])
        return self._interpreter.evaluate_expression(chain, variables)

    def _fuse_prefix(
        self, chain: nodes.OperatorChain, step_count: int, name: str, variables: Variables
    ) -> ir.Expression:
        """Return one query for a prefix of `chain` that is linear in the dice of the variable `name`."""
        evaluate = partial(self._evaluate_prefix, chain, step_count)
        offset = evaluate({**variables, name: ()})
        get_score = cache(lambda face: evaluate({**variables, name: (face,)}) - offset)

        def split(
            executor: Any, values: tuple[Any, ...], weights: StateWeights, live_mask: int
        ) -> ir.Branches:
            sums = executor.queries.sum_scores(values[0], get_score, get_score, weights, live_mask)
            return [(offset + total, each) for total, each in sums.items()]

        return ir.Operation(evaluate, split, [_read_optional(name)], chain.steps[0][2])


def _read_optional(name: str) -> ir.Expression:
    return ir.Expression(lambda variables: variables.get(name), frozenset([name]))


def _call_executor(method_name: str, *arguments: object) -> ir.Split:
    """Return a `split` that calls a method of the executor with `arguments` before its own."""
    return lambda executor, values, weights, live_mask: getattr(executor, method_name)(
        *arguments, values, weights, live_mask
    ).items()
