"""Text as people paste it, their mistakes, and the limits."""

import random
from fractions import Fraction
from math import inf

import pytest

import dicewright as dw
from dicewright.notation import source
from dicewright.notation.dialects import DIALECTS


@pytest.mark.parametrize(
    "text",
    [
        "2 * 4 D 6 K H 3 - 1",
        "2\u00d74d6kh3\u22121",
        "2\u00a0*\u202f4d6kh3\u2009\u2013\u00a01",
        "\ufeff2*4d6\u200bkh3-1\r\n",
        "２＊４Ｄ６ｋｈ３－１",
        "/roll 2*4d6kh3[Strength 2]-1 # for 3 rounds",
        "2*[[4d6kh3[str]]]+-1",
    ],
)
def test_pasted_text_reads_like_clean_text(text):
    assert dw.odds(text).floats() == dw.odds("2*4d6kh3-1").floats()


@pytest.mark.parametrize(
    ("text", "column", "expected_message"),
    [
        ("", 1, "no dice here"),
        ("4d", 2, "needs a number of sides"),
        ("2d6 +", 6, "ends where"),
        ("2d6 3", 5, "operator is missing"),
        ("2d6[fire]3", 10, "operator is missing"),
        ("2d6 d%", 5, "operator is missing"),
        ("1d20 d6", 6, "drop every die"),
        ("1 + (2d6", 5, "never closed"),
        ("2d6)", 4, "closes nothing"),
        ("4d6 drop lowest", 5, "4d6dl1"),
        ("d20 advantage", 5, "2d20kh1"),
        ("d20\u00a0≥\u00a0STR", 7, "STR has no value"),
        ("output 3d6", 1, "dicewright run"),
        ("2d6+[1d4]+1", 5, "hold a label"),
        ("3d6x5", 4, "*5 to multiply"),
        ("1d10 x 10", 6, "*10 to multiply"),
        ("3d6!>=10", 4, "sum(3d6!)>=10"),
        ("d6²", 3, "superscript two"),
        ("2d6+3kh1", 6, "directly after dice"),
        ("3<d6<5", 5, "cannot be chained"),
        ("count(5d10)", 1, "a condition for each die"),
        ("{2d6,d8}!", 9, "cannot be rerolled or exploded"),
        ("d{1,x}", 5, '"x" is not'),
        ("(3d6)!>=16", 6, "sum(3d6)!>=16"),
        ("(4d6)ro<=11", 6, "sum(4d6)ro<=11"),
        ("4d6kh3rr>=7", 4, "No face is rerolled"),
        ("sum(3d6)ro<=18", 9, "Every face is rerolled"),
        ("count(3d6>=10)", 10, "sum(3d6)>=10"),
        ("count(5d10>=7+1)", 1, "in brackets"),
        ("count(5d10>=7,)", 15, "must follow this comma"),
        ("3d6!>=(2+3)", 5, "3d6!>=[[4+1]]"),
        ("6#4d6d1", 2, "repeat("),
        ("6(4d6kh3)", 2, "repeat("),
        ("6x4d6", 2, "repeat("),
        ("repeat(4d6)", 1, "takes two values"),
        ("2d6 /* fire", 5, "never closed"),
        ("d6^0.5", 3, "must be an integer"),
        ("(d2-1)^-1", 7, "divide by zero"),
        ("4d6kh(3/2)", 6, "must be an integer"),
        ("d{1..d6}", 3, "cannot be rolled"),
        ("7d6u", 1, "cannot all differ"),
        ("3d6!u", 1, "one bounded kind"),
        ("5d6mt0", 1, "1 or more"),
        ("sum(d6!)!", 1, "no highest face"),
        ("1+d0", 3, "1 or more"),
        ("1+(d4-2)d6", 3, "0 or more"),
        ("1+d6/(d2-1)", 3, "divide by zero"),
        ("d4+d1!", 4, "Every face explodes"),
        ("d4+d6rr<=6", 6, "Every face is rerolled"),
    ],
)
def test_errors_name_the_column_and_the_cause(text, column, expected_message):
    with pytest.raises(dw.DiceError) as error_info:
        dw.odds(text)
    assert (error_info.value.line, error_info.value.column) == (1, column)
    assert expected_message in str(error_info.value)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 100_000 + "1" + ")" * 100_000,
        "{" * 100_000,
        "d(" * 100_000,
        "9" * 5000,
        "*".join(["99"] * 3000),
        "d6" + "ro1!" * 11,
        "d{1..1000000000}",
        "9^9^9^9",
        "2^" * 1000 + "2",
        "d6>[[" * 200,
        "repeat(999999999999,d6)",
        "1" + " " * 2_000_000,
        "999999999999d999999999999",
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("function", [dw.odds, dw.roll])
def test_text_past_a_limit_is_refused(text, function):
    with pytest.raises(dw.LimitError):
        function(text)


