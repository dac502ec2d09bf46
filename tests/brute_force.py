"""The brute-force oracle: a die is {outcome: Fraction}, and every roll is enumerated."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod

from hypothesis import strategies as st


def get_probabilities(distribution):
    return {outcome: Fraction(weight, distribution.total) for outcome, weight in distribution.weights.items()}


def enumerate_probabilities(function, *dice):
    """Return the probability of each value of `function(*faces)`, for one face of each of `dice`."""
    probabilities = defaultdict(Fraction)
    for roll in product(*(die.items() for die in dice)):
        probabilities[function(*(face for face, _ in roll))] += prod(probability for _, probability in roll)
    return dict(probabilities)


def generate_weights(max_face_count=5):
    """Return a strategy for dice of integers as {face: weight}: dense, strided and sparse."""
    faces = (
        st.integers(-4, 8) | st.integers(-3, 3).map(lambda n: 3 * n) | st.sampled_from([-700, 1000, 10**6])
    )
    return st.dictionaries(faces, st.integers(1, 6), min_size=1, max_size=max_face_count)
