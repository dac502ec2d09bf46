"""The meaning of conditions and modifiers, for the parser, the evaluator and the sampler."""

from collections.abc import Callable, Sequence

from .. import limits
from ..core.distribution.comparison import COMPARISONS
from ..core.errors import DiceError, LimitError
from ..core.ops.piecewise import PiecewiseFunction, get_breakpoints
from . import nodes
from .nodes import Condition, Modifier, Value
from .operators import check_count

NEGATED_OPERATORS = {
    "<": ">=",
    "<=": ">",
    "=": "!=",
    "!=": "=",
    ">=": "<",
    ">": "<=",
    "even": "odd",
    "odd": "even",
}
EXTREME_OPERATORS = "highest", "lowest"
ENDLESS_REROLL_MESSAGE = "Every face is rerolled, so the rolling would never stop."
ENDLESS_EXPLOSION_MESSAGE = "Every face explodes, so the rolling would never stop."


def create_predicate(condition: Condition, faces: Sequence[Value] = ()) -> Callable[[Value], bool]:
    """Return a function that tells whether a value meets `condition`, on a die with the ascending `faces`."""
    if len(condition) != 1:
        predicates = [create_predicate((test,), faces) for test in condition]
        return PiecewiseFunction(
            lambda value: any(predicate(value) for predicate in predicates), get_breakpoints(*predicates)
        )
    operator, threshold = condition[0].operator, condition[0].threshold
    if operator in ("even", "odd"):
        return lambda value: value % 2 == (operator == "odd")
    if operator in EXTREME_OPERATORS:
        extreme_face = faces[-1 if operator == "highest" else 0]
        if isinstance(extreme_face, float):
            raise DiceError(f"This die has no {operator} face.", "Give a condition, as in sum(d6!)!>=12.")
        return PiecewiseFunction(lambda value: value == extreme_face, [extreme_face])
    compare = COMPARISONS[operator]
    return PiecewiseFunction(lambda value: compare(value, threshold), [threshold])


def sample_faces(condition: Condition, faces: Sequence[Value]) -> Sequence[Value]:
    """Return enough of `faces` to show every result of `condition`. A range of any size takes constant time."""
    if not isinstance(faces, range):
        return faces
    boundaries = faces[0], faces[-1], *(test.threshold for test in condition)
    return [face for boundary in boundaries for face in range(boundary - 2, boundary + 3) if face in faces]


def find_condition_results(condition: Condition, faces: Sequence[Value]) -> set[bool]:
    """Return a set with True if any of `faces` meets `condition`, and with False if any does not."""
    return set(map(create_predicate(condition, faces), sample_faces(condition, faces)))


def relates_dice[T](modifier: Modifier[T]) -> bool:
    """Return whether the effect of `modifier` on one die depends on the other dice."""
    if isinstance(modifier, nodes.Explode):
        return modifier.max_extra_dice is not None
    return isinstance(
        modifier, nodes.KeepByRank | nodes.RerollByRank | nodes.RerollDuplicates | nodes.JointSelection
    )


def get_inherited_modifiers(modifiers: tuple[Modifier, ...], index: int) -> list[nodes.Reroll | nodes.Clamp]:
    """Return the modifiers that apply to each extra die of the explosion `modifiers[index]`."""
    explosion = modifiers[index]
    if not (isinstance(explosion, nodes.Explode) and explosion.inherits_modifiers):
        return []
    return [modifier for modifier in modifiers[:index] if isinstance(modifier, nodes.Reroll | nodes.Clamp)]


def compute_kept_ranks(filters: Sequence[nodes.KeepByRank], dice_count: int) -> tuple[int, int]:
    """Return the ranks `start, stop` that `filters` leave of `dice_count` dice. Rank 0 is the highest die."""
    start, stop = 0, dice_count
    for is_keep, is_highest, selected_count in filters:
        selected_count = min(selected_count, stop - start)
        dropped_count = stop - start - selected_count if is_keep else selected_count
        start, stop = (
            (start, stop - dropped_count) if is_keep == is_highest else (start + dropped_count, stop)
        )
    return start, stop


def find_selected_indices(selection: nodes.JointSelection, values: Sequence[Value]) -> set[int]:
    """Return the indices of the `values` that any selector of `selection` takes."""
    indices, selected_indices = range(len(values)), set[int]()
    for selector in selection.selectors:
        if isinstance(selector, nodes.KeepByRank):
            ranked_indices = sorted(indices, key=values.__getitem__, reverse=selector.is_highest)
            selected_indices.update(ranked_indices[: selector.dice_count])
        else:
            predicate = create_predicate(selector.condition)
            selected_indices.update(index for index in indices if predicate(values[index]))
    return selected_indices


def check_modifier_counts(modifiers: tuple[Modifier, ...], scoring: nodes.PoolScoring) -> None:
    """Raise DiceError if a number of dice in `modifiers` or `scoring` is out of range."""
    for modifier in modifiers:
        if isinstance(modifier, nodes.KeepByRank | nodes.RerollByRank):
            check_count("dice to keep, drop or reroll", modifier.dice_count, True)
        elif isinstance(modifier, nodes.JointSelection):
            check_modifier_counts(modifier.selectors, None)
        elif isinstance(modifier, nodes.Explode):
            check_count("extra dice", modifier.max_extra_dice or 0, True)
    if isinstance(scoring, nodes.SetCount):
        check_count("dice in a set", scoring.min_size, True, 1)


def expand_face_range(first: int, last: int, other_face_count: int) -> range:
    """Return the faces from `first` to `last`, ascending, for a die that has `other_face_count` faces already."""
    if other_face_count + abs(last - first) >= limits.MAX_LISTED_FACES:
        raise LimitError(f"A die may list at most {limits.MAX_LISTED_FACES:,} faces.")
    return range(min(first, last), max(first, last) + 1)


def create_too_few_faces_error(dice_count: int, face_count: int) -> DiceError:
    return DiceError(
        f"{dice_count:,} dice cannot all differ, as the number of distinct faces is {face_count:,}."
    )
