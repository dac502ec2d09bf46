"""Any input gets a result or an explained error, and no output has a terminal control character.

For a long run, set DICE_FUZZ to the number of inputs for each command.
"""

import contextlib
import io
import json
import os
import re
from fractions import Fraction
from math import nan

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright.analysis.comparison import Comparison
from dicewright.analysis.sweep import Sweep
from dicewright.analysis.tuning import Candidates
from dicewright.cli.main import main
from dicewright.design.match import MatchList
from dicewright.design.random_table import RandomTable
from dicewright.design.ranges import FormulaList
from dicewright.formulas.catalogue import ENTRIES
from dicewright.formulas.result import Formula
from dicewright.notation.dialects import DIALECTS
from dicewright.notation.sampler import Roll
from dicewright.plans.make import VerifiedPlan

EXAMPLE_COUNT = int(os.environ.get("DICE_FUZZ", "25"))
TIME_LIMIT_SECONDS = 1 if "DICE_FUZZ" in os.environ else 0.1
FUZZ_SETTINGS = settings(max_examples=EXAMPLE_COUNT, suppress_health_check=list(HealthCheck))
CONTROL_CHARACTERS = re.compile("[\0-\t\v-\x1f\x7f-\x9f]")


def sample_words(words):
    return st.sampled_from(words.split())


