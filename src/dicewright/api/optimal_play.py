"""Optimal play: which dice to hold and which to reroll, by backward induction from the last roll."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb, lcm, prod
from typing import Any

from .. import limits
from ..core.budget import format_count, get_current_budget, run_request
from ..core.distribution.ordering import is_number, sort_outcomes
from ..core.distribution.rational import normalize_outcome
from ..core.distribution.statistics import convert_to_float
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, LimitError, truncate_repr
from ..core.ops.pushforward import OutcomeFunction
from ..core.ops.validation import validate_integer
from . import callbacks
from .dice import Die, Pool
from .usage_errors import explain_wrong_calls


class _HoldGraph:
    """Every sub-multiset of the dice that a player can hold, indexed in ascending order of size.

    A slot is one face of one distinct die, and a hold is a tuple of slots. Its key is an integer with one digit
    for each slot, so that adding or removing a die is an addition. A hold of all the dice is a roll.
    """

    def __init__(self, dice: list[Distribution]) -> None:
        budget = get_current_budget()
        die_faces = [tuple(distribution.weights.items()) for distribution in dice]
        die_counts = Counter(die_faces)
        hold_count = prod(
            comb(len(faces) + count, min(count, len(faces))) for faces, count in die_counts.items()
        )
        if hold_count > limits.MAX_HOLD_COMBINATIONS:
            raise LimitError(
                f"There are {format_count(hold_count)} ways to hold these dice, "
                f"and the limit is {limits.MAX_HOLD_COMBINATIONS:,}.",
                "Merge the faces that score alike with `map`, or use fewer dice.",
            )
        key_bits = sum(map(len, die_counts)) * (len(dice) + 1).bit_length()
        budget.check_allocation(hold_count, 64 * len(dice) + key_bits)
        self.total = prod(distribution.total for distribution in dice)
        self.slot_faces: list[Outcome] = []
        self.slot_keys: list[int] = []
        slots_by_die = {}
        # (slots, key, the slot keys and total weight of one die that is not held, or None)
        holds: list[tuple[tuple[int, ...], int, Any]] = [((), 0, None)]
        for faces, die_count in die_counts.items():
            slots = range(len(self.slot_faces), len(self.slot_faces) + len(faces))
            self.slot_faces += [face for face, _ in faces]
            self.slot_keys += [(len(dice) + 1) ** slot for slot in slots]
            slots_by_die[faces] = dict(zip(self.slot_faces[slots.start :], slots))
            key_weights = [(self.slot_keys[slot], weight) for slot, (_, weight) in zip(slots, faces)]
            free_die = key_weights, sum(weight for _, weight in faces)
            group_holds = [
                (held, sum(map(self.slot_keys.__getitem__, held)), free_die if size < die_count else None)
                for size in range(die_count + 1)
                for held in combinations_with_replacement(slots, size)
            ]
            holds = [
                (held + group_held, key + group_key, die or group_die)
                for held, key, die in holds
                for group_held, group_key, group_die in group_holds
            ]
            budget.check()
        holds.sort(key=lambda hold: len(hold[0]))
        self.holds = [held for held, _, _ in holds]
        self.die_slots = [slots_by_die[faces] for faces in die_faces]
        self.indices = indices = {key: index for index, (_, key, _) in enumerate(holds)}
        self.roll_indices = [index for index, (_, _, die) in enumerate(holds) if die is None]
        self.successors = []  # for each hold that is not a roll: the weighted holds after one more die, and their total
        self.predecessors = []  # for each hold: the holds with one die fewer
        for held, key, die in holds:
            self.predecessors.append([indices[key - self.slot_keys[slot]] for slot in set(held)])
            if die:
                self.successors.append(
                    ([(indices[key + slot_key], weight) for slot_key, weight in die[0]], die[1])
                )
            budget.check()

    def get_faces(self, index: int) -> tuple[Outcome, ...]:
        """Return the faces of the hold at `index`, in descending order."""
        return tuple(sort_outcomes([self.slot_faces[slot] for slot in self.holds[index]])[::-1])

    def compute_expected_values(self, roll_values: dict[int, int]) -> list[int]:
        """Return the expected value of each hold once the other dice are rolled, times `total`."""
        get_current_budget().check_allocation(
            len(self.holds), max(map(abs, roll_values.values())).bit_length()
        )
        values = [0] * len(self.successors) + [value * self.total for value in roll_values.values()]
        for index in reversed(range(len(self.successors))):
            successors, die_total = self.successors[index]
            values[index] = sum([values[successor] * weight for successor, weight in successors]) // die_total
        return values

    def select_best_holds(self, values: list[int]) -> dict[int, int]:
        """Return the index of the best hold for each roll. Of holds with equal `values` it is the largest."""
        best = list(zip(values, range(len(values))))
        for index, predecessors in enumerate(self.predecessors):
            best[index] = max([best[index], *[best[predecessor] for predecessor in predecessors]])
        return {roll_index: best[roll_index][1] for roll_index in self.roll_indices}


class Play:
    """The optimal strategy for a number of rerolls, and its result. `best_play` creates it."""

    value: Fraction
    """The mean score; for a score that is true or false, the probability of success."""

    def __init__(self, dice: list[Distribution], score: OutcomeFunction, rerolls: int) -> None:
        self._graph = graph = _HoldGraph(dice)
        get_current_budget().check_allocation(rerolls, 64 * len(graph.roll_indices))
        self._scores = {index: _validate_score(score(graph.get_faces(index))) for index in graph.roll_indices}
        scale = lcm(*{value.denominator for value in self._scores.values()})
        roll_values = {
            index: value.numerator * (scale // value.denominator) for index, value in self._scores.items()
        }
        # For 1, 2, ... rerolls left: the best hold of each roll.
        self._policies: list[dict[int, int]] = []
        for _ in range(rerolls):
            hold_values = graph.compute_expected_values(roll_values)
            self._policies.append(graph.select_best_holds(hold_values))
            roll_values = {roll_index: hold_values[index] for roll_index, index in self._policies[-1].items()}
        self.value = Fraction(
            graph.compute_expected_values(roll_values)[0], scale * graph.total ** (rerolls + 1)
        )

    def hold(self, roll: Sequence[Outcome], rerolls: int | None = None) -> tuple[Outcome, ...]:
        """Return the faces of `roll` to hold with `rerolls` left, by default all. `roll` is in the pool's order."""
        graph, reroll_count = self._graph, len(self._policies)
        rerolls = reroll_count if rerolls is None else validate_integer(rerolls, "The number of rerolls")
        if rerolls > reroll_count:
            raise DiceError(f"This play has {reroll_count} rerolls, not {rerolls}.")
        try:
            slots = [face_slots[face] for face_slots, face in zip(graph.die_slots, roll, strict=True)]
        except KeyError, ValueError, TypeError:
            raise DiceError(
                f"{truncate_repr(roll)} is not a roll of this pool.", "Give one face for each die, in order."
            ) from None
        roll_index = graph.indices[sum(graph.slot_keys[slot] for slot in slots)]
        held_slots = graph.holds[self._policies[rerolls - 1][roll_index] if rerolls else roll_index]
        # Of equal dice that show the same face, the first ones are held.
        return tuple(
            face
            for index, (slot, face) in enumerate(zip(slots, roll))
            if slots[:index].count(slot) < held_slots.count(slot)
        )

    @cached_property
    def score(self) -> Die:
        """The distribution of the final score."""
        return Die.from_operation(self._compute_score_distribution)

    def _compute_score_distribution(self) -> Distribution:
        graph = self._graph
        weights = {0: 1}
        for policy in [*reversed(self._policies), self._scores]:
            hold_weights = [weights.get(index, 0) * graph.total for index in range(len(graph.holds))]
            for index, (successors, die_total) in enumerate(graph.successors):
                for successor, weight in successors:
                    hold_weights[successor] += hold_weights[index] // die_total * weight
            weights = {}
            for roll_index, target in policy.items():  # type: ignore[attr-defined]
                if hold_weights[roll_index]:
                    weights[target] = weights.get(target, 0) + hold_weights[roll_index]
            get_current_budget().check()
        return Distribution.from_weights(weights)

    def __repr__(self) -> str:
        return f"<Play with {len(self._policies)} rerolls, worth {convert_to_float(self.value):.6g}>"


