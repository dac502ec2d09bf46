"""Memoization, compilation and symbolic execution give exactly what interpreting every case gives.

DICE_SEEDS=0:100000 runs more programs.
"""

import os
import re
from collections import Counter
from fractions import Fraction
from itertools import count
from math import inf

import pytest
from brute_force import get_probabilities
from random_programs import generate_branching_program, generate_program

from dicewright import DiceError, LimitError, limits, run
from dicewright.anydice import dispatcher
from dicewright.anydice.backends import enumeration, interpreter
from dicewright.anydice.backends.compiler import entry, stages
from dicewright.anydice.backends.interpreter import Interpreter
from dicewright.anydice.backends.lowering import call
from dicewright.anydice.program import run_with_profile
from dicewright.anydice.runtime import arguments, values
from dicewright.anydice.runtime.cache import CallCache

FIRST_SEED, END_SEED = map(int, os.environ.get("DICE_SEEDS", "0:600").split(":"))
MAX_ORACLE_BLOCK_COUNT = 4000
# For each backend: the attributes that force it, its line in the profile, and the least number of programs
# in 100 that must use it.
BACKENDS = {
    "interpreter": (
        [(dispatcher, "COMPILE_THRESHOLD", inf), (dispatcher, "SYMBOLIC_THRESHOLD", inf)],
        "Interpreted",
        60,
    ),
    "compiler": (
        [
            (dispatcher, "COMPILE_THRESHOLD", 0),
            (dispatcher, "SYMBOLIC_THRESHOLD", inf),
            (entry, "INLINING_THRESHOLD", 0),
        ],
        "Compiled",
        60,
    ),
    "symbolic": (
        [
            (dispatcher, "COMPILE_THRESHOLD", 10),
            (dispatcher, "SYMBOLIC_THRESHOLD", 0),
            (call, "UNROLLED_PRUNING_THRESHOLD", 0),
            (call, "MIN_WORK_LIMIT", 300_000),
        ],
        "Executed symbolically:",
        40,
    ),
}


class OracleTimeoutError(Exception):
    """The unoptimized interpreter would take too long on this program."""


def run_patched(program, patches):
    """Return the comparable result of `program` (or the type of its error), and its profile as one string."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for patch in patches:
            monkeypatch.setattr(*patch)
        try:
            outputs, profile_lines = run_with_profile(program, exact=True)
        except DiceError as error:
            return type(error), ""
    # Symbolic execution does not always know the probability in a note.
    return [
        (get_probabilities(output.die.distribution), sorted(note.split(" in ")[0] for note in output.notes))
        for output in outputs
    ], "\n".join(profile_lines)


def run_oracle(program):
    """Return the result of interpreting every case of `program` without the cache."""
    block_counter, execute_block = count(), Interpreter.execute_block

    def execute_counted_block(*arguments):
        if next(block_counter) > MAX_ORACLE_BLOCK_COUNT:
            raise OracleTimeoutError
        return execute_block(*arguments)

    patches = [
        *BACKENDS["interpreter"][0],
        (CallCache, "store_entry", lambda *_: None),
        (Interpreter, "execute_block", execute_counted_block),
        (limits, "MAX_DIE_BITS", 1 << 19),
    ]
    result, _ = run_patched(program, patches)
    if result is LimitError:
        raise OracleTimeoutError
    return result


@pytest.mark.parametrize("first_seed", range(FIRST_SEED, END_SEED, 100))
def test_backends_match_oracle_on_random_programs(first_seed):
    usage_counts = Counter()
    for seed in range(first_seed, first_seed + 100):
        program = generate_program(seed)
        try:
            expected = run_oracle(program)
        except OracleTimeoutError:
            continue
        for backend, (patches, profile_marker, _) in BACKENDS.items():
            actual, profile = run_patched(program, patches)
            assert actual == expected, f"seed {seed}, {backend}:\n{program}"
            usage_counts[backend] += profile_marker in profile
    for backend, (_, _, min_usage_count) in BACKENDS.items():
        assert usage_counts[backend] >= min_usage_count, usage_counts


@pytest.mark.parametrize("first_seed", range(FIRST_SEED // 3, END_SEED // 3, 200))
def test_stages_match_oracle_on_branching_programs(first_seed):
    """Tiny thresholds exercise the streaming of axes, the flushing of state tables and the deques."""
    compared_count = 0
    for seed in range(first_seed, first_seed + 200):
        program = generate_branching_program(seed)
        try:
            expected = run_oracle(program)
        except OracleTimeoutError:
            continue
        compared_count += 1
        patches = [
            *BACKENDS["compiler" if seed % 5 else "interpreter"][0],
            (stages, "_MIN_MERGE_CASE_COUNT", 0),
        ]
        patches += [(entry, "INLINING_THRESHOLD", inf)] * (seed % 3 == 0)
        if seed % 2:
            patches += [(module, "BATCH_SIZE", 3) for module in (arguments, enumeration)]
            patches += [(module, "MIN_DEQUE_LENGTH", 2) for module in (values, interpreter)]
            patches += [(enumeration, "_MAX_STATE_COUNT", 1)]
        assert run_patched(program, patches)[0] == expected, f"seed {seed}:\n{program}"
    assert compared_count > 160


@pytest.mark.parametrize("compile_threshold", [0, inf])
def test_stages_carry_the_probabilities_of_events(compile_threshold, monkeypatch):
    monkeypatch.setattr(dispatcher, "COMPILE_THRESHOLD", compile_threshold)
    [output] = run("""
        function: g N:n { if N > 1 { result: N } }
        function: f A:n B:n C:n { if A = 1 { result: [g B] + C } if A = 2 { result: [g (d3)] + B } result: 0 }
        output [f (d4) (d5) (d6)]""")
    assert "in 13.3% of its rolls" in output.notes[0]


def test_stages_enumerate_states_instead_of_cases(monkeypatch):
    monkeypatch.setattr(dispatcher, "SYMBOLIC_THRESHOLD", inf)
    parameters = "ABCDEFGHIJKL"
    actual, expected = run(
        f"function: f {' '.join(f'{name}:n' for name in parameters)} {{ result: {' + '.join(parameters)} }}"
        f"output [f {'(d20) ' * len(parameters)}] output 12d20"
    )
    assert dict(actual.die) == dict(expected.die)


def test_inlining_enumerates_an_argument_only_where_the_callee_reads_it(monkeypatch):
    monkeypatch.setattr(dispatcher, "SYMBOLIC_THRESHOLD", inf)
    [output] = run("""
        function: f A:n B:n C:n { if A > 1 { result: A > 2 } result: 1 - [f B C 2] }
        output [f (d3000) (d3000) (d3000)]""")
    assert output.die[0] == Fraction(1, 3000) + Fraction(2998, 3000**2) + Fraction(1, 3000**3)


def test_a_reroll_loop_stops_working_at_its_fixed_point():
    [output], profile_lines = run_with_profile("""
        function: ROLL:n or REROLL:d { if ROLL < 3 { result: REROLL } result: ROLL }
        X: d6 loop I over {1..1000} { X: [X or X] } output X""")
    assert output.die.floats() == {1: 5e-324, 2: 5e-324, 3: 0.25, 4: 0.25, 5: 0.25, 6: 0.25}
    assert int(re.search(r"(\d+) answered from the cache", profile_lines[0])[1]) > 980
