"""AnyDice's operators and built-in functions on symbolic values. Each makes the coarsest query that decides it.

A symbolic number is a `RollQuery` on a single die, with a score for each face.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from ....core.distribution.comparison import COMPARISONS
from ....core.errors import DiceError
from ....symbolic.queries import QueryEvaluator, SymbolicSequence, create_score_query
from ....symbolic.roll import RollQuery
from ....symbolic.state import Outcomes, StateWeights, SymbolicValue, get_roll_mask, merge_weights
from ...runtime.builtin_functions import Builtin
from ...runtime.operators import Operators
from ...runtime.scalar_operators import SWAPPED_COMPARISONS, get_element
from ...runtime.values import Dice
from ...syntax.nodes import ARGUMENT_PLACEHOLDER

_MAX_SCORE_PAIRS = 200  # when two numbers from one die are combined without evaluating either


def chain_outcomes(outcomes: Outcomes, continuation: Callable[[Any, StateWeights], Outcomes]) -> Outcomes:
    """Apply `continuation` to each value and its weights, and merge the equal results."""
    merged: Outcomes = {}
    for value, before in outcomes.items():
        for result, after in continuation(value, before).items():
            merge_weights(merged, result, after)
    return merged


class SymbolicOperators:
    def __init__(self, queries: QueryEvaluator, concrete_operators: Operators) -> None:
        self._queries = queries
        self._concrete = concrete_operators

    def apply_binary(
        self, symbol: str, left: Any, right: Any, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        is_left_symbolic, is_right_symbolic = (
            isinstance(left, SymbolicValue),
            isinstance(right, SymbolicValue),
        )
        if not is_left_symbolic and not is_right_symbolic:
            return {self._concrete.apply_binary(symbol, left, right): weights}
        queries, types = self._queries, (type(left), type(right))

        def evaluate_left(evaluate: Callable[..., Outcomes] = queries.evaluate_number) -> Outcomes:
            values = evaluate(left, weights, live_mask | get_roll_mask(right))
            return chain_outcomes(
                values, lambda value, rest: self.apply_binary(symbol, value, right, rest, live_mask)
            )

        def evaluate_right(evaluate: Callable[..., Outcomes] = queries.evaluate_number) -> Outcomes:
            values = evaluate(right, weights, live_mask | get_roll_mask(left))
            return chain_outcomes(
                values, lambda value, rest: self.apply_binary(symbol, left, value, rest, live_mask)
            )

        if symbol == "d":
            return evaluate_left() if is_left_symbolic else evaluate_right(queries.materialize_value)
        if symbol == "@" and type(right) is SymbolicSequence and type(left) is not Dice:
            if is_left_symbolic:
                return evaluate_left(queries.materialize_value)
            indices = [position - 1 for position in left] if type(left) is tuple else [left - 1]
            return queries.sum_elements(right, indices, weights, live_mask)
        if symbol == "@" and type(left) is SymbolicSequence:
            if type(right) is not tuple:
                return evaluate_left(queries.materialize_value)
            return queries.sum_scores(
                left, ("@", right), lambda face: get_element(face, right), weights, live_mask
            )
        if Dice in types or (symbol not in COMPARISONS and SymbolicSequence in types):
            return (
                evaluate_left()
                if type(left) is SymbolicSequence or not is_right_symbolic
                else evaluate_right()
            )
        if SymbolicSequence not in types:
            function = partial(self._concrete.apply_binary, symbol)
            return self._combine_numbers(symbol, function, left, right, weights, live_mask)
        if RollQuery in types:
            return evaluate_left() if type(left) is RollQuery else evaluate_right()
        return self._compare_sequence(symbol, left, right, weights, live_mask)

    def _compare_sequence(
        self, symbol: str, left: Any, right: Any, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Count the matches of a sequence against a number, or compare two sequences lexicographically."""
        if type(left) is int:
            symbol, left, right = SWAPPED_COMPARISONS[symbol], right, left
        compare = COMPARISONS[symbol]
        if type(right) is int:
            return self._queries.sum_scores(
                left, (symbol, right), lambda face: +compare(face, right), weights, live_mask, (right, right)
            )
        signs = self._queries.compare_sequences(left, right, weights, live_mask)
        return chain_outcomes(signs, lambda sign, rest: {+compare(sign, 0): rest})

    def _combine_numbers(
        self,
        name: Hashable,
        function: Callable[[Any, Any], Any],
        left: Any,
        right: Any,
        weights: StateWeights,
        live_mask: int,
    ) -> Outcomes:
        """Apply `function`, identified by `name`. The result stays symbolic if it depends on one die only."""
        queries = self._queries
        if type(left) is not RollQuery and type(right) is not RollQuery:
            return {function(left, right): weights}
        try:
            if type(right) is not RollQuery:
                return {
                    queries.map_scores(
                        left, (name, None, right), lambda score: function(score, right)
                    ): weights
                }
            if type(left) is not RollQuery:
                return {queries.map_scores(right, (name, left, None), partial(function, left)): weights}
            if (
                left.roll is right.roll
                and (pair_count := len(left.scores) * len(right.scores)) <= _MAX_SCORE_PAIRS
            ):
                queries.work.add_work(pair_count >> 2)
                scores = [
                    (function(left_score, right_score), left_mask & right_mask)
                    for left_score, left_mask in left.scores
                    for right_score, right_mask in right.scores
                    if left_mask & right_mask
                ]
                return {create_score_query(left.roll, scores): weights}
        except DiceError:
            pass  # the face that fails may be impossible on this path
        combine = partial(self._combine_numbers, name, function)
        if type(right) is not RollQuery or (
            type(left) is RollQuery and len(left.scores) <= len(right.scores)
        ):
            values = queries.evaluate_number(left, weights, live_mask | get_roll_mask(right))
            return chain_outcomes(values, lambda value, rest: combine(value, right, rest, live_mask))
        values = queries.evaluate_number(right, weights, live_mask | get_roll_mask(left))
        return chain_outcomes(values, lambda value, rest: combine(left, value, rest, live_mask))

    def apply_unary(self, symbol: str, operand: Any, weights: StateWeights, live_mask: int) -> Outcomes:
        if symbol == "d":
            return self.apply_binary("d", 1, operand, weights, live_mask)
        if symbol == "+":
            return {operand: weights}
        function: Callable[[Any], Any] = partial(self._concrete.apply_unary, symbol)
        if type(operand) is RollQuery:
            return {self._queries.map_scores(operand, symbol, function): weights}
        if type(operand) is SymbolicSequence and symbol == "#":
            return {operand.length: weights}
        values = self._queries.evaluate_number(operand, weights, live_mask)
        return chain_outcomes(values, lambda value, rest: {function(value): rest})

    def apply_builtin(
        self, builtin: Builtin, values: list[Any], weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Call a built-in function that has `apply_to_scalars`, where at least one of `values` is symbolic."""
        queries, first = self._queries, values[0]
        match name := builtin.signature[builtin.signature[0] == ARGUMENT_PLACEHOLDER]:
            case "count":
                return self._count_equal_pairs(first, values[1], weights, live_mask)
            case "contains":
                counts = self._count_equal_pairs(values[1], first, weights, live_mask)
                return chain_outcomes(counts, lambda count, rest: {min(count, 1): rest})
            case "sort":
                return {
                    queries.get_sequence(
                        first.roll, first.parts, self._concrete.settings.highest_first
                    ): weights
                }
            case "reverse":
                return {self._reverse_sequence(first): weights}
            case "absolute":
                return {queries.map_scores(first, name, abs): weights}
        assert builtin.apply_to_scalars is not None
        return self._combine_numbers(name, builtin.apply_to_scalars, first, values[1], weights, live_mask)

    def _count_equal_pairs(
        self, targets: Any, sequence: Any, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        if isinstance(targets, SymbolicValue):
            if isinstance(sequence, SymbolicValue):
                values = self._queries.materialize_value(targets, weights, live_mask | sequence.roll_mask)
                return chain_outcomes(
                    values, lambda value, rest: self._count_equal_pairs(value, sequence, rest, live_mask)
                )
            targets, sequence = sequence, targets
        targets = targets if type(targets) is tuple else (targets,)
        if type(sequence) is not SymbolicSequence:
            sequence = self._queries.get_sequence(None, (sequence,), None)
        face_range = (min(targets), max(targets)) if targets else None
        get_score = targets.count if len(targets) < 16 else Counter(targets).__getitem__
        return self._queries.sum_scores(
            sequence, ("count", targets), get_score, weights, live_mask, face_range
        )

    def _reverse_sequence(self, value: Any) -> Any:
        if type(value) is not SymbolicSequence:
            return value
        if value.is_descending is None:
            return self._queries.get_sequence(
                None, tuple(map(self._reverse_sequence, value.parts[::-1])), None
            )
        return self._queries.get_sequence(value.roll, value.parts, not value.is_descending)