@explain_wrong_calls
def best_play(pool: Pool, score: OutcomeFunction, rerolls: int = 1) -> Play:
    """Return the strategy that maximises the mean of `score(roll)`, where `roll` is a tuple in descending order.

    The player rolls `pool` and then, `rerolls` times, holds any dice and rolls the others. A held die may be
    rolled in a later round.
    """
    if not isinstance(pool, Pool | Die):
        raise DiceError(f"`pool` must be a pool of dice; got {truncate_repr(pool)}.")
    pool, rerolls = Pool(pool), validate_integer(rerolls, "The number of rerolls")
    if (groups := pool._get_groups()) is None:
        raise DiceError(
            "`pool` must be a pool of dice that has not been changed.", "Keep or drop dice in `score`."
        )
    if any(die.error for die, _ in groups):
        raise LimitError("Best play needs exact dice.", "Give an explosion a depth, or use smaller dice.")
    get_current_budget().check_allocation(pool.size, 64 * pool.size)  # there is a hold of every size
    dice = [die.distribution for die, count in groups for _ in range(count)]
    return run_request(lambda: Play(dice, callbacks.unpack_arguments(score), rerolls))


def _validate_score(score: Any) -> Fraction | int:
    """Return `score` as an exact number, or raise DiceError."""
    number: Fraction | int = normalize_outcome(score)
    if not is_number(number):
        raise DiceError(f"A score must be a number, or true or false; got {truncate_repr(score)}.")
    return number
