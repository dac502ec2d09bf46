"""An expression that is parsed once and evaluated for many values of its parameters."""

from collections.abc import Hashable, Iterable, Mapping
from math import inf

from .. import limits
from ..api.dice import Die
from ..api.output import Output
from ..core.budget import get_current_budget, run_request
from ..core.distribution import statistics
from ..core.distribution.weights import Distribution
from ..core.errors import PrecisionError
from ..core.ops.convolution import compute_convolution_power
from ..inputs.parameters import create_missing_parameter_error
from . import nodes
from .dialect_resolution import ParsedExpression, parse_expression, parse_with_scope
from .evaluator import Evaluator
from .keep_table import KeepTable
from .modifiers import relates_dice
from .nodes import Node
from .operand_parser import convert_to_node
from .scanner import ParameterScope
from .traversal import (
    find_operands,
    find_parameter_spans,
    get_repeated_expression,
    has_dice,
    iterate_children,
    iterate_nodes,
)

_ATOMS = nodes.Number, nodes.Parameter
_ENTRY_OVERHEAD_BITS = 4096  # the key and the objects of one cache entry
_OUTCOME_OVERHEAD_BITS = 1024  # an outcome in a mapping and in the cumulative weights


def find_parameters(text: str, dialect: str | None = None, given_names: Iterable[str] = ()) -> list[str]:
    """Return the parameters that `text` reads, in order of first use, whether or not they are in `given_names`."""
    return list(NotationTemplate(text, dialect, given_names).parameter_defaults)


class NotationTemplate:
    """The table notation `text`, in which `given_names` are parameters. A syntax error is raised at construction.

    Evaluations share the distribution of each subtree for as long as the parameters that it reads do not change.
    """

    def __init__(self, text: str, dialect: str | None = None, given_names: Iterable[str] = ()) -> None:
        scope = ParameterScope(dict.fromkeys(given_names))
        self._dialect = dialect
        self.expression = run_request(lambda: parse_with_scope(text, dialect, scope))
        self._spans = self.expression.parameter_spans
        self.evaluator = _MemoizingEvaluator(self.expression)
        self.name = self.expression.name
        self.notes = self.expression.notes
        self.parameter_defaults: dict[str, int | None] = dict.fromkeys(self._spans)

    def evaluate(self, values: Mapping[str, int]) -> Output:
        """Return the Output for `values`, of which the text may read only some. Requires a request."""
        values = self._select_values(values)
        try:
            return self._compute_output(values)
        except PrecisionError:  # a budget of its own keeps the higher precision from later evaluations
            return run_request(lambda: self._compute_output(values))

    def _compute_output(self, values: dict[str, int]) -> Output:
        expression = self._resolve_reading(values)
        distribution = self.evaluator.evaluate_tree(expression.tree, values)
        statistics.check_moment_precision(distribution)
        die = Die.from_distribution(distribution, lambda: expression.compute_distribution(values))
        return Output(self.name, die, self.notes if expression is self.expression else expression.notes)

    def count_dice(self, values: Mapping[str, int]) -> int:
        """Return the number of dice rolled before rerolls and explosions. A rolled count counts as its maximum."""
        values = self._select_values(values)

        def count_node_dice(node: Node) -> int:
            if not isinstance(node, nodes.Dice):
                return sum(map(count_node_dice, iterate_children(node)))
            dice_count = self.evaluator.evaluate_tree(node.dice_count, values).max
            dice_count = limits.MAX_SAMPLED_DICE if dice_count == inf else int(dice_count)
            if (expression := get_repeated_expression(node)) is not None:
                return count_node_dice(node.dice_count) + dice_count * count_node_dice(expression)
            return dice_count + sum(map(count_node_dice, iterate_children(node)))

        return run_request(lambda: count_node_dice(self.expression.tree))

    def _select_values(self, values: Mapping[str, int]) -> dict[str, int]:
        try:
            return {name: values[name] for name in self._spans}
        except KeyError as error:
            name = error.args[0]
        raise self.expression.source.locate_error(create_missing_parameter_error(name), *self._spans[name])

    def _resolve_reading(self, values: Mapping[str, int]) -> ParsedExpression:
        """Return the reading for `values`: `3d6>=T` compares the total if T is 10, and is ambiguous if T is 4."""
        if not self.expression.needs_values:
            return self.expression
        expression = parse_expression(self.expression.source.text, self._dialect, values)
        return self.expression if expression.tree == self.expression.tree else expression


