"""Predicting, from the direction in which queries move, which groups no later query reads.

A wrong prediction only costs time: the query raises QueryOrderError, and execution restarts with it hoisted.
"""

from bisect import bisect_left, bisect_right

from .constraints import ABOVE, BELOW
from .roll import Marginalization, SymbolicRoll

type AccessSite = tuple[SymbolicRoll, bool, int]  # (roll, whether it reads ranks or faces, source location)
type PruningStep = tuple[SymbolicRoll, Marginalization, tuple[object, ...]]

_MIN_UNROLLED_LENGTH = 3  # consecutive faces counted from one end before they are treated as a loop


class SpeculationState:
    """Whether a loop may prune after its first iteration, and whether one has done so."""

    is_allowed = True
    is_used = False


class LoopAccessTracker:
    """Tracks the ranks and faces that each iteration of a loop reads.

    The direction is certain only after two iterations, when there may already be many states. So after the
    first it speculates that accesses which start at one end move away from it.
    """

    def __init__(self, speculation: SpeculationState) -> None:
        self._speculation = speculation
        self._current_ranges: dict[AccessSite, tuple[int, int]] = {}
        self._previous_ranges: dict[AccessSite, tuple[int, int]] = {}

    def record_access(self, site: AccessSite, low: int, high: int) -> None:
        """Record that this iteration read the ranks or faces from `low` to `high`."""
        known_low, known_high = self._current_ranges.get(site, (low, high))
        self._current_ranges[site] = min(low, known_low), max(high, known_high)

    def finish_iteration(self) -> list[PruningStep]:
        """Return the marginalizations that are predicted to be safe now."""
        steps: list[PruningStep] = []
        for roll in dict.fromkeys(site[0] for site in self._current_ranges):
            faces = roll.faces
            rank_movement, face_movement = (
                self._predict_movement(roll, True),
                self._predict_movement(roll, False),
            )
            if rank_movement:
                is_rising, next_rank = rank_movement
                # The count of the current face stays available only if its dice are marginalized together.
                reads_faces = any(site[:2] == (roll, False) for site in self._current_ranges)
                block = (ABOVE, next_rank) if is_rising else (BELOW, roll.dice_count - 1 - next_rank)
                steps.append((roll, faces.marginalize_ranks, (*block, reads_faces)))
            elif face_movement:
                is_rising, next_face = face_movement
                lower_mask = (1 << (bisect_left if is_rising else bisect_right)(faces.values, next_face)) - 1
                block = (BELOW, lower_mask) if is_rising else (ABOVE, faces.full_mask ^ lower_mask)
                steps.append((roll, faces.marginalize_faces, block))
        self._previous_ranges.update(self._current_ranges)
        self._current_ranges = {}
        return steps

    def _predict_movement(self, roll: SymbolicRoll, reads_ranks: bool) -> tuple[bool, int] | None:
        """Return whether the accesses rise, and the first index of the next; None without one direction."""
        rising: list[int] = []
        falling: list[int] = []
        ranges = {
            site: bounds for site, bounds in self._current_ranges.items() if site[:2] == (roll, reads_ranks)
        }
        if ranges and not self._previous_ranges and self._speculation.is_allowed:
            low, high = min(low for low, _ in ranges.values()), max(high for _, high in ranges.values())
            values = range(roll.dice_count) if reads_ranks else roll.faces.values
            rising, falling = [low + 1] * (low == values[0]), [high - 1] * (high == values[-1])
            self._speculation.is_used = True
        elif ranges.keys() <= self._previous_ranges.keys():
            for site, (low, high) in ranges.items():
                previous_low, previous_high = self._previous_ranges[site]
                if low > previous_low:
                    rising.append(low + 1)
                elif high < previous_high:
                    falling.append(high - 1)
        if bool(rising) == bool(falling):
            return None
        return (True, min(rising)) if rising else (False, max(falling))


class UnrolledAccessTracker:
    """Detects counts of consecutive faces outside any loop: a loop that its author unrolled."""

    def __init__(self) -> None:
        self._counted_faces: dict[SymbolicRoll, list[int]] = {}

    def record_count(self, roll: SymbolicRoll, face: int) -> tuple[int, int] | None:
        """Record that `face` is counted next. Return the (side, face mask) to marginalize, if any."""
        values = roll.faces.values
        counted_faces = self._counted_faces.setdefault(roll, [])
        if counted_faces[-1:] != [face]:
            counted_faces.append(face)
        index = bisect_left(values, face)
        if index >= _MIN_UNROLLED_LENGTH and counted_faces[-index - 1 :] == values[: index + 1]:
            return BELOW, (1 << index) - 1
        if (
            len(values) - index > _MIN_UNROLLED_LENGTH
            and counted_faces[index - len(values) :] == values[index:][::-1]
        ):
            return ABOVE, roll.faces.full_mask & -(2 << index)
        return None
