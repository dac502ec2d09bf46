"""Constraints on an unrolled pool of identical dice, and how a query refines them.

A constraint is a tuple of groups, highest first. A group states that exactly `dice_count` dice show a face in
`face_mask` (the lowest face is bit 0); within the group they are still independent. Groups that no later query
needs can be marginalized: they join one block above or below the live groups, so that states merge.

The weight stored with a constraint omits the multiplicity of each live group, which is multiplied in when the
group is marginalized. Splitting a group therefore multiplies the weight only by a multinomial coefficient.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from math import comb, prod
from operator import or_

from ..core.distribution.weights import Distribution
from ..core.ops import convolution
from ..core.pools import order_statistics
from .work import WorkCounter

ABOVE, LIVE, BELOW = 1, 0, -1
_CONVOLUTION_WORK = 60  # the fixed cost of one polynomial operation

type Group = tuple[int, int, int]  # (side, face_mask, dice_count)
type Constraint = tuple[Group, ...]
type Scores = tuple[tuple[int, int], ...]  # (score, face_mask): the answer is the sum of the dice's scores
type Ranks = tuple[tuple[int, int], ...]  # (rank, coefficient): the answer is that linear combination
type Refinement = tuple[int, Constraint, int]  # (answer, refined constraint, factor for the weight)


class MarginalizedError(Exception):
    """The answer to a query depends on a marginalized group."""


class FaceTable:
    """The faces and weights of one integer die, with the constraint operations that depend on them."""

    def __init__(self, distribution: Distribution, work: WorkCounter) -> None:
        self.values: list[int] = list(distribution.weights)
        self.weights = list(distribution.weights.values())
        self.full_mask = (1 << len(self.values)) - 1
        self._work = work
        self._mask_weights: dict[int, int] = {}
        self._group_sums: dict[object, Distribution] = {}

    def get_weight(self, face_mask: int) -> int:
        if face_mask not in self._mask_weights:
            self._mask_weights[face_mask] = sum([self.weights[index] for index in iterate_bits(face_mask)])
        return self._mask_weights[face_mask]

    def compute_multiplicity(self, constraint: Constraint) -> int:
        """Return the total weight of the ways for the dice of the live groups to fall."""
        return prod([self.get_weight(mask) ** count for side, mask, count in constraint if side == LIVE])

    def refine_by_scores(self, constraint: Constraint, scores: Scores) -> Iterator[Refinement]:
        """Yield each way to distribute the dice among the face masks of `scores`."""
        known_score, decided_groups, open_groups = _partition_groups(constraint, scores)

        def refine(answer: int, groups: Constraint, factor: int, index: int) -> Iterator[Refinement]:
            for score, subgroups, multiplicity in _distribute_dice(*open_groups[index]):
                if index:
                    yield from refine(answer + score, groups + subgroups, factor * multiplicity, index - 1)
                else:
                    yield (
                        answer + score,
                        tuple(sorted(groups + subgroups, reverse=True)),
                        factor * multiplicity,
                    )

        if not open_groups:
            return iter([(known_score, constraint, 1)])
        return refine(known_score, decided_groups, 1, len(open_groups) - 1)

    def compute_score_weights(self, constraint: Constraint, scores: Scores) -> dict[int, int]:
        """Return the weight of each answer of a roll's last query, as a product of polynomial powers."""
        known_score, _, open_groups = _partition_groups(constraint, scores)
        for key in open_groups:
            if key not in self._group_sums:
                die = Distribution.from_weights({score: self.get_weight(mask) for score, mask in key[0]})
                self._store_group_sum(key, convolution.compute_convolution_power(die, key[1]))
        group_sums = [self._group_sums[key] for key in open_groups]
        return self._convolve_group_sums(known_score, group_sums, self.compute_multiplicity(constraint))

    def refine_by_rank(self, constraint: Constraint, rank: int) -> Iterator[Refinement]:
        """Yield each face of the die at `rank`, with each number of its group's dice above and below that face."""
        for _, groups, factor in self._separate_groups(constraint):
            group_index, group_rank = _locate_rank(groups, rank)
            _, face_mask, dice_count = groups[group_index]
            before, after = groups[:group_index], groups[group_index + 1 :]
            for face_index in iterate_bits(face_mask):
                face_bit = 1 << face_index
                higher_mask, lower_mask = face_mask & -(face_bit << 1), face_mask & (face_bit - 1)
                for above in range(group_rank + 1 if higher_mask else 1):
                    head = (
                        (*before, (LIVE, higher_mask, above)) if above else _widen_block(before, higher_mask)
                    )
                    multiplicity = factor * comb(dice_count, above)
                    for below in range(dice_count - group_rank if lower_mask else 1):
                        tail = (
                            ((LIVE, lower_mask, below), *after) if below else _widen_block(after, lower_mask)
                        )
                        refined = (*head, (LIVE, face_bit, dice_count - above - below), *tail)
                        yield self.values[face_index], refined, multiplicity * comb(dice_count - above, below)

    def compute_rank_weights(self, constraint: Constraint, ranks: Ranks) -> dict[int, int]:
        """Return the weight of each answer of a roll's last query, from the order statistics of each group."""
        answer_weights: dict[int, int] = {}
        for _, groups, factor in self._separate_groups(constraint):
            group_ranks: dict[int, dict[int, int]] = {}
            for rank, coefficient in ranks:
                group_index, group_rank = _locate_rank(groups, rank)
                group_ranks.setdefault(group_index, {})[group_rank] = coefficient
            known_sum, group_sums = 0, []
            for group_index, coefficients in group_ranks.items():
                _, face_mask, dice_count = groups[group_index]
                if face_mask.bit_count() == 1:
                    known_sum += self.values[face_mask.bit_length() - 1] * sum(coefficients.values())
                    continue
                if (key := (face_mask, dice_count, *coefficients.items())) not in self._group_sums:
                    weights = {self.values[index]: self.weights[index] for index in iterate_bits(face_mask)}
                    die = Distribution.from_weights(weights)
                    self._store_group_sum(
                        key, order_statistics.sum_weighted_ranks([(die, dice_count)], coefficients)
                    )
                group_sums.append(self._group_sums[key])
            total_weight = factor * self.compute_multiplicity(groups)
            for answer, weight in self._convolve_group_sums(known_sum, group_sums, total_weight).items():
                answer_weights[answer] = answer_weights.get(answer, 0) + weight
        return answer_weights

    def _store_group_sum(self, key: object, distribution: Distribution) -> None:
        self._work.add_work(2 * _CONVOLUTION_WORK + 4 * distribution.size)
        self._group_sums[key] = distribution

    def _convolve_group_sums(
        self, offset: int, sums: list[Distribution], total_weight: int
    ) -> dict[int, int]:
        """Return the weights of `offset` plus the sum of `sums`, scaled to add up to `total_weight`."""
        if not sums:
            self._work.add_work(12)
            return {offset: total_weight}
        distribution = reduce(convolution.convolve_distributions, sums)
        self._work.add_work(16 + (len(sums) - 1) * _CONVOLUTION_WORK + distribution.size)
        factor = total_weight // distribution.total
        return {offset + answer: weight * factor for answer, weight in distribution.weights.items()}

    def _separate_groups(self, constraint: Constraint) -> Iterator[Refinement]:
        """Refine `constraint` so that all faces of each group are above all faces of the next."""
        live_masks = [mask for side, mask, _ in constraint if side == LIVE]
        if all(upper & -upper > lower for upper, lower in pairwise(live_masks)):
            return iter([(0, constraint, 1)])
        blocks = tuple(group for group in constraint if group[0] != LIVE)
        intervals = tuple((0, interval) for mask in live_masks for interval in _iterate_intervals(mask))
        refinements = self.refine_by_scores(
            tuple(group for group in constraint if group[0] == LIVE), intervals
        )
        return (
            (0, tuple(sorted(groups + blocks, reverse=True)), factor) for _, groups, factor in refinements
        )

    def marginalize_ranks(
        self, constraint: Constraint, side: int, max_count: int, whole_groups_only: bool
    ) -> tuple[Constraint, int]:
        """Grow the block on `side` to at most `max_count` dice. Return the constraint and the weight's factor."""
        groups = list(constraint[::side])
        block_mask, block_count = groups.pop(0)[1:] if groups[0][0] == side else (0, 0)
        factor = 1
        while groups and block_count < max_count:
            group_side, face_mask, dice_count = groups[0]
            taken_count = min(dice_count, max_count - block_count)
            outer_mask = self._extend_mask(face_mask, side)
            if group_side != LIVE or any(other[0] == LIVE and outer_mask & other[1] for other in groups[1:]):
                break
            if taken_count < dice_count and (whole_groups_only or face_mask.bit_count() > 1):
                break
            groups[:1] = [(LIVE, face_mask, dice_count - taken_count)] * (taken_count < dice_count)
            block_mask |= face_mask
            block_count += taken_count
            factor *= self.get_weight(face_mask) ** taken_count
        if not block_count:
            return constraint, 1
        # The canonical block covers every face beyond the live dice, so that more states merge.
        live_mask = sum(mask for group_side, mask, _ in groups if group_side == LIVE)
        block_mask = self._extend_mask(block_mask, side) | (
            self.full_mask & ~self._extend_mask(live_mask, -side)
        )
        return ((side, block_mask, block_count), *groups)[::side], factor

    def marginalize_faces(self, constraint: Constraint, side: int, face_mask: int) -> tuple[Constraint, int]:
        """Marginalize the dice in `face_mask`, which extends to `side`, up to the first group that straddles it."""
        for group_side, mask, _ in constraint * len(constraint):
            if group_side != side and mask & face_mask and mask & ~face_mask:
                face_mask &= ~self._extend_mask(mask, -side)
        removed = tuple(
            group for group in constraint if group[0] == side or (group[0] == LIVE and group[1] & face_mask)
        )
        if not removed:
            return constraint, 1
        block = (
            side,
            reduce(or_, [group[1] for group in removed], face_mask),
            sum(group[2] for group in removed),
        )
        groups = [block, *(group for group in constraint if group not in removed)]
        return tuple(sorted(groups, reverse=True)), self.compute_multiplicity(removed)

    def _extend_mask(self, face_mask: int, side: int) -> int:
        """Return the mask of the faces in `face_mask`, between them, and beyond them on `side`."""
        return (
            self.full_mask & -(face_mask & -face_mask) if side == ABOVE else (1 << face_mask.bit_length()) - 1
        )


