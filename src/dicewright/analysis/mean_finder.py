"""The exact mean of each cell of a sweep over table notation, without the cell's own distribution."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial

from ..core.distribution.comparison import COMPARISONS, compare_distributions, compute_prefix_weights
from ..core.distribution.statistics import compute_mean
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError, PrecisionError
from ..formulas.derivation.expression import strip_rounding
from ..formulas.mean_compiler import MeanCompiler, MeanFunction
from ..notation import nodes
from ..notation.nodes import Node
from ..notation.template import NotationTemplate


class MeanFinder:
    """Finds the means of `template` until a part of it is rounded. `is_chance` says that it is a comparison."""

    def __init__(self, template: NotationTemplate) -> None:
        expression, self._evaluator = template.expression, template.evaluator
        tree = strip_rounding(expression.tree)
        self.notes, self.is_chance = template.notes, isinstance(tree, nodes.Comparison)
        self._compute_mean: MeanFunction | None
        if expression.needs_values:
            self._compute_mean = None
        elif self.is_chance:
            self._compute_mean = partial(self._compute_leaf_mean, tree)
        else:
            compiler = MeanCompiler(self._evaluator.evaluate_tree, self._compute_leaf_mean)
            self._compute_mean = compiler.compile_shortcut(tree)

    def find_mean(self, values: Mapping[str, int]) -> Fraction | None:
        """Return the mean for `values`, or None if the template must be evaluated, for its odds or its error."""
        try:
            return self._compute_mean(values) if self._compute_mean else None
        except DiceError:
            return None

    def _compute_leaf_mean(self, node: Node, values: Mapping[str, int]) -> Fraction:
        if not isinstance(node, nodes.Comparison):
            return compute_mean(self._compute_exact_distribution(node, values))
        left = self._compute_exact_distribution(node.left, values)
        right = self._compute_exact_distribution(node.right, values)
        if right.total > 1:
            return compute_mean(compare_distributions(left, node.operator, right))
        # The cells of all thresholds share `left` and its cumulative weights.
        [(less, at_most)] = compute_prefix_weights(left, [right.min])
        holds = COMPARISONS[node.operator]
        weight = holds(0, 1) * less + holds(0, 0) * (at_most - less) + holds(1, 0) * (left.total - at_most)
        return Fraction(weight, left.total)

    def _compute_exact_distribution(self, node: Node, values: Mapping[str, int]) -> Distribution:
        if (distribution := self._evaluator.evaluate_tree(node, values)).support is not None:
            self._compute_mean = None  # or this part could be computed twice for each cell
            raise PrecisionError
        return distribution