def test_foundry_reroll_can_be_compared_inside_sum():
    assert dw.odds("sum(2d6r1)>=12", "foundry").mean == Fraction(7, 36) ** 2


def test_keep_by_face_applies_in_written_order_with_no_dialect():
    assert dw.odds("3d4dl1k>1").floats() == dw.odds("3d4pl1k>1", "avrae").floats()


@pytest.mark.parametrize("text", ["20d20uo", "5d1000000u", "4d6kh(d100000)", "2^d6!", "4d6kh(d4!)"])
def test_odds_past_a_limit_are_refused_but_can_be_rolled(text):
    with pytest.raises(dw.LimitError):
        dw.odds(text)
    assert dw.roll(text, seed=1).total >= 1


def test_long_and_deep_text_within_the_limits():
    assert dw.odds("+".join(["d6"] * 5000)).mean == pytest.approx(17_500, abs=1e-9)
    assert 5000 <= dw.roll("+".join(["d6"] * 5000)).total <= 30_000
    assert dw.odds("(1+" * 100 + "d6" + ")" * 100).min == 101
    assert dw.odds("-" * 10_001 + "d6").max == -1


def test_explosions_have_no_depth_limit():
    compound = dw.odds("10d10!!kh5")
    assert (compound.min, compound.max) == (5, inf)
    assert 0 < compound.error < 1e-15
    assert dw.odds("d6!")[600] == 0
    assert dw.odds("d6!")[601] / Fraction(1, 6**101) == pytest.approx(1, abs=1e-12)
    # The lower die is dropped, so 603 is a hundred sixes, a 3, and a 3 or less.
    assert dw.odds("2d6!dl1")[603] / Fraction(101 * 5, 6**102) == pytest.approx(1, abs=1e-12)


def test_keeping_a_few_separate_exploding_dice_is_exact():
    die = dw.odds("6d6!kh3")
    assert (die.min, die.max, die.error) == (3, 18, 0)
    assert die[18] == 1 - Fraction(5, 6) ** 6 * (1 + Fraction(6, 6) + Fraction(21, 36))


def test_keeping_a_few_mixed_exploding_dice_is_exact():
    die = dw.odds("{d4!+d6!+d8!+d10!+d12!}kh2")
    assert (die.min, die.max, die.error, die[24]) == (2, 24, 0, Fraction(1, 144))
    assert dw.odds("{d6!+d8}kh200").max == 6 * 199 + 8


TOKENS = """d6 2d4 d% dF d{1,2} d 0 1 3 10 .5 + - * / // % ( ) { } , kh kl1 dl k d1 p r ro rr ! !! !p x xo e ra min2
ma cs cf f df sf ms even > < >= = != <> == count( sum( max( round( abs( [a] [ ] # \u2212 é \0
repeat( rol roh1 u uo mt !o -L ^ ** .. [[ ]] /* */ ?{a|2} adv N K D F"""


def generate_token_sequence(generator):
    return generator.choice(["", "2d4", "{d4,d6}"]) + "".join(
        generator.choices([*TOKENS.split(), " "], k=generator.randint(1, 6))
    )


def test_any_token_sequence_is_answered_or_refused():
    generator = random.Random(1)
    answered_count = 0
    for _ in range(3000):
        text, dialect = generate_token_sequence(generator), generator.choice([None, None, *DIALECTS])
        try:
            total = dw.roll(text, dialect, seed=1).total
            die = dw.odds(text, dialect, time_limit=0.2)
        except dw.DiceError as error:
            assert error.column or isinstance(error, dw.LimitError), text
        else:
            assert die.distribution.min <= total <= die.distribution.max, text
            answered_count += 1
    assert answered_count > 100


def test_plain_text_is_normalized_like_any_other():
    generator = random.Random(0)
    for _ in range(500):
        text = "".join(generator.choices(source._PLAIN_CHARACTERS, k=8))
        assert source.Source(text).code == source.Source(text + " ").code == text
