"""Every public operation of a die, on every outcome type, on finite, rounded and unbounded dice, against enumeration.

A die is compared with a plain {outcome: probability} model. The model of an unbounded die is cut off where the rest
is far below the tolerance. Set DICE_PROPERTY_SEEDS for a longer run.
"""

import enum
import math
import operator
import os
import random
from collections import defaultdict
from fractions import Fraction
from functools import cache

import pytest

import dicewright as dw

SEED_COUNT = int(os.environ.get("DICE_PROPERTY_SEEDS", "3"))
TOLERANCE = 1e-12
EXPLOSION_DEPTH = 14  # each explosion has a probability of 1/20 or less
Grade = enum.Enum("Grade", "POOR FAIR GOOD BEST EPIC")  # not in alphabetical order
marks = dw.symbols("hit block surge", cancel={"hit": "block"})

# For each outcome type: the value that the user passes for an integer, and the outcome that it stands for.
OUTCOME_TYPES = {
    "integer": (int, int),
    "fraction": (lambda n: Fraction(n, 3),) * 2,
    "float": (lambda n: n / 10, lambda n: Fraction(n, 10)),
    "string": (lambda n: "abcde"[n % 5],) * 2,
    "tuple": (lambda n: (n % 2, n % 3),) * 2,
    "enum": (lambda n: Grade(n % 5 + 1),) * 2,
    "symbols": (lambda n: marks(hit=n % 3, block=n % 2, surge=int(n > 3)),) * 2,
}
NUMBERS = {"integer", "fraction", "float"}
RANKED = NUMBERS | {"tuple", "enum", "symbols"}
ADDABLE = NUMBERS | {"string", "tuple", "symbols"}


def apply_model(function, *models):
    rolls = {(): 1.0}
    for model in models:
        rolls = {(*roll, face): p * q for roll, p in rolls.items() for face, q in model.items()}
    result = defaultdict(float)
    for roll, probability in rolls.items():
        result[function(*roll)] += probability
    return dict(result)


def condition_model(model, test):
    total = sum(probability for face, probability in model.items() if test(face))
    return {face: probability / total for face, probability in model.items() if test(face)}


def explode_model(model, face, depth, last_roll=None):
    result = last_roll or model
    for _ in range(depth):
        result = apply_model(lambda first, rest: first + rest if first == face else first, model, result)
    return result


def get_rank(outcome):
    return outcome.value if isinstance(outcome, Grade) else outcome


@cache
def create_operand(outcome_type, kind, seed):
    """Return a random die, its model, its likeliest face as the user writes it, and that face as an outcome."""
    generator = random.Random(f"{outcome_type} {kind} {seed}")
    faces = generator.sample(range(-4, 7), 3)
    weights = dict(zip(faces, [generator.randint(20, 40), generator.randint(1, 19), 1]))
    if kind == "rounded":
        weights = {faces[0]: weights[faces[0]] << 140, faces[1]: weights[faces[1]] << 140, faces[2]: 1}
    die, model = dw.Die(weights), {face: weight / sum(weights.values()) for face, weight in weights.items()}
    if kind == "rounded":
        die = dw.Die.from_operation(lambda exact: exact.round_weights(dw.Budget().bits), die)
    elif kind == "unbounded":
        last_roll = condition_model(model, faces[2].__ne__)
        die, model = die.explode(faces[2]), explode_model(model, faces[2], EXPLOSION_DEPTH, last_roll)
    write_face, get_outcome = OUTCOME_TYPES[outcome_type]
    die = die * write_face(1) if outcome_type in NUMBERS else die.map(write_face)
    return die, apply_model(get_outcome, model), write_face(faces[0]), get_outcome(faces[0])


def define_operator(function, outcome_types):
    return outcome_types, lambda a, b, _: function(a, b), lambda a, b, _: apply_model(function, a, b)


def define_function(function, outcome_types):
    return outcome_types, lambda a, *_: function(a), lambda a, *_: apply_model(function, a)


def define_division(function):
    return (
        NUMBERS,
        lambda a, b, _: function(a, abs(b) + 1) + function(a, -3),
        lambda a, b, _: apply_model(
            operator.add,
            apply_model(lambda x, y: function(Fraction(x), abs(y) + 1), a, b),
            apply_model(lambda x: function(Fraction(x), -3), a),
        ),
    )


def define_comparison(compare):
    return (
        RANKED,
        lambda a, b, _: compare(a, b),
        lambda a, b, _: apply_model(lambda x, y: compare(get_rank(x), get_rank(y)), a, b),
    )


def define_rank(select):
    return (
        RANKED,
        lambda a, b, _: dw.Pool(a, b).highest() if select is max else dw.Pool(a, b).lowest(),
        lambda a, b, _: apply_model(lambda *roll: select(roll, key=get_rank), a, b),
    )


