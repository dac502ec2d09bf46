"""The rules of the language, each against a stated value or brute-force enumeration."""

from fractions import Fraction

import pytest
from brute_force import enumerate_probabilities, get_probabilities

from dicewright import run
from dicewright.core.distribution import statistics


def create_die(*faces):
    return {face: Fraction(faces.count(face), len(faces)) for face in faces}


D2, D3, D4, D6 = (create_die(*range(1, sides + 1)) for sides in (2, 3, 4, 6))


def compute_probabilities(program):
    return get_probabilities(run(program)[-1].die.distribution)


NUMBERS = {
    "1 + 2 * 3": 7,
    "2 ^ 3 ^ 2": 64,
    "-2 ^ 2": 4,
    "-7 / 2": -3,
    "7 / -2": -3,
    "7 / 0": 0,
    "2 ^ -1": 0,
    "-1 ^ -3": -1,
    "0 ^ 0": 1,
    "1 | 0 & 0": 0,
    "3 > 2 > 1": 0,
    "!5 + !0": 1,
    "#-1234": 4,
    "#(3d6)": 3,
    "#{1..3, {7, 8}:2}": 7,
    "#{1 . . 3}": 3,
    "#{3..1}": 0,
    "#{1:-2}": 0,
    "#{2d6}": 11,
    "2@456": 5,
    "1@-456": -4,
    "4@456": 0,
    "{1, 3, 3}@{10, 20, 30}": 70,
    "{6, 5, 1} >= 5": 2,
    "5 <= {6, 5, 1}": 2,
    "{3, 1} > {2, 9}": 1,
    "{1, 2} < {1, 2, 0}": 1,
    "{1, 2} * {3, 4}": 21,
    "2 ^ 200 / 2 ^ 199": 2,
    "0d6 + d0": 0,
    "d{} + 3": 3,
    "3 - d{}": 3,
    "[absolute -3]": 3,
    "[{1, 2} contains 2]": 1,
    "[count {1, 1, 2} in {1, 2, 2}]": 4,
    "[maximum of 3d6 + 1]": 19,
    "1@[sort {2, 9, 4}]": 9,
    "1@[reverse {2, 9, 4}]": 4,
    "[highest of 2 and {1, 4}]": 5,
}


@pytest.mark.parametrize("expression", NUMBERS)
def test_numbers(expression):
    assert compute_probabilities(f"output {expression}") == {NUMBERS[expression]: 1}


DICE = {
    "{1, 1, 4}": create_die(1, 1, 4),
    "d-3": create_die(-1, -2, -3),
    "-2d3": enumerate_probabilities(lambda a, b: -a - b, D3, D3),
    "d2d3": enumerate_probabilities(lambda count, a, b: a + b * (count == 2), D2, D3, D3),
    "dd3": D3,
    "2d(d4 >= 3)": enumerate_probabilities(lambda a, b: (a >= 3) + (b >= 3), D4, D4),
    "2d6 - 7": enumerate_probabilities(lambda a, b: a + b - 7, D6, D6),
    "7 - d4": create_die(6, 5, 4, 3),
    "d4 * d3": enumerate_probabilities(lambda a, b: a * b, D4, D3),
    "(d6 - 4) / d2": enumerate_probabilities(lambda a, b: int((a - 4) / b), D6, D2),
    "d3 ^ d2": enumerate_probabilities(pow, D3, D2),
    "d3 - 1 & d2 - 1": enumerate_probabilities(lambda a, b: +(a > 1 and b > 1), D3, D2),
    "!(d3 - 1)": create_die(1, 0, 0),
    "2d3 > {1, 3}": enumerate_probabilities(lambda a, b: +(a + b > 4), D3, D3),
    "2@3d4": enumerate_probabilities(lambda *roll: sorted(roll)[1], D4, D4, D4),
    "{1, 3, 9}@3d4": enumerate_probabilities(lambda *roll: max(roll) + min(roll), D4, D4, D4),
    "1@-(2d4)": enumerate_probabilities(lambda a, b: -min(a, b), D4, D4),
    "[highest 2 of 3d4]": enumerate_probabilities(lambda *roll: sum(roll) - min(roll), D4, D4, D4),
    "[lowest 2 of 2d3 and d6]": enumerate_probabilities(lambda *roll: sum(roll) - max(roll), D3, D3, D6),
    "[middle 1 of 4d3]": enumerate_probabilities(lambda *roll: sorted(roll)[2], D3, D3, D3, D3),
    "[highest d2 of 2d3]": enumerate_probabilities(
        lambda n, a, b: a + b if n == 2 else max(a, b), D2, D3, D3
    ),
    "[lowest of d4 and d6]": enumerate_probabilities(min, D4, D6),
    "[count {3, 4} in 3d4]": enumerate_probabilities(
        lambda *roll: sum(face > 2 for face in roll), D4, D4, D4
    ),
    "[2d4 contains d2]": enumerate_probabilities(lambda a, b, n: +(n in (a, b)), D4, D4, D2),
    "[explode d2]": enumerate_probabilities(lambda a, b, c: a + (a == 2) * (b + (b == 2) * c), D2, D2, D2),
    "d{} * 2": {},
    "d{} + d{}": {},
}


