"""Any text yields probabilities that sum to 1, or a located error. DICE_FUZZ=100000 runs more seeds."""

import gc
import os
import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from brute_force import get_probabilities
from random_programs import generate_program

from dicewright import DiceError, LimitError, run
from dicewright.render.distribution.export import serialize_outputs
from dicewright.render.distribution.text import format_bar_charts
from dicewright.render.errors import format_error

SEED_COUNT = int(os.environ.get("DICE_FUZZ", "600"))
TOKENS = str.split(
    '( ) [ ] { } , : .. . @ # ! - + * / ^ = >= & d d d D X Y n s ? " \\ “ 0 1 2 6 -1 100 1000000000 '
    "output named function result if else loop over set to highest lowest middle of and explode kh3 "
    'd{} {} 10^999 1000d20 d100000 [explode\td6] [sort\t3d6] {1..9} "[X]" '
    "\n \r \0 \x1b[2J \u0663 \u00b2 \ud800 \ufeff İ",
    " ",
)
OPERANDS = str.split("0 1 -1 2 7 -30 d6 3d6 -2d4 d0 0d6 d{} {} {1,3} {5:3} X 10^30 1000d20 d{0,10^30} d3000")
EXPRESSION_TEMPLATES = [
    *(f"(? {symbol} ?)" for symbol in [*"+-*/^@d=<&|", ">="]),
    *(f"{symbol}?" for symbol in "-!#d"),
    *(f"[{word} ?]" for word in ("absolute", "explode", "sort", "reverse", "maximum of")),
    *(f"[{word} ? of ?]" for word in ("highest", "lowest", "middle")),
    *("[lowest ? of ? and ?]", "[highest of ? and ?]", "[count ? in ?]", "[? contains ?]", "[f ? and ?]"),
    *("{?..?}", "{?:?,?}"),
]


def generate_expression(generator, depth):
    if not depth or generator.random() < 0.3:
        return f"({generator.choice(OPERANDS)})"
    return re.sub(
        r"\?", lambda _: generate_expression(generator, depth - 1), generator.choice(EXPRESSION_TEMPLATES)
    )


def generate_text(seed):
    generator = random.Random(seed)
    if seed % 3 == 0:
        return generator.choice(["", " "]).join(
            ["output ", *generator.choices(TOKENS, k=generator.randint(1, 8))]
        )
    if seed % 3 == 1:
        body = "if N > 2 { result: 1@R } result: R + N d 2"
        return f"X: 2d3 function: f N:n and R:s {{ {body} }} output {generate_expression(generator, 3)}"
    words = re.findall(r"\w+|\W", generate_program(seed))
    for _ in range(generator.randint(1, 2)):
        index = generator.randrange(len(words))
        words[index : index + generator.randint(0, 1)] = generator.choices(TOKENS, k=generator.randint(0, 1))
    return "".join(words)


@pytest.mark.parametrize("first_seed", range(0, SEED_COUNT, 200))
def test_random_text_yields_distribution_or_error(first_seed):
    for seed in range(first_seed, first_seed + 200):
        text = generate_text(seed)
        try:
            outputs = run(text, time_limit=0.05)
        except DiceError as error:
            assert error.line or isinstance(error, LimitError), text
            assert "\x1b" not in format_error(error)
        else:
            assert "\x1b" not in format_bar_charts(outputs)
            for output in serialize_outputs(outputs)["outputs"]:
                assert not output["odds"] or sum(p for _, p in output["odds"]) == pytest.approx(1), text


def compute_probabilities_or_error(program):
    try:
        return [get_probabilities(output.die.distribution) for output in run(program)]
    except DiceError as error:
        return str(error)


def test_concurrent_runs_match_sequential_runs():
    recursive_definition = (
        'set "maximum function depth" to 900 function: f N:n { if N { result: 1 + [f N - 1] } result: 0 }'
    )
    programs = [
        f"{recursive_definition} output [f {800 + seed}]" if seed % 8 == 0 else generate_program(seed)
        for seed in range(16, 80)
    ]
    recursion_limit = sys.getrecursionlimit()
    with ThreadPoolExecutor(8) as executor:
        assert list(executor.map(compute_probabilities_or_error, programs)) == list(
            map(compute_probabilities_or_error, programs)
        )
    assert sys.getrecursionlimit() == recursion_limit


def test_finished_runs_leak_no_memory():
    def count_blocks_after_runs(numbers):
        for n in numbers:
            run(
                f"function: f R:s {{ result: (R > {n % 5}) + {n} }} output [f 3d9] + [highest 2 of 3d{{1, {n}}}]"
            )
        gc.collect()
        return sys.getallocatedblocks()

    baseline_block_count = count_blocks_after_runs(range(100))
    assert count_blocks_after_runs(range(100, 600)) - baseline_block_count < 250
