"""The mean and variance of the highest or lowest dice of a pool of fair dice, without their distribution."""

from fractions import Fraction
from math import comb

from ..budget import get_current_budget


def compute_highest_moments(die_count: int, side_count: int, kept_count: int) -> tuple[Fraction, Fraction]:
    """Return the mean and variance of the sum of the `kept_count` highest of `die_count` fair dice.

    Conditions on the highest dropped face and on the number of dice above it. Those are uniform on the higher
    faces, and the other kept dice show that face.
    """
    dropped_count = die_count - kept_count
    if not dropped_count:
        return Fraction(die_count * (side_count + 1), 2), Fraction(die_count * (side_count**2 - 1), 12)
    # By the number of dice above the face: the choices of them, and of all but one of the dropped dice.
    above_choices = [comb(die_count, count) for count in range(kept_count + 1)]
    dropped_choices = [comb(die_count - count, dropped_count - 1) for count in range(kept_count + 1)]
    first_moment = second_moment = 0  # summed over all rolls, and scaled by 2 and by 12
    for face in range(1, side_count + 1):
        get_current_budget().check()
        higher_face_count, all_below_weight = side_count - face, (face - 1) ** dropped_count
        # The other dice show the face or less, and fewer than `dropped_count` of them show less.
        others_weight = face**dropped_count - all_below_weight
        for above_count in range(kept_count, -1, -1):
            if above_count < kept_count:
                others_weight = face * others_weight - dropped_choices[above_count + 1] * all_below_weight
            weight = above_choices[above_count] * higher_face_count**above_count * others_weight
            doubled_mean = 2 * kept_count * face + above_count * (higher_face_count + 1)
            first_moment += weight * doubled_mean
            second_moment += weight * (3 * doubled_mean**2 + above_count * (higher_face_count**2 - 1))
    mean = Fraction(first_moment, 2 * side_count**die_count)
    return mean, Fraction(second_moment, 12 * side_count**die_count) - mean**2


def compute_lowest_moments(die_count: int, side_count: int, kept_count: int) -> tuple[Fraction, Fraction]:
    """Return the mean and variance of the sum of the `kept_count` lowest dice, by reflecting the faces."""
    mean, variance = compute_highest_moments(die_count, side_count, kept_count)
    return kept_count * (side_count + 1) - mean, variance