@pytest.mark.parametrize("expression", DICE)
def test_dice(expression):
    assert compute_probabilities(f"output {expression}") == DICE[expression]


PROGRAMS = {
    "X: d2 output X + X": create_die(2, 3, 3, 4),
    "function: twice X:n { result: X + X } output [twice d2]": create_die(2, 4),
    "function: twice X:d { result: X + X } output [twice d2]": create_die(2, 3, 3, 4),
    "function: f R:s { result: 10 * 1@R + 2@R } output [f 2d2]": create_die(11, 21, 21, 22),
    'set "position order" to "lowest first" output 1@2d2': create_die(1, 1, 1, 2),
    'set "explode depth" to 1 output [explode d2]': create_die(1, 1, 3, 4),
    "function: f N:n { if N > 1 { result: N } } output [f d3]": create_die(2, 3),
    "function: f { result: X } function: g X:n { result: [f] } output [g 4]": create_die(4),
    "X: 1 function: f { X: 2 result: X } Y: [f] output X": create_die(1),
    "X: 0 function: f N:n { X: X + 1 result: X * N } output [f d3]": create_die(1, 4, 9),
    "function: f N:n { result: {N, N} } output [f d2]": create_die(2, 4),
    "function: absolute N:n { result: 7 } output [absolute 1]": create_die(7),
    "function: f { result: 1 } X: [f] function: f { result: 2 } output X + [f]": create_die(3),
    'set "maximum function depth" to 3 function: f { result: 1 + [f] } output [f]': create_die(3),
    "T: 0 loop N over {1..4} { if N = 1 { T: 10 } else if N = 2 { } else { T: T + N } } output T": create_die(
        17
    ),
    "outputd2": D2,
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_result(program):
    assert compute_probabilities(program) == PROGRAMS[program]


def test_output_names():
    outputs = run('output 1 N: 3 S: {1, 2} D: 2d6 output 1 named "[N] [S] [D] [n]" output 1')
    assert [output.name for output in outputs] == ["output 1", "3 {1, 2} 2d6 [n]", "output 3"]


@pytest.mark.parametrize("terms", [["d2", "3", "d{}", "{1, 2}", "2d3"], ["d{}"], ["5", "{2}"]])
def test_long_sum_equals_sequential_additions(terms):
    steps = [f"{'+-'[index % 3 == 1]} {terms[index % len(terms)]}" for index in range(150)]
    assignments = "".join(f"X: X {step} " for step in steps)
    assert compute_probabilities(f"output 2 * {terms[0]} {' '.join(steps)} > 9") == compute_probabilities(
        f"X: 2 * {terms[0]} {assignments} output X > 9"
    )


CLEAN_PROGRAM = 'X: d6 - 1\n\\ a remark \\\noutput X + 2 named "two more"\n'


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN_PROGRAM,
        CLEAN_PROGRAM.replace("\n", "\r\n"),
        CLEAN_PROGRAM.replace("\n", "\r"),
        CLEAN_PROGRAM.replace(" ", "\xa0"),
        CLEAN_PROGRAM.replace('"two more"', "“two more”"),
        CLEAN_PROGRAM.replace("-", "\u2013"),
    ],
)
def test_encoding_and_typography_variants(variant):
    [output] = run(variant)
    assert (output.name, get_probabilities(output.die.distribution)) == (
        "two more",
        create_die(2, 3, 4, 5, 6, 7),
    )


def test_count_of_a_pool_in_a_sequence_matches_enumeration():
    sequence = 2, 4, 4, 9
    expected = enumerate_probabilities(lambda *roll: sum(map(sequence.count, roll)), D4, D4, D4)
    assert compute_probabilities("output [count 3d4 in {2, 4, 4, 9}]") == expected
    assert run("output [count 500d20 in {16..20}]")[0].die.mean == 125


def test_long_runs_in_a_sequence_are_counted():
    expected = {1: Fraction(15_000, 24_001), 2: Fraction(1, 24_001), 3: Fraction(9000, 24_001)}
    assert compute_probabilities("output {1:10000, 2, 1:5000, 3:9000}") == expected


def test_order_statistics_of_a_small_rounded_die_need_no_second_run():
    program = """
        function: ROLL:n or OTHER:d { if ROLL < 3 { result: OTHER } result: ROLL }
        X: d6
        loop I over {1..20} { X: [X or X] }
        output 2@4dX
    """
    distribution = run(program)[0].die.distribution
    statistics.check_listing_precision(distribution)
    rerolled = create_die(3, 4, 5, 6)
    expected = enumerate_probabilities(lambda *roll: sorted(roll)[2], *[rerolled] * 4)
    assert get_probabilities(distribution) == pytest.approx(expected, rel=1e-15)
