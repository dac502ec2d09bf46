"""The operations that lowered AnyDice code refers to: conditions, operators, sequence literals and calls."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from ....symbolic import ir
from ....symbolic.executor import Executor, Iteration
from ....symbolic.queries import QueryEvaluator, SymbolicSequence
from ....symbolic.roll import RollQuery
from ....symbolic.state import (
    Outcomes,
    StateWeights,
    SymbolicValue,
    Variables,
    combine_roll_masks,
    list_later_roll_masks,
    merge_weights,
)
from ....symbolic.work import UnsupportedOperationError
from ...runtime.arguments import coerce_arguments
from ...runtime.builtin_functions import Builtin
from ...runtime.function_table import Function
from ...runtime.values import (
    EMPTY_DIE,
    Dice,
    check_sequence_length,
    coerce_condition,
    coerce_loop_sequence,
    expand_sequence_item,
)
from ...syntax.nodes import SequenceLiteral
from ..interpreter import Interpreter
from .operators import SymbolicOperators, chain_outcomes
from .translator import CarriedValue, lower_function

type Values = tuple[Any, ...]

# How far `_evaluate_values` makes a value concrete.
_UNCHANGED, _SEQUENCE_TO_NUMBER, _TO_NUMBER, _MATERIALIZED = range(4)
_ARGUMENT_CONVERSIONS = {"n": _SEQUENCE_TO_NUMBER, "N": _SEQUENCE_TO_NUMBER, "d": _TO_NUMBER}
_CALL_WORK = 40


class AnyDiceExecutor(Executor):
    def __init__(
        self, interpreter: Interpreter, queries: QueryEvaluator, total_weight: int, statement_credit: int
    ) -> None:
        super().__init__(queries, total_weight, statement_credit)
        self._interpreter = interpreter
        self._context = interpreter.context
        self._operators = SymbolicOperators(queries, self._context.operators)
        self._active_functions: set[Function] = set()

    def get_merge_key(self, value: Any) -> Hashable:
        return value  # type: ignore[no-any-return]

    def list_iterations(self, sequence: Any) -> Iterator[Iteration]:
        return self._iterate_part(
            sequence if type(sequence) is SymbolicSequence else coerce_loop_sequence(sequence), 0
        )

    def _iterate_part(self, part: Any, later_mask: int) -> Iterator[Iteration]:
        if type(part) is not SymbolicSequence:
            yield from ((element, None, later_mask) for element in (part if type(part) is tuple else (part,)))
        elif part.is_descending is None:
            for subpart, subpart_mask in zip(part.parts, list_later_roll_masks(part.parts)):
                yield from self._iterate_part(subpart, later_mask | subpart_mask)
        else:
            for index in range(part.length):
                own_mask = part.roll_mask if index + 1 < part.length else 0
                yield None, partial(self._query_element, part, index), later_mask | own_mask

    def _query_element(self, sequence: Any, index: int, weights: StateWeights, live_mask: int) -> ir.Branches:
        return self.queries.sum_elements(sequence, (index,), weights, live_mask).items()

    def add_amount(self, value: Any, amount: int, weights: StateWeights) -> ir.Branches:
        return self._operators.apply_binary("+", value, amount, weights, -1).items()

    def test_condition(self, values: Values, weights: StateWeights, live_mask: int) -> Outcomes:
        [value] = values
        if type(value) is RollQuery:
            truth = self.queries.map_scores(value, "if", lambda score: +(score != 0))
            return self.queries.evaluate_number(truth, weights, live_mask)
        return {coerce_condition(() if type(value) is SymbolicSequence else value) != 0: weights}

    def apply_unary(self, symbol: str, values: Values, weights: StateWeights, live_mask: int) -> Outcomes:
        return self._operators.apply_unary(symbol, values[0], weights, live_mask)

    def apply_binary(self, symbol: str, values: Values, weights: StateWeights, live_mask: int) -> Outcomes:
        return self._operators.apply_binary(symbol, values[0], values[1], weights, live_mask)

    def _evaluate_values(
        self, values: Values, conversions: list[int], weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Return the tuples that `values` can be, each value made as concrete as its conversion requires."""
        outcomes: Outcomes = {(): weights}
        for value, conversion, later_mask in zip(values, conversions, list_later_roll_masks(values)):
            if conversion >= _TO_NUMBER or (
                conversion == _SEQUENCE_TO_NUMBER and type(value) is SymbolicSequence
            ):
                queries = self.queries
                evaluate = (
                    queries.materialize_value if conversion == _MATERIALIZED else queries.evaluate_number
                )
                outcomes = {
                    (*prefix, result): after
                    for prefix, before in outcomes.items()
                    for result, after in evaluate(
                        value, before, live_mask | later_mask | combine_roll_masks(prefix)
                    ).items()
                }
            else:
                outcomes = {(*prefix, value): before for prefix, before in outcomes.items()}
            self.work.add_work(4 * len(outcomes))
        return outcomes

    def build_sequence(
        self, node: SequenceLiteral, values: Values, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Evaluate `node`, given the `values` of all its fields that are present."""
        conversions = []
        for _, last, repeat_count in node.items:
            conversions += [_UNCHANGED] if last is None else [_TO_NUMBER] * 2
            conversions += [_TO_NUMBER] * (repeat_count is not None)

        def concatenate_items(fields: Values, rest: StateWeights) -> Outcomes:
            remaining_fields = iter(fields)
            parts: list[Any] = []
            for item in node.items:
                first = next(remaining_fields)
                last, repeat_count = (None if field is None else next(remaining_fields) for field in item[1:])
                if isinstance(first, SymbolicValue):
                    parts += [first] * len(expand_sequence_item(0, None, repeat_count))
                else:
                    parts += expand_sequence_item(first, last, repeat_count)
                check_sequence_length(len(parts))
            self.work.add_work(8 + len(parts))
            if len(parts) == 1 and type(parts[0]) is SymbolicSequence:
                return {parts[0]: rest}
            if not combine_roll_masks(parts):
                return {tuple(parts): rest}
            sequence = self.queries.get_sequence(None, tuple(parts), None)
            check_sequence_length(sequence.length)
            return {sequence: rest}

        return chain_outcomes(
            self._evaluate_values(values, conversions, weights, live_mask), concatenate_items
        )

    def apply_function(
        self, function: Function | Builtin, values: Values, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Call `function`. `values` are its arguments, followed by the values of its free variables."""
        context, parameter_types = self._context, function.parameter_types
        arguments, free_values = values[: len(parameter_types)], values[len(parameter_types) :]

        def call_concretely(values: Values, rest: StateWeights) -> Outcomes:
            return {context.call_function(function, values[: len(arguments)], values[len(arguments) :]): rest}

        if not combine_roll_masks(values) or context.depth >= context.settings.max_call_depth:
            return call_concretely(values, weights)
        if CarriedValue in map(type, free_values):
            raise UnsupportedOperationError(
                f"calls {function.display_name}, which reads what the run for an earlier roll may have changed"
            )
        rolls_dice = any(
            type(value) is Dice and kind not in "d?" for value, kind in zip(arguments, parameter_types)
        )
        is_opaque = isinstance(function, Builtin) and not function.apply_to_scalars
        # A call that rolls dice mixes its own results, and recursion needs memoization: both need concrete values.
        if rolls_dice or is_opaque or function in self._active_functions:
            conversions = [_TO_NUMBER if kind in "nNd" else _MATERIALIZED for kind in parameter_types]
            conversions += [_MATERIALIZED] * len(free_values)
            return chain_outcomes(
                self._evaluate_values(values, conversions, weights, live_mask), call_concretely
            )

        def call_symbolically(arguments: Values, rest: StateWeights) -> Outcomes:
            if not combine_roll_masks(arguments + free_values):
                return call_concretely(arguments + free_values, rest)
            coerced = list(map(self._coerce_argument, parameter_types, arguments))
            if isinstance(function, Builtin):
                return self._operators.apply_builtin(function, coerced, rest, live_mask)
            names = [*function.free_variables, *function.definition.parameters]
            return self._inline_call(function, dict(zip(names, [*free_values, *coerced])), rest, live_mask)

        conversions = [_ARGUMENT_CONVERSIONS.get(kind, _UNCHANGED) for kind in parameter_types]
        free_mask = combine_roll_masks(free_values)
        return chain_outcomes(
            self._evaluate_values(arguments, conversions, weights, live_mask | free_mask), call_symbolically
        )

    def _coerce_argument(self, parameter_type: str, value: Any) -> Any:
        if type(value) is RollQuery and parameter_type in "sS":
            return self.queries.get_sequence(None, (value,), None)
        return value if isinstance(value, SymbolicValue) else coerce_arguments(parameter_type, (value,))[0][0]

    def _inline_call(
        self, function: Function, variables: Variables, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        context = self._context
        self.work.add_work(_CALL_WORK)
        function.profile.inlined_call_count += 1
        context.depth += 1
        context.reached_depth = max(context.reached_depth, context.depth + function.has_calls)
        try:
            results = self.execute_body(function, variables, weights, live_mask)
        finally:
            context.depth -= 1
        if None in results:
            context.events.record(function, None)
            merge_weights(results, EMPTY_DIE, results.pop(None))
        return results

    def execute_body(
        self, function: Function, variables: Variables, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Return the weights of each result of `function`, where None means that it gives no result."""
        self._active_functions.add(function)
        results = self.call_function(
            lower_function(function, self._interpreter), variables, weights, live_mask
        )
        self._active_functions.remove(function)
        return dict(results)
