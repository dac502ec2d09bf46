"""Time AnyDice programs beside dyceum, and check that the results agree. Prints a Markdown table.

python benchmarks/against_dyceum.py [FILE ...]      your own programs, instead of those below
"""

import sys
import warnings
from math import isclose
from pathlib import Path
from time import process_time

from dyceum import anydice

import dicewright

# The later programs each depend on one optimization, which their comment names.
PROGRAMS = {
    "a sum": "output 2d8 + d6 + 4",
    "ability scores": "output [highest 3 of 4d6]",
    "a large sum": "output 150d20",
    "keep many": "output [highest 10 of 20d12]",
    "explosions": 'set "explode depth" to 10 output 12d[explode d10]',
    "successes": "function: hits R:s { result: (R >= 8) - (R = 1) } output [hits 9d10]",
    "matching sets": """
        function: sets R:s { T: 0 loop F over {1..10} { T: T + ((R = F) >= 2) } result: T }
        output [sets 7d10]""",
    "paired dice": """
        function: A:s against B:s { T: 0 loop P over {1..#A} { T: T + (P@A > P@B) } result: T }
        output [5d6 against 5d6]""",
    # Stages
    "five arguments": """
        function: attack HIT:n AC:n A:n B:n C:n { if HIT < AC { result: 0 } result: A + B + C }
        output [attack (d20) (d8 + 10) (d6) (d8) (d10)]""",
    # Direct calls, inline products, and counts of constant faces
    "helper functions": """
        function: score F:n in R:s { result: F * [count F in R] }
        function: best R:s { result: 1@[sort {[score 4 in R], [score 5 in R], [score 6 in R], {1, 2}@R}] }
        loop N over {2..8} { output [best Nd6] }""",
    # Dead code elimination
    "an unused loop": """
        function: top A:s B:s { loop X over A { LAST: X * (B >= X) } result: {1, 2}@[sort {A, B}] }
        output [top (3d6) (3d6)]""",
    # Interning
    "a reroll loop": """
        function: ROLL:n or REROLL:d { if ROLL < 8 { result: REROLL } result: ROLL }
        X: 3d6 loop I over {1..50} { X: [X or X] } output X""",
    # Deferred sums, and the product with a die of two outcomes
    "rounds of combat": "X: 0 loop I over {1..20} { X: X + (d20 > 8) * (2d6 + 3) + d4 } output X",
    # Random sums on bare polynomials
    "nested dice": "output d4d6d8",
    # Division by a constant
    "a percentage": "output d200 * d150 / 100",
}


def run_dicewright(program):
    return [output.die.floats() for output in dicewright.run(program)]


def run_dyceum(program):
    dice = [(die, die.total) for _, die in anydice.run(program)]
    return [{outcome: weight / total for outcome, weight in die.items()} for die, total in dice]


def measure_run(run_program, program):
    """Return the probabilities of each output of `program`, and the CPU time in milliseconds."""
    start_time = process_time()
    return run_program(program), (process_time() - start_time) * 1000


def main(paths):
    warnings.simplefilter("ignore")
    for run_program in run_dicewright, run_dyceum:  # finish the lazy imports
        run_program("function: f R:s { result: R > 1 } output [f 9d7] + [f 7d5]")
    print("| Program | dicewright, ms | dyceum, ms | Ratio |\n|---|--:|--:|--:|")
    for name, program in ({path: Path(path).read_text("utf-8") for path in paths} or PROGRAMS).items():
        actual_outputs, dicewright_time = measure_run(run_dicewright, program)
        expected_outputs, dyceum_time = measure_run(run_dyceum, program)
        for actual, expected in zip(actual_outputs, expected_outputs, strict=True):
            for outcome in {*actual, *expected}:
                if not isclose(actual.get(outcome, 0), expected.get(outcome, 0), abs_tol=1e-12):
                    sys.exit(f"{name}: the probabilities of {outcome} differ.")
        print(
            f"| {name} | {dicewright_time:,.2f} | {dyceum_time:,.2f} | {dyceum_time / dicewright_time:,.1f} |"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
