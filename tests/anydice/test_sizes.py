"""Programs within the limits are answered, rounding changes no result, and programs past a limit are refused."""

from fractions import Fraction
from math import comb

import pytest
from brute_force import get_probabilities

from dicewright import LimitError, run
from dicewright.anydice.runtime import cache

RECURSION_TEMPLATE = (
    'set "maximum function depth" to {} function: f N:n {{ if N {{ result: 1 + [f N - 1] }} result: 0 }}'
)
LARGE_PROGRAMS = {
    "three huge dice": ("output 3d1000000 > 2999999", 0, 1, Fraction(1, 10**18)),
    "many dice": ("output 20000d20", 20_000, 400_000, 210_000),
    "a count": ("output [count {5, 6} in 1000d6]", 0, 1000, Fraction(1000, 3)),
    "a long sum": ("output " + " + ".join(["d6"] * 5000), 5000, 30_000, 17_500),
    "deep calls": (RECURSION_TEMPLATE.format(1000) + " output [f 999]", 999, 999, 999),
    "deep brackets": ("output " + "(" * 199 + "d3" + ")" * 199, 1, 3, 2),
    "appending": (
        "S: {} loop N over {1..100000} { S: {S, #S + 1 - N + N@S + 2} } output S + 0",
        *[200_000] * 3,
    ),
    "compiled prepending": (
        "function: f N:n { S: {} loop I over {1..N} { S: {1@S + 1, S} } result: 1@S } output [f 200] + [f 100000]",
        *[100_200] * 3,
    ),
    "sums in a loop": ("X: 0 loop N over {1..300} { X: X + d10 - 2d6 + 30 } output X", 5700, 11_400, 8550),
    "nested dice": ("output d4d6d8d12d20", 1, 46_080, Fraction(5 * 7 * 9 * 13 * 21, 32)),
    "a long number": ("output #(10 ^ 999 * 9)", 1000, 1000, 1000),
    "the faces of a rounded die": ("output #{1000d20}", 19_001, 19_001, 19_001),
    "its maximum": ("output [maximum of 1000d20 + 0]", 20_000, 20_000, 20_000),
}


@pytest.mark.parametrize("name", LARGE_PROGRAMS)
def test_large_program_is_answered(name):
    program, minimum, maximum, mean = LARGE_PROGRAMS[name]
    [output] = run(program)
    assert (output.die.min, output.die.max) == (minimum, maximum)
    assert output.die.mean == pytest.approx(mean, rel=1e-13, abs=0)


def test_order_statistic_of_large_pool():
    [output] = run("output 300@1000d100 > 70")
    weight = sum(
        comb(1000, success_count) * 3**success_count * 7 ** (1000 - success_count)
        for success_count in range(300, 1001)
    )
    assert output.die[1] == pytest.approx(Fraction(weight, 10**1000), rel=1e-13)


@pytest.mark.parametrize(
    "program",
    [
        "function: f N:n { if N >= 13000 { result: N } } output [f 1000d20]",
        "output (1000d20 >= 13000) * 10 ^ 60",
    ],
)
def test_significant_rare_outcomes_are_not_rounded_away(program):
    [rounded], [exact] = run(program), run(program, exact=True)
    assert (rounded.die.min, rounded.die.max) == (exact.die.min, exact.die.max)
    assert rounded.die.mean == pytest.approx(exact.die.mean, rel=1e-13)


OVERSIZED_PROGRAMS = {
    "outcomes": "output 2d1000000000",
    "sequence": "output {1..10^12}",
    "digits": "output 9^9^9^9^9^9^9^9^9^9",
    "1,000 digits": "output 1" + "0" * 1000,
    "has more than": "X: 1 loop N over {1..4000} { X: X + X } output X + d1000000",
    "nested": "output " + "(" * 100_000,
    "characters": " " * 2_000_001,
    "10,000 deep": RECURSION_TEMPLATE.format(10**6) + " output [f 20000]",
    "outputs": "loop N over {0..100000} { output 1 }",
    "1,024 MB": "D: d1000000 loop N over {1..1000} { output D + N }",
    "too large to pass": "function: f R:s { result: 1@R } output [f 1000000000d6]",
    "each of about 10": "function: f R:s { result: d(R) } output [f 50d100]",
}


@pytest.mark.parametrize("expected_message", OVERSIZED_PROGRAMS)
def test_oversized_program_is_refused(expected_message):
    with pytest.raises(LimitError, match=expected_message):
        run(OVERSIZED_PROGRAMS[expected_message])


@pytest.mark.parametrize(
    "program",
    [
        "loop A over {1..99999} { loop B over {1..99999} { X: 1 } }",
        "function: f N:n { loop A over {1..99999} { loop B over {1..N} { X: B } } result: X } output [f d1000]",
        "output d3000 * d3000",
    ],
)
def test_time_limit_is_enforced(program):
    with pytest.raises(LimitError, match="time limit"):
        run(program, time_limit=0.05)


def test_cache_eviction_changes_no_result(monkeypatch):
    program = """
    function: g N:n { if N = 2 { result: d{} } result: N d 5 }
    function: f N:n M:n { if M = 1 { result: N } result: [g d N] + M d 30 }
    output [f (d20) (d9)]
    """
    expected = get_probabilities(run(program)[0].die.distribution)
    monkeypatch.setattr(cache, "_MAX_BYTES", 0)
    assert get_probabilities(run(program)[0].die.distribution) == expected
