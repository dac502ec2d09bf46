"""A linear combination of counts of one roll is a single query, in which each die scores independently.

`(ROLL >= 8) + (ROLL = 10) - (ROLL = 1)` then has one path per total instead of one per triple of counts.
"""

from typing import NamedTuple

from ....core.distribution.comparison import COMPARISONS
from ....symbolic.state import Variables, combine_roll_masks
from ...runtime.builtin_functions import BUILTIN_FUNCTIONS
from ...runtime.values import Dice
from ...syntax.nodes import ARGUMENT_PLACEHOLDER, Call, Expression, Name, OperatorChain
from ..interpreter import Interpreter

_COUNT_BUILTIN = BUILTIN_FUNCTIONS["count", ARGUMENT_PLACEHOLDER, "in", ARGUMENT_PLACEHOLDER]
# How an expression depends on the roll: not at all, as itself, as one sum over its dice, as several, or otherwise.
_NUMBER, _SEQUENCE, _ROLL, _ONE_SUM, _SEVERAL_SUMS, _NONLINEAR = range(6)


class LinearityAnalyzer(NamedTuple):
    """Classifies expressions by how they depend on the symbolic sequence in the variable `roll_name`."""

    roll_name: str
    variables: Variables
    interpreter: Interpreter

    def count_fusible_steps(self, chain: OperatorChain) -> int:
        """Return the number of steps in the longest prefix of `chain` that adds up several sums over the roll."""
        classes = self._classify_prefixes(chain)
        return max((index for index, each in enumerate(classes) if each == _SEVERAL_SUMS), default=0)

    def _classify_prefixes(self, chain: OperatorChain) -> list[int]:
        classes = [self._classify_expression(chain.first)]
        for symbol, operand, _ in chain.steps:
            if classes[-1] == _NONLINEAR:
                break
            classes.append(_classify_operation(classes[-1], symbol, self._classify_expression(operand)))
        return classes

    def _classify_expression(self, node: Expression) -> int:
        functions = self.interpreter.context.functions
        if not combine_roll_masks(map(self.variables.get, functions.find_read_variables(node))):
            value = self.interpreter.evaluate_expression(node, self.variables)
            return _NONLINEAR if type(value) is Dice else _NUMBER if type(value) is int else _SEQUENCE
        if type(node) is Name:
            return _ROLL if node.name == self.roll_name else _NONLINEAR
        if type(node) is Call and functions.resolve(node.signature) is _COUNT_BUILTIN:
            lower, higher = sorted(map(self._classify_expression, node.arguments))
            return _ONE_SUM if lower < higher == _ROLL else _NONLINEAR
        return self._classify_prefixes(node)[-1] if type(node) is OperatorChain else _NONLINEAR


def _classify_operation(left: int, symbol: str, right: int) -> int:
    lower, higher = sorted((left, right))
    if symbol in COMPARISONS:
        return _ONE_SUM if (lower, higher) == (_NUMBER, _ROLL) else _NONLINEAR
    if higher == _NONLINEAR or symbol not in "+-*" or (symbol == "*" and lower >= _ROLL):
        return _NONLINEAR
    return _SEVERAL_SUMS if lower >= _ROLL else max(higher, _ONE_SUM) if higher >= _ROLL else _NUMBER