class _MemoizingEvaluator(Evaluator):
    """Caches the distribution of each subtree of `expression` by the values of the parameters that it reads."""

    def __init__(self, expression: ParsedExpression) -> None:
        super().__init__(expression.source)
        self._cache: dict[Hashable, Distribution] = {}
        self._cached_bits = 0
        self._keep_table = KeepTable()
        # The nodes that have entries live as long as this object, so their ids are never reused.
        subtrees = [node for node in iterate_nodes(expression.tree) if not isinstance(node, _ATOMS)]
        self._single_dice = {
            id(node): node._replace(dice_count=nodes.Number(1))
            for node in subtrees
            if isinstance(node, nodes.Dice) and has_independent_dice(node)
        }
        self._keep_operands = {id(node): _get_keep_operands(node) for node in subtrees}
        parameter_count = len(expression.parameter_spans)
        self._names_by_id = {
            id(node): names
            for node in (*subtrees, *self._single_dice.values())
            if len(names := find_parameter_spans(node)) < parameter_count  # any other never recurs
        }

    def evaluate_node(self, node: Node) -> Distribution:
        compute = self._compute_dice if type(node) is nodes.Dice else super().evaluate_node
        if (names := self._names_by_id.get(id(node))) is None:
            return compute(node)
        budget = get_current_budget()
        key = id(node), budget.bits, budget.exact, *[self.parameters[name] for name in names]
        if (distribution := self._cache.get(key)) is None:
            distribution = compute(node)
            outcome_bits = 3 * distribution.total.bit_length() + _OUTCOME_OVERHEAD_BITS
            bit_count = _ENTRY_OVERHEAD_BITS + distribution.size * outcome_bits
            self._cached_bits += bit_count
            if self._cached_bits > limits.MAX_TEMPLATE_CACHE_BITS:
                self._cache, self._cached_bits = {}, bit_count
            self._cache[key] = distribution
        return distribution

    def _compute_dice(self, node: Node) -> Distribution:
        """Return the distribution of `node`, from results that other numbers of dice share where it has any."""
        match node:
            case nodes.Dice(nodes.Parameter(name)) if (
                id(node) in self._single_dice and self.parameters[name] > 0
            ):
                return compute_convolution_power(
                    self.evaluate_node(self._single_dice[id(node)]), self.parameters[name]
                )
            case nodes.Dice(_, _, (nodes.KeepByRank(is_keep, is_highest),)) if (
                operands := self._keep_operands.get(id(node))
            ):
                dice_count, side_count, selected_count = [
                    self.parameters[operand] if isinstance(operand, str) else operand for operand in operands
                ]
                kept_count = min(selected_count, dice_count) if is_keep else dice_count - selected_count
                if kept_sum := self._keep_table.compute_kept_sum(
                    dice_count, side_count, kept_count, is_keep == is_highest
                ):
                    return kept_sum
        return super().evaluate_node(node)


def has_independent_dice(dice: nodes.Dice) -> bool:
    """Return whether `dice` is a sum of independent equal terms: no modifier and no rolled number relates them."""
    return (
        isinstance(dice.sides, (*_ATOMS, nodes.FaceList))
        and not isinstance(dice.scoring, nodes.SetCount)
        and not any(map(relates_dice, dice.modifiers))
        and not any(map(has_dice, find_operands(dice)))
    )


def _get_keep_operands(node: Node) -> list[int | str]:
    """Return the numbers of dice, sides and selected dice of a plain keep or drop, as integers or parameter names.

    Return none unless at least two are parameters, as only then do evaluations share states of the KeepTable.
    """
    match node:
        case nodes.Dice(dice_count, sides, (nodes.KeepByRank(_, _, selected_count),), None):
            atoms = [
                part[0]
                for part in (dice_count, sides, convert_to_node(selected_count))
                if isinstance(part, _ATOMS)
            ]
            operands = [atom for atom in atoms if isinstance(atom, int | str)]
            if len(operands) == 3 and sum(isinstance(operand, str) for operand in operands) > 1:
                return operands
    return []
