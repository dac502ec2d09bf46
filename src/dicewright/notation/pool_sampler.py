"""The modifiers and the scoring of a pool, applied to dice that have been rolled."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..core.errors import DiceError
from . import nodes
from .modifiers import (
    ENDLESS_EXPLOSION_MESSAGE,
    ENDLESS_REROLL_MESSAGE,
    EXTREME_OPERATORS,
    compute_kept_ranks,
    create_predicate,
    create_too_few_faces_error,
    find_condition_results,
    find_selected_indices,
    get_inherited_modifiers,
)
from .nodes import Condition, Modifier, Value


class RolledDie:
    """One die of a pool, or one total of a group. `story` shows how it reached its `value`, such as "1->4"."""

    __slots__ = ("dropped", "failure", "story", "success", "value")

    def __init__(self, value: Value) -> None:
        self.value = value
        self.story = str(value)
        self.dropped = self.success = self.failure = False

    def __repr__(self) -> str:
        return self.story + " dropped" * self.dropped + " success" * self.success + " failure" * self.failure


class PoolSampler:
    """`roll_die` rolls a new die of the pool. `get_faces` returns its ascending faces, which can be slow."""

    def __init__(self, roll_die: Callable[[], RolledDie], get_faces: Callable[[], Sequence[Value]]) -> None:
        self.roll_die, self._get_faces = roll_die, get_faces

    def apply_modifiers(self, dice: list[RolledDie], modifiers: tuple[Modifier, ...]) -> list[RolledDie]:
        """Change `dice` in place, and return them with any extra dice."""
        for index, modifier in enumerate(modifiers):
            kept_dice = [die for die in dice if not die.dropped]
            match modifier:
                case nodes.KeepByRank():
                    for die in _find_removed_dice(kept_dice, modifier):
                        die.dropped = True
                case nodes.RerollByRank():
                    for die in _find_removed_dice(kept_dice, nodes.KeepByRank(False, *modifier)):
                        self._reroll_die(die)
                case nodes.KeepByFace(is_keep, condition):
                    predicate = self._create_predicate(condition)
                    for die in kept_dice:
                        die.dropped = predicate(die.value) != is_keep
                case nodes.JointSelection(operation):
                    selected_indices = find_selected_indices(modifier, [die.value for die in kept_dice])
                    for die_index, die in enumerate(kept_dice):
                        if operation != "ro":
                            die.dropped = (die_index in selected_indices) == (operation == "p")
                        elif die_index in selected_indices:
                            self._reroll_die(die)
                case nodes.RerollDuplicates(once):
                    self._reroll_duplicates(kept_dice, once)
                case nodes.Explode():
                    dice = self._explode_dice(dice, modifier, get_inherited_modifiers(modifiers, index))
                case _:
                    self._transform_dice(kept_dice, modifier)
        return dice

    def score_dice(self, dice: list[RolledDie], scoring: nodes.PoolScoring) -> Value:
        """Return the score of the kept `dice`, and mark each success and failure."""
        if not scoring:
            return sum([die.value for die in dice])
        if isinstance(scoring, nodes.SetCount):
            face_counts = Counter(die.value for die in dice)
            for die in dice:
                die.success = face_counts[die.value] >= scoring.min_size
            return sum(count >= scoring.min_size for count in face_counts.values())
        success_predicates = [self._create_predicate((test,)) for test in scoring.success]
        is_failure = self._create_predicate(scoring.failure)
        score: Value = 0
        for die in dice:
            success_count = sum([predicate(die.value) for predicate in success_predicates])
            die.success, die.failure = success_count > 0, is_failure(die.value)
            if die.failure:
                score += -die.value if scoring.negates_failures else success_count - 1
            else:
                score += success_count if scoring.success else die.value
        return score

    def _create_predicate(self, condition: Condition) -> Callable[[Value], bool]:
        needs_faces = any(test.operator in EXTREME_OPERATORS for test in condition)
        return create_predicate(condition, self._get_faces() if needs_faces else ())

    def _reroll_die(self, die: RolledDie, should_reroll: Callable[[Value], bool] | None = None) -> None:
        """Reroll `die`, and again for as long as `should_reroll` holds."""
        stories = [die.story]
        while len(stories) == 1 or (should_reroll and should_reroll(die.value)):
            replacement = self.roll_die()
            die.value = replacement.value
            stories.append(replacement.story)
        die.story = "->".join(stories)

    def _transform_dice(self, dice: list[RolledDie], modifier: nodes.Reroll | nodes.Clamp) -> None:
        if isinstance(modifier, nodes.Clamp):
            for die in dice:
                if die.value < modifier.bound if modifier.is_minimum else die.value > modifier.bound:
                    die.value, die.story = modifier.bound, f"{die.story}->{modifier.bound}"
            return
        if not modifier.once and False not in find_condition_results(modifier.condition, self._get_faces()):
            raise DiceError(ENDLESS_REROLL_MESSAGE)
        predicate = self._create_predicate(modifier.condition)
        for die in dice:
            if predicate(die.value):
                self._reroll_die(die, None if modifier.once else predicate)

    def _reroll_duplicates(self, dice: list[RolledDie], once: bool) -> None:
        if not once:
            faces = self._get_faces()
            if len(dice) > (
                face_count := len(faces[: len(dice)] if isinstance(faces, range) else set(faces))
            ):
                raise create_too_few_faces_error(len(dice), face_count)
        seen_values: set[Value] = set()
        for die in dice:
            if die.value in seen_values:
                self._reroll_die(die, None if once else seen_values.__contains__)
            seen_values.add(die.value)

    def _explode_dice(
        self,
        dice: list[RolledDie],
        explosion: nodes.Explode,
        inherited_modifiers: list[nodes.Reroll | nodes.Clamp],
    ) -> list[RolledDie]:
        """Return `dice`, each followed by the extra dice that it explodes into."""
        predicate, remaining_count = self._create_predicate(explosion.condition), explosion.max_extra_dice
        rerolls = [
            modifier
            for modifier in inherited_modifiers
            if isinstance(modifier, nodes.Reroll) and not modifier.once
        ]
        if not explosion.once and remaining_count is None and len(rerolls) == len(inherited_modifiers):
            continuing_condition = sum((reroll.condition for reroll in rerolls), explosion.condition)
            if False not in find_condition_results(continuing_condition, self._get_faces()):
                raise DiceError(ENDLESS_EXPLOSION_MESSAGE)
        exploded_dice = []
        for die in dice:
            chain, explodes = [die], not die.dropped and predicate(die.value)
            while explodes and remaining_count != 0:
                chain[-1].story += "!"
                chain.append(extra_die := self.roll_die())
                for modifier in inherited_modifiers:
                    self._transform_dice([extra_die], modifier)
                explodes = predicate(extra_die.value) and not explosion.once
                remaining_count = remaining_count and remaining_count - 1
                if explosion.penetrate:
                    extra_die.value, extra_die.story = extra_die.value - 1, f"({extra_die.story}-1)"
            if explosion.compound and len(chain) > 1:
                die.value = sum(link.value for link in chain)
                die.story = "+".join(link.story for link in chain) + f"={die.value}"
            exploded_dice += chain[:1] if explosion.compound else chain
        return exploded_dice


def _find_removed_dice(dice: list[RolledDie], rank_filter: nodes.KeepByRank) -> list[RolledDie]:
    start, stop = compute_kept_ranks([rank_filter], len(dice))
    descending_dice = sorted(dice, key=lambda die: -die.value)
    return descending_dice[:start] + descending_dice[stop:]
