"""Common rules, however they are worded, run symbolically and agree with enumeration."""

from math import inf

import pytest
from brute_force import get_probabilities

from dicewright import run
from dicewright.anydice import dispatcher
from dicewright.anydice.backends.lowering import call
from dicewright.anydice.program import run_with_profile

HELPER = "function: hits in DICE:s { result: DICE >= 5 }\n"
BODIES = [
    "result: A >= 5",
    "result: [count {5, 6} in A]",
    "result: [hits in A]",
    "result: (A >= 5) + (A = 6) - [count 1 in A]",
    "result: {1..3}@A + (A = 6)",
    "T: 0 loop X over A { if X >= 5 { T: T + 1 } } result: T",
    "T: 0 loop P over {1..#A} { T: T + (P@A >= 5) } result: T",
    "T: 0 loop P over [reverse {1..#A}] { T: T + (P@A >= 5) } result: T",
    "T: 0 loop P over {2..#A} { T: T + (P@A = (P - 1)@A) } result: T",
    "T: 0 loop F over {1..6} { T: [highest of T and A = F] } result: T",
    "loop F over {6, 5, 4, 3, 2, 1} { if (A = F) >= 3 { result: F } } result: 0",
    "result: " + " + ".join(f"(A = {face}) / 2" for face in range(1, 7)),
    "result: [count 1@A in A]",
    "result: A > 1@B",
    "if A > B { result: 1 } if A < B { result: -1 } result: 0",
    "result: {1, 2}@[sort {A, B}]",
    "T: 0 loop P over {1..#B} { T: T + (P@A > P@B) } result: T",
]


def create_program(body, order, dice_count):
    setting = f'set "position order" to "{order} first"'
    call_text = f"[f {dice_count}d6 and {dice_count // 5 + 1}d6]"
    return f"{setting} {HELPER} function: f A:s and B:s {{ {body} }} output {call_text}"


@pytest.mark.parametrize("order", ["highest", "lowest"])
@pytest.mark.parametrize("body", BODIES)
def test_rule_runs_symbolically_and_matches_enumeration(body, order, monkeypatch):
    monkeypatch.setattr(call, "MIN_WORK_LIMIT", 1_000_000)
    _, lines = run_with_profile(create_program(body, order, 16))
    assert "Executed symbolically" in lines[-1]

    monkeypatch.setattr(call, "MIN_WORK_LIMIT", inf)
    monkeypatch.setattr(call, "UNROLLED_PRUNING_THRESHOLD", 0)
    [actual] = run(create_program(body, order, 5))
    monkeypatch.setattr(dispatcher, "SYMBOLIC_THRESHOLD", inf)
    [expected] = run(create_program(body, order, 5))
    assert get_probabilities(actual.die.distribution) == get_probabilities(expected.die.distribution)


def test_fallback_for_a_carried_variable_names_its_line():
    [output], lines = run_with_profile("N: 0\nfunction: f R:s {\n  N: N + 1\n  result: N\n}\noutput [f 12d6]")
    assert (output.die.min, output.die.max) == (1, 6188)
    assert (
        lines[-1]
        == "  Not executed symbolically: Line 3 reads N, which the run for an earlier roll may have changed."
    )


def test_recursive_calls_are_memoized():
    fibonacci = "function: f N:n { if N < 2 { result: N } result: [f N - 1] + [f N - 2] }"
    [output], lines = run_with_profile(f'set "maximum function depth" to 99 {fibonacci} output [f 80]')
    assert output.die.min == 23416728348467685
    assert lines[0] == "[f N]: 159 calls, 78 answered from the cache."


def test_failed_attempts_are_retried_only_with_more_credit(monkeypatch):
    attempt_credits = []
    monkeypatch.setattr(
        call, "execute_symbolically", lambda *arguments: attempt_credits.append(arguments[-1])
    )
    run("function: f N:n of R:s { result: N@R } loop N over {1..12} { output [f N of 12d6] }")
    assert attempt_credits == [6188, 4 * 6188]


def test_an_attempt_that_is_abandoned_at_any_point_changes_no_result(monkeypatch):
    program = """
        set "maximum function depth" to 3
        function: inner R:s { result: [count 3 in R] }
        function: outer R:s { result: 1@R + [inner R] }
        output [outer 3d3]
    """
    expected = get_probabilities(run(program)[0].die.distribution)
    monkeypatch.setattr(dispatcher, "SYMBOLIC_THRESHOLD", 0)
    for work_limit in range(0, 600, 3):
        monkeypatch.setattr(call, "MIN_WORK_LIMIT", work_limit)
        assert get_probabilities(run(program)[0].die.distribution) == expected, work_limit