ALL = set(OUTCOME_TYPES)
COUNTS = {0: 0.5, 2: 0.5}
# Each operation: the outcome types that it accepts, the call on (die, die, face), and the same on the models.
OPERATIONS = {
    "+": define_operator(operator.add, ADDABLE),
    "-": define_operator(operator.sub, NUMBERS | {"symbols"}),
    "*": define_operator(operator.mul, NUMBERS),
    "/": (
        NUMBERS,
        lambda a, b, _: a / (abs(b) + 1),
        lambda a, b, _: apply_model(lambda x, y: Fraction(x) / (abs(y) + 1), a, b),
    ),
    "//": define_division(operator.floordiv),
    "%": define_division(operator.mod),
    "**": define_function(lambda x: x**2, NUMBERS),
    "abs": define_function(abs, NUMBERS),
    "neg": define_function(operator.neg, NUMBERS | {"symbols"}),
    "round": define_function(round, NUMBERS),
    "floor": define_function(math.floor, NUMBERS),
    "ceil": define_function(math.ceil, NUMBERS),
    "==": define_operator(operator.eq, ALL),
    "!=": define_operator(operator.ne, ALL),
    "<": define_comparison(operator.lt),
    ">=": define_comparison(operator.ge),
    "highest": define_rank(max),
    "lowest": define_rank(min),
    "@": (
        ADDABLE,
        lambda a, *_: dw.Die(COUNTS) @ a,
        lambda a, *_: apply_model(lambda n, x, y: x + y if n else x * 0, COUNTS, a, a),
    ),
    "map": (ALL, lambda a, *_: a.map(lambda x: (x, 1)), lambda a, *_: apply_model(lambda x: (x, 1), a)),
    "mapping": (
        ALL,
        lambda a, b, face: a.map({face: b}),
        lambda a, b, face: apply_model(lambda x, y: y if x == face else x, a, b),
    ),
    "apply": (
        ALL,
        lambda a, b, face: dw.apply(lambda x, y: x if y == face else y, a, b),
        lambda a, b, face: apply_model(lambda x, y: x if y == face else y, a, b),
    ),
    "get_marginal": (
        {"tuple", "symbols"},
        lambda a, *_: a.get_marginal(1),
        lambda a, *_: apply_model(lambda x: x[1], a),
    ),
    "given": (ALL, lambda a, _, face: a.given([face]), lambda a, _, face: {face: 1.0}),
    "given a function": (
        ALL - {"enum"},
        lambda a, _, face: a.given(lambda x: x >= face),
        lambda a, _, face: condition_model(a, lambda x: x >= face),
    ),
    "reroll": (
        ALL,
        lambda a, _, face: a.reroll([face]),
        lambda a, _, face: apply_model(lambda x, y: y if x == face else x, a, a),
    ),
    "explode": (
        NUMBERS | {"symbols"},
        lambda a, _, face: a.explode([face], depth=2),
        lambda a, _, face: explode_model(a, face, 2),
    ),
    "clamp": (
        RANKED,
        lambda a, _, face: a.clamp(low=face),
        lambda a, _, face: apply_model(lambda x: max(x, face, key=get_rank), a),
    ),
    "count": (
        ALL,
        lambda a, b, face: dw.Pool(a, b).count([face]),
        lambda a, b, face: apply_model(lambda *roll: roll.count(face), a, b),
    ),
    "repeat": (
        ALL,
        lambda a, _, face: dw.repeat(lambda hits, x: hits + (x == face), 0, roll=a, most=2).end,
        lambda a, _, face: apply_model(lambda *roll: roll.count(face), a, a),
    ),
}


def assert_bounds_are_sound(die, model, is_truncated):
    """A bound is refused only for an unbounded die. One that is given is the model's, or beyond a truncated model's."""
    for name, select, infinity in ("min", min, -math.inf), ("max", max, math.inf):
        try:
            bound = getattr(die, name)
        except dw.LimitError:
            assert is_truncated
        else:
            assert bound == select(model, key=get_rank) or (is_truncated and bound == infinity)


def assert_matches_model(die, model, is_truncated):
    probabilities = die.floats()
    assert (
        sum(abs(probabilities.get(key, 0) - model.get(key, 0)) for key in probabilities | model) < TOLERANCE
    )
    assert die.error < 1e-15
    if not is_truncated:
        assert set(die) == set(model)
    face = max(model, key=model.get)
    assert face in die
    assert (float(die[face]), float(die.chance([face]))) == pytest.approx((model[face],) * 2)
    assert model[die.mode] == pytest.approx(model[face])
    if any(
        isinstance(key, str) or (isinstance(key, tuple) and isinstance(key[0], str | Grade))
        for key in model
        if key
    ):
        return
    assert_bounds_are_sound(die, model, is_truncated)
    at_most = {
        key: sum(p for x, p in model.items() if get_rank(x) <= get_rank(key)) for key in (face, die.median)
    }
    assert float(die.at_most(face)) == pytest.approx(at_most[face])
    assert float(die.at_least(face)) == pytest.approx(1 - at_most[face] + model[face])
    assert at_most[die.median] - model[die.median] - TOLERANCE < 0.5 < at_most[die.median] + TOLERANCE
    if not isinstance(face, tuple | Grade):
        mean = sum(key * probability for key, probability in model.items())
        variance = sum((key - mean) ** 2 * probability for key, probability in model.items())
        assert (float(die.mean), float(die.variance)) == pytest.approx((mean, variance), abs=1e-9)


@pytest.mark.parametrize("kind", ["finite", "rounded", "unbounded"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_operation_matches_enumeration_or_is_refused(name, kind):
    accepted_types, operate, operate_on_models = OPERATIONS[name]
    for seed in range(SEED_COUNT):
        for outcome_type in OUTCOME_TYPES:
            a, a_model, written_face, face = create_operand(outcome_type, kind, seed)
            b, b_model, *_ = create_operand(outcome_type, ["finite", kind][seed % 2], seed + 1000)
            if outcome_type in accepted_types:
                result = operate(a, b, written_face)
                assert_matches_model(result, operate_on_models(a_model, b_model, face), kind == "unbounded")
            elif len(a_model | b_model) > 1 and (name, len(a_model)) != ("clamp", 1):
                with pytest.raises(dw.DiceError):
                    operate(a, b, written_face)