def iterate_bits(mask: int) -> Iterator[int]:
    """Yield the indices of the set bits of `mask`, ascending."""
    while mask:
        lowest_bit = mask & -mask
        yield lowest_bit.bit_length() - 1
        mask ^= lowest_bit


def _iterate_intervals(mask: int) -> Iterator[int]:
    """Yield the mask of each run of consecutive set bits."""
    while mask:
        remainder = mask & (mask + (mask & -mask))
        yield mask ^ remainder
        mask = remainder


def _partition_groups(
    constraint: Constraint, scores: Scores
) -> tuple[int, Constraint, list[tuple[Scores, int]]]:
    """Return the score that is already decided, the groups that decide it, and (scores, dice count) of the rest."""
    known_score, decided_groups, open_groups = 0, [], []
    for group in constraint:
        side, face_mask, dice_count = group
        group_scores = tuple([(score, face_mask & mask) for score, mask in scores if face_mask & mask])
        if len(group_scores) == 1:
            known_score += group_scores[0][0] * dice_count
            decided_groups.append(group)
        elif side == LIVE:
            open_groups.append((group_scores, dice_count))
        else:
            raise MarginalizedError
    return known_score, tuple(decided_groups), open_groups


def _distribute_dice(scores: Scores, dice_count: int) -> Iterator[Refinement]:
    """Yield each composition of `dice_count` over the face masks of `scores`, with its multinomial coefficient."""
    for index, (score, face_mask) in enumerate(scores):
        yield score * dice_count, ((LIVE, face_mask, dice_count),), 1
        if dice_count > 1 and (later_scores := scores[index + 1 :]):
            for count in range(1, dice_count):
                binomial = comb(dice_count, count)
                for later_score, groups, factor in _distribute_dice(later_scores, dice_count - count):
                    yield score * count + later_score, ((LIVE, face_mask, count), *groups), binomial * factor


def _widen_block(groups: Constraint, empty_mask: int) -> Constraint:
    """If `groups` is one marginalized block, add the adjacent faces that no die shows, so that states merge."""
    if len(groups) != 1 or groups[0][0] == LIVE:
        return groups
    side, face_mask, dice_count = groups[0]
    return ((side, face_mask | empty_mask, dice_count),)


def _locate_rank(constraint: Constraint, rank: int) -> tuple[int, int]:
    """Return the index of the group that contains `rank`, and the rank within that group."""
    index = 0
    while rank >= constraint[index][2]:
        rank -= constraint[index][2]
        index += 1
    if constraint[index][0] != LIVE:
        raise MarginalizedError
    return index, rank