def concatenate(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map("".join)


def repeat_joined(part, separator="", min_count=0, max_count=3):
    return st.lists(part, min_size=min_count, max_size=max_count).map(separator.join)


def mix_rarely(common, rare):
    return st.integers(0, 7).flatmap(lambda draw: rare if draw == 7 else common)


def insert_typos(texts):
    """Return `texts`, in some of which a fragment is inserted or replaces a character."""

    def replace_fragment(text, index, deleted_count, fragment):
        index %= len(text) + 1
        return text[:index] + fragment + text[index + deleted_count :]

    fragments = st.text(max_size=2) | sample_words(
        "( ) { } [ ] , . - ! = \x1b[2J \0 \u0663 \u00b2 \ud800 \u0130 e9 000"
    )
    return mix_rarely(
        texts, st.builds(replace_fragment, texts, st.integers(0, 99), st.integers(0, 1), fragments)
    )


LARGE_INTEGER = st.sampled_from(
    [str(10**power + offset) for power in (2, 3, 4, 6, 9, 18, 20, 310) for offset in (-1, 0, 1)]
)
COUNT = mix_rarely(st.integers(1, 6).map(str), sample_words("0 10 20 40") | LARGE_INTEGER)
SIDES = mix_rarely(sample_words("2 3 4 6 8 10 12 20"), sample_words("0 1 7 100") | LARGE_INTEGER)
NUMBER = insert_typos(
    mix_rarely(
        st.integers(-3, 30).map(str), LARGE_INTEGER | sample_words("2.5 7/2 1e3 1e-999 10^18 1,000 nan inf")
    )
)
CONDITION = concatenate(st.sampled_from(["", "=", ">", "<", ">=", "<=", "<>"]), COUNT)
MODIFIER = mix_rarely(
    concatenate(sample_words("kh kl dh dl min max"), COUNT)
    | concatenate(sample_words("rr ro ! !! !p"), CONDITION)
    | sample_words("! !! !p !!p"),
    concatenate(sample_words("k d r x xo x2 e ra p cs cf df sf ms f even s"), CONDITION),
)


def generate_notation(sides):
    pool = concatenate(
        COUNT,
        "d",
        mix_rarely(sides, sample_words("% F {1,1,2} {-3..3} {0,1000000}")),
        repeat_joined(MODIFIER),
    )

    def extend_expression(inner):
        return st.one_of(
            concatenate(inner, sample_words("+ + - * / // %"), inner),
            concatenate("(", inner, sample_words("> >= = != <"), inner, ")"),
            concatenate(sample_words("floor( round( abs( sum("), inner, ")"),
            concatenate(sample_words("min( max( digits("), inner, ",", inner, ")"),
            concatenate("{", repeat_joined(inner, ",", 1), "}", repeat_joined(MODIFIER, max_count=2)),
            concatenate("(", inner, ")d", sides, repeat_joined(MODIFIER, max_count=1)),
            concatenate(COUNT, "d(", inner, ")", repeat_joined(MODIFIER, max_count=1)),
        )

    leaf = st.one_of(pool, pool, COUNT, concatenate("count(", pool, ">=", COUNT, ")"))
    return insert_typos(st.recursive(leaf, extend_expression, max_leaves=4))


NOTATION = generate_notation(SIDES)
DIALECT = st.sampled_from(list(DIALECTS))
DICE_SET = insert_typos(
    repeat_joined(mix_rarely(concatenate("d", SIDES), sample_words("standard coin d% 3d6")), ",", 1)
)
NAME = st.text(max_size=4) | sample_words("orc elf =1+1 R 3 \x1b[31m")
WEIGHT = mix_rarely(COUNT, NUMBER | concatenate(COUNT, "%") | concatenate(COUNT, "/", SIDES))
PLAN_TARGET = st.one_of(
    concatenate("d", SIDES), NOTATION, WEIGHT, repeat_joined(concatenate(NAME, ":", WEIGHT), ",", 1, 5)
)
TABLE = st.tuples(st.sampled_from(",;\t "), st.dictionaries(NUMBER, WEIGHT, min_size=2, max_size=6)).map(
    lambda table: "\n".join(map(table[0].join, table[1].items()))
)
VALUE = mix_rarely(COUNT, NUMBER | concatenate(COUNT, "..", COUNT))
FLAG = st.none()
BANDS = insert_typos(
    repeat_joined(concatenate(NAME, ":", sample_words("..6 7..9 10.. 7.. .. 3 9..2")), ",", 1)
)
PARAMETRIC_NOTATION = generate_notation(st.just("N")) | sample_words("Nd6 count(Nd6>=5)>=2 2d6+N d6/N Nd6!")
ASSIGNMENT = concatenate("N=", VALUE)
STATISTIC = insert_typos(sample_words("mean sd median min max at-least:3 at-most:1/2 exactly:x"))


def generate_command(name, *words, formats="text json csv", **options):
    """Return a strategy for the arguments of the command `name`: its `words`, and up to three `options`."""

    def generate_option(key):
        flag = "--" + key.replace("_", "-")
        return options[key].map(lambda value: flag if value is None else f"{flag}={value}")

    return st.builds(
        lambda output_format, flags, arguments: [name, f"--format={output_format}", *flags, "--", *arguments],
        sample_words(formats),
        st.lists(st.sampled_from(list(options)).flatmap(generate_option), max_size=3),
        st.tuples(*map(concatenate, words)),
    )


def generate_formula_command(name):
    values = (concatenate(variable, "=", VALUE) | st.just("") for variable in ENTRIES[name].example)
    return generate_command("formula", name, *values, exact=FLAG)


COMMANDS = {
    "odds": generate_command(
        "odds", NOTATION, dialect=DIALECT, exact=FLAG, view=sample_words("at-least at-most summary")
    ),
    "versus": generate_command("odds", NOTATION, NOTATION, dialect=DIALECT, exact=FLAG),
    "roll": generate_command("roll", NOTATION, dialect=DIALECT, times=COUNT, seed=NAME),
    "make": generate_command(
        "make",
        PLAN_TARGET,
        formats="text json csv html",
        method=sample_words("table factor fewest fewest"),
        factors=insert_typos(repeat_joined(COUNT | concatenate(SIDES, "(", COUNT, ",", COUNT, ")"), ",", 1)),
        count=COUNT,
        rolls=insert_typos(repeat_joined(COUNT, ",", max_count=6)),
        **{"with": DICE_SET},
    ),
    "range": generate_command(
        "range", NUMBER, NUMBER, dice=DICE_SET, keep=FLAG, drop=COUNT, mean=NUMBER, sd=NUMBER, limit=COUNT
    ),
    "match": generate_command(
        "match",
        NOTATION | TABLE,
        dice=DICE_SET,
        terms=COUNT,
        max_dice=COUNT,
        tails=NUMBER,
        top=COUNT,
        same_range=FLAG,
    ),
    "relabel": generate_command(
        "relabel", insert_typos(repeat_joined(concatenate(COUNT, "d", SIDES), "+", 1)), any_sizes=FLAG
    ),
    "bands": generate_command(
        "odds", NOTATION, bands=BANDS, exact=FLAG, view=sample_words("at-least summary")
    ),
    "sweep": generate_command(
        "sweep",
        PARAMETRIC_NOTATION,
        ASSIGNMENT,
        formats="text json csv markdown",
        bands=BANDS,
        statistic=STATISTIC,
        exact=FLAG,
    ),
    "tune": st.builds(
        lambda arguments, target: [arguments[0], f"--target={target}", *arguments[1:]],
        generate_command(
            "tune", PARAMETRIC_NOTATION, ASSIGNMENT, bands=BANDS, statistic=STATISTIC, top=COUNT
        ),
        PLAN_TARGET | concatenate(COUNT, "%"),
    ),
    "table": generate_command(
        "table", PLAN_TARGET | TABLE, formats="text json csv markdown html", on=NOTATION, keep_order=FLAG
    ),
    "formula": st.sampled_from(list(ENTRIES)).flatmap(generate_formula_command),
    "derive": generate_command(
        "formula", "derive", generate_notation(st.just("N")), concatenate("N=", VALUE), dialect=DIALECT
    ),
}


def check_command(arguments):
    stdout, stderr = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            status = main([arguments[0], f"--time-limit={TIME_LIMIT_SECONDS}", *arguments[1:]])
        except SystemExit as exit_request:
            status = exit_request.code
    assert not CONTROL_CHARACTERS.search(stdout.getvalue() + stderr.getvalue())
    if status:
        assert (status, stdout.getvalue()) == (2, "")
        assert "error" in stderr.getvalue().lower()
    elif "--format=json" in arguments:
        assert json.loads(stdout.getvalue())
    else:
        assert stdout.getvalue().strip()
    return status


@pytest.mark.parametrize("name", COMMANDS)
@FUZZ_SETTINGS
@given(data=st.data())
def test_commands(name, data):
    check_command(data.draw(COMMANDS[name]))


UNUSUAL_VALUE = st.sampled_from([None, b"d6", dw.d(6)]) | st.builds(lambda: 10**5000)
ANY_VALUE = st.recursive(
    st.integers() | st.floats() | st.fractions() | NUMBER | UNUSUAL_VALUE,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.integers() | st.floats() | NAME, inner, max_size=2)
    ),
    max_leaves=3,
)
# function name: (result type, valid keyword arguments). The key 0 is the first positional argument.
CALLS = {
    "odds": (dw.Die, {0: "2d6", "dialect": None, "parameters": None}),
    "roll": (Roll, {0: "2d6", "dialect": None, "seed": 1}),
    "make": (VerifiedPlan, {0: Fraction(2, 7), "dice": "d6", "method": None, "factors": None, "count": 1}),
    "dice_for_range": (
        FormulaList,
        {0: 3, "high": 18, "dice": None, "drop": None, "mean": None, "sd": None, "limit": None},
    ),
    "match": (
        MatchList,
        {0: "2d4", "dice": "d6", "terms": 2, "max_dice": 3, "tails": None, "top": None, "output": None},
    ),
    "relabel": (list, {0: "2d6"}),
    "formula": (Formula, {0: "some-pair", "n": 3, "s": 6}),
    "derive": (Formula, {0: "2dN", "dialect": None, "N": 6}),
    "build_random_table": (RandomTable, {0: "orc:2, elf:1", "roll": "2d6"}),
    "compare_dice": (Comparison, {0: {"a": dw.d(4)}}),
    "sweep_parameters": (
        Sweep,
        {0: "Nd6", "parameters": {"N": 2}, "statistic": "mean", "bands": None, "dialect": None},
    ),
    "tune_parameters": (
        Candidates,
        {0: "Nd6", "parameters": {"N": 2}, "target": "50%", "bands": None, "top": 1},
    ),
}
PARAMETERS = [(name, key) for name, (_, arguments) in CALLS.items() for key in arguments]


def check_call(name, replacements):
    result_type, arguments = CALLS[name]
    arguments = arguments | replacements
    assert isinstance(getattr(dw, name)(arguments.pop(0), **arguments), result_type)


@pytest.mark.parametrize("name", CALLS)
def test_the_baseline_call_succeeds(name):
    check_call(name, {})


@pytest.mark.parametrize(("name", "key"), [pair for pair in PARAMETERS if pair != ("roll", "seed")])
@pytest.mark.parametrize("value", [nan, "?!", {"?": nan}], ids=repr)
def test_an_invalid_value_is_refused(name, key, value):
    with pytest.raises(dw.DiceError):
        check_call(name, {key: value})


@settings(FUZZ_SETTINGS, max_examples=8 * EXAMPLE_COUNT)
@given(st.sampled_from(PARAMETERS), ANY_VALUE)
def test_any_value_gives_a_result_or_an_error(parameter, value):
    name, key = parameter
    try:
        with dw.Budget(TIME_LIMIT_SECONDS):
            check_call(name, {key: value})
    except dw.DiceError as error:
        assert error.message
