"""The entry point that builds and verifies a plan for a target from a set of dice."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

from .. import limits
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.errors import DiceError, LimitError, truncate_text
from ..inputs.dice_sets import DiceSet, describe_dice_set, parse_dice_set
from ..inputs.numbers import parse_integer
from ..inputs.text import coerce_text
from .execution import ExecutionState, Rolls, replay_rolls
from .factor_method import build_factor_plan
from .fewest_method import build_fewest_plan, compute_lower_bound
from .labels import format_die_name
from .plan import Plan, repeat_plan
from .table_method import build_rejection_step, find_best_throw, find_uniform_throw
from .target import PlanTarget
from .target_parser import TargetArgument, parse_plan_target
from .verify import PlanStatistics, verify_plan

METHODS = ("table", "factor", "fewest")


@dataclass(frozen=True, repr=False)
class VerifiedPlan:
    """A plan for `count` results of `target` from `dice`, which the verifier has proved exactly fair."""

    target: PlanTarget
    dice: tuple[int, ...]
    count: int
    method: str
    model: str | None  # for the fewest method: the class of plans over which this one was optimized
    plan: Plan
    batch_target: PlanTarget  # the distribution of one execution: the target, or `count` results of it
    statistics: PlanStatistics
    repeated_plan: VerifiedPlan | None = None  # the plan for one result, if this is `count` runs of it

    @property
    def reading(self) -> tuple[str, str]:
        """Sentences that state how the target and the dice were read."""
        return self.target.describe_outcomes(), describe_dice_set(self.dice)

    @property
    def expected_rolls(self) -> Fraction:
        """The mean number of single dice rolled, for all `count` results."""
        return self.statistics.expected_rolls

    @property
    def one_throw(self) -> Fraction:
        """The probability of finishing with the fewest rolls that the plan allows, so with no reroll."""
        return self.statistics.min_rolls_probability

    @cached_property
    def lower_bound(self) -> Fraction | None:
        """A bound on the expected rolls of any fair procedure; None for a batch with too many combinations."""
        try:
            joint_target = self.target.build_product(self.count) if self.count > 1 else self.target
        except LimitError:
            return None
        return run_request(lambda: compute_lower_bound(joint_target, self.dice))

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no fair procedure takes fewer rolls."""
        return self.expected_rolls == self.lower_bound

    @property
    def is_nearly_optimal(self) -> bool:
        """Whether the plan exceeds the lower bound, but by less than 10^-20 rolls."""
        return self.lower_bound is not None and 0 < (self.expected_rolls - self.lower_bound) * 10**20 < 1

    @cached_property
    def comparison(self) -> dict[str, Fraction]:
        """The expected rolls of each method that is within its limits, and of plain rejection."""
        expected_rolls = {}
        for method in (*METHODS, "rejection"):
            with suppress(LimitError):
                build = partial(_build_best_plan, self.target, self.dice, self.count, method)
                expected_rolls[method] = (
                    self if method == self.method else run_request(build)
                ).expected_rolls
        return expected_rolls

    def follow(self, rolls: Rolls = ()) -> ExecutionState:
        """Return the state after `rolls`, given in the order made: the `result`, or else the `next` die."""
        return replay_rolls(self.plan, self.batch_target, rolls)

    def __repr__(self) -> str:
        dice = ", ".join(map(format_die_name, self.dice))
        return f"<{self.target.name} from {dice} by {self.method}: {float(self.expected_rolls):.3f} rolls>"


@explain_wrong_calls
def make(
    target: TargetArgument,
    dice: DiceSet = "d6",
    method: str | None = None,
    *,
    factors: str | Iterable[int] | None = None,
    count: int | str = 1,
    dialect: str | None = None,
) -> VerifiedPlan:
    """Return an exactly fair plan to roll `target` with `dice`, such as `make("d33", "d6")`.

    `target` is a die (33 or "d33"), an expression ("2d6") or a Die, a probability ("35%", Fraction(2, 7)), or
    named results ("orc:2, elf:1", or a mapping). `method` is "table" (the default), "factor" or "fewest".
    `factors`, such as "3,11(4,3)", forces a factorisation. `count` is the number of results to make at once.
    `dialect` names the roller that an expression is written for.
    """
    method = method or ("table" if factors is None else "factor")
    if method not in METHODS:
        raise DiceError(
            f'There is no method "{truncate_text(coerce_text(method))}".', "Choose table, factor or fewest."
        )
    if factors is not None and method != "factor":
        raise DiceError(f"The {method} method does not take factors.", "Omit them, or use the factor method.")
    factor_text = None if factors is None else coerce_text(factors)
    die_sizes = parse_dice_set(
        dice, allow_counts=True
    )  # one die can be rolled twice, so counts do not matter
    result_count = parse_integer(count, "The count", 1, limits.MAX_BATCH_SIZE)
    return run_request(
        lambda: _build_best_plan(
            parse_plan_target(target, dialect), die_sizes, result_count, method, factor_text
        )
    )


def _build_best_plan(
    target: PlanTarget, dice: tuple[int, ...], count: int, method: str, factors: str | None = None
) -> VerifiedPlan:
    """Return one batch for `count` results if that saves rolls, or else the simpler `count` separate runs."""
    if count == 1 or method not in ("table", "factor"):
        return _build_batch_plan(target, dice, count, method, factors)
    batch_target, single_plan = target.build_batch(count), _build_batch_plan(target, dice, 1, method, factors)
    if factors is None:
        with suppress(LimitError):
            batch_plan = _build_batch_plan(target, dice, count, method)
            if batch_plan.expected_rolls < count * single_plan.expected_rolls:
                return batch_plan
    case_target = PlanTarget.from_range(target.name, range(target.denominator))
    plan = repeat_plan(
        _build_batch_plan(case_target, dice, 1, method, factors).plan, target.denominator, count
    )
    return VerifiedPlan(
        target, dice, count, method, None, plan, batch_target, verify_plan(plan, batch_target), single_plan
    )


def _build_batch_plan(
    target: PlanTarget, dice: tuple[int, ...], count: int, method: str, factors: str | None = None
) -> VerifiedPlan:
    """Return the plan that draws all `count` results as one outcome."""
    get_current_budget().activity = f"Planning by the {method} method"
    batch_target, model = target, None
    if count > 1:
        batch_target = target.build_product(count) if method == "fewest" else target.build_batch(count)
    if method == "fewest":
        plan, model = build_fewest_plan(batch_target, dice)
    elif method == "factor":
        plan = build_factor_plan(batch_target, dice, factors)
    else:
        find_throw = find_best_throw if method == "table" else find_uniform_throw
        plan = (build_rejection_step(batch_target, find_throw(batch_target.denominator, dice)),)
    return VerifiedPlan(
        target, dice, count, method, model, plan, batch_target, verify_plan(plan, batch_target)
    )
