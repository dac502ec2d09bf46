"""Each row of the dialect table, and what happens when no dialect is named."""

from fractions import Fraction
from math import inf

import pytest

import dicewright as dw
from dicewright.notation.dialects import DIALECTS
from dicewright.notation.odds import evaluate_to_output

RDR = "rpg-dice-roller"
HIGHEST_THREE_MEAN = "15869/1296"
COMMON_SPELLINGS = """4d6kh3 4d6dl1 4d6dh1 2d20kl1 4d6rr=1 4d6ro<=2 3d6! 3d6!! 3d6!p 3d6!>=5
4d6min2 4d6max5 {2d6,d12}kh1
2d6[fire] 4dF count(5d10>=8) count(5d10>7) sum(5d10)>=8 d{1,1,2,3} digits(d6,d6)
4d6-L 3d6rol1 3d6ukh1 3d6!o 5d6mt d6^2 repeat(3,2d6)kh1 sum(3d6)ro<10 count(3d10>=7,=10) d{1,d4}"""


@pytest.mark.parametrize(
    ("dialect", "text", "mean", "minimum", "maximum"),
    [
        ("roll20", "4d6k3", HIGHEST_THREE_MEAN, 3, 18),
        ("roll20", "4d6d1", HIGHEST_THREE_MEAN, 3, 18),
        ("roll20", "5d10>7", "2", 0, 5),
        ("roll20", "5d10>6f1", "2", -5, 5),
        ("roll20", "5d10cs>7cf1sd", "55/2", 5, 50),
        ("roll20", "2d6r<2", "9", 6, 12),
        ("roll20", "2d6r1r3r5", "8", 4, 12),
        ("roll20", "2d10ro<2", "63/5", 2, 20),
        ("roll20", "4d6k3r1", "8396/625", 6, 18),
        ("roll20", "3d6!>5", "63/4", 3, inf),
        ("roll20", "1d6!3", "21/5", 1, inf),
        ("roll20", "2d6!p", "8", 2, inf),
        ("roll20", "1d6r1!", "5", 2, inf),
        ("roll20", "{2d6!}>4", "6/5", 0, inf),
        ("roll20", "{3d20+5}>21", "3/4", 0, 3),
        ("roll20", "{2d6+1d8}>5", "7/6", 0, 3),
        ("roll20", "{2d6+1d8}k2", "2689/288", 2, 14),
        ("roll20", "1d8+3 radiant damage, 30 ft", "15/2", 4, 11),
        ("roll20", "1d8 radiant", "9/2", 1, 8),
        ("roll20", "round(-5/2)", "-2", -2, -2),
        ("roll20", "3d6>=10", "0", 0, 0),
        ("roll20", "6d10>[[4+4]]", "9/5", 0, 6),
        ("roll20", "2d6>[[1d2+4]]", "1/2", 0, 2),
        ("roll20", "{1d20+2}>[[5+6]]", "3/5", 0, 1),
        ("roll20", "3d4kl[[3-2]]", "25/16", 1, 4),
        ("roll20", "1d20+2>11", "3/5", 0, 1),
        ("roll20", "sum(1d20+2)>11", "11/20", 0, 1),
        ("roll20", "(1d4-3)%2", "0", -1, 1),
        ("roll20", "/gmroll ?{Dice|2}d4+?{Edge|Yes,3|No,0} &{tracker:+} \\ +1 if prone", "8", 5, 11),
        ("roll20", "5d6m3", "35/2", 5, 30),
        ("foundry", "[[/sr 3dc]]", "3/2", 0, 3),
        ("foundry", "4d6cs>=(2+3)df", "-4/3", -4, 4),
        ("foundry", "1d6x>(2*2)", "21/4", 1, inf),
        ("foundry", "3d6ms(1d4)", "8", -1, 17),
        ("foundry", "{2d4+1d6}kl1", "17/2", 3, 14),
        ("avrae", "1d20+5 DEX save", "31/2", 6, 25),
        ("avrae", "2d6 KILL", "7", 2, 12),
        ("roll20", "1d20 RANGED", "21/2", 1, 20),
        ("roll20", "2d6 🔥", "7", 2, 12),
        ("foundry", "5d10df=1cs>=8", "1", -5, 5),
        ("avrae", "1d20 DC15", "21/2", 1, 20),
        ("roll20", "?{A|1}+?{A|5}+?{A}", "3", 3, 3),
        ("foundry", "[[/r 2d6]]{Attack}", "7", 2, 12),
        ("avrae", "2d%", "90", 0, 180),
        ("avrae", "!r d20+1 adv Athletics, DC 12", "593/40", 2, 21),
        ("avrae", "(1d20+1)*2 to hit dis", "327/20", 4, 42),
        ("avrae", "1+1d20 adv", "23/2", 2, 21),
        ("avrae", "2d6 extra (fire)", "7", 2, 12),
        ("avrae", "2d6kh1kl1", "77/12", 1, 11),
        ("avrae", "3d2ph1pl1", "15/8", 1, 4),
        ("avrae", "2d4kh1k>2", "63/16", 1, 8),
        ("avrae", "2d2ro1rol1", "27/8", 2, 4),
        ("avrae", "d6/3+d6/3", "2", 0, 4),
        (RDR, "5d4kh4dl2", "2405/256", 3, 12),
        (RDR, "3d6kl2kh2", "7/2", 1, 6),
        (RDR, "2d6min5min2", "22/3", 4, 12),
        (RDR, "1d4r!=2", "2", 2, 2),
        (RDR, "{2d4}kl1>=3", "1/4", 0, 1),
        (RDR, "d4 /* a */ ^2 // d6", "15/2", 1, 16),
        (RDR, "201/200", "1", 1, 1),
        ("foundry", "2d20kh + 2 # attack", "633/40", 3, 22),
        ("foundry", "3d6d", "203/24", 2, 12),
        ("foundry", "2d6r<2", "47/6", 2, 12),
        ("foundry", "2d6rr<3", "9", 6, 12),
        ("foundry", "5d10x10", "275/9", 5, inf),
        ("foundry", "2d10xo10", "121/10", 2, 40),
        ("foundry", "1d10x2>=9", "341/50", 1, 30),
        ("foundry", "5d10cs>7", "3/2", 0, 5),
        ("foundry", "5d10cs>=6df=1", "2", -5, 5),
        ("foundry", "5d10cf<3", "1", 0, 5),
        ("foundry", "3d6odd", "3/2", 0, 3),
        ("foundry", "3d6ms10", "1/2", -7, 8),
        ("foundry", "3d6ms<10", "-1/2", -8, 7),
        ("foundry", "3d6sf<3", "15/2", -6, 18),
        ("foundry", "4df", "0", -4, 4),
        ("foundry", "{1d8x,1d6x}kh", "21494566/3317755", 1, inf),
        ("foundry", "{2d6,1d12}cs>6", "13/12", 0, 2),
        ("foundry", "(2d4)d8", "45/2", 2, 64),
        ("avrae", "4d6k3", "2", 0, 12),
        ("avrae", "4d6p3", "12", 0, 24),
        ("avrae", "4d6pl1", HIGHEST_THREE_MEAN, 3, 18),
        ("avrae", "(4d10ph1)pl1", "11", 2, 20),
        ("avrae", "5d10>7", "99979/100000", 0, 1),
        ("avrae", "2d6!=4", "11/12", 0, 1),
        ("avrae", "3d6e6", "63/5", 3, inf),
        ("avrae", "1d6rr1e6", "121/25", 2, inf),
        ("avrae", "2d6ra6", "581/72", 2, 18),
        ("avrae", "4d6e6kh1", "6797/1296", 1, 6),
        ("avrae", "4d6kh1e6", "48076/6480", 1, inf),
        ("avrae", "4d6mi2ma5", "14", 8, 20),
        ("avrae", "(2d6,1d12)kh1", "1223/144", 2, 12),
        ("avrae", "7/2+7/2", "7", 7, 7),
        ("avrae", "-7/2", "-3", -3, -3),
        ("avrae", "(2d6+1)k>12", "13/36", 0, 13),
        ("avrae", "1+-3//2", "-1", -1, -1),
        ("avrae", "3d6//2", "5", 1, 9),
        (RDR, "5d10>7", "3/2", 0, 5),
        (RDR, "5d10<>7", "9/2", 0, 5),
        (RDR, "5d10>=8!", "5/3", 0, inf),
        (RDR, "5d10>=8f=1", "1", -5, 5),
        (RDR, "2d6r<2", "8", 4, 12),
        (RDR, "3d6!>5", "63/5", 3, inf),
        (RDR, "2d6!=4", "42/5", 2, inf),
        (RDR, "2d6!!p", "8", 2, inf),
        (RDR, "1d6r=1min2", "11/3", 2, 6),
        (RDR, "4d6dh1kh2", "1771/432", 1, 6),
        (RDR, "{3d20+5}>21", "93/100", 0, 1),
        (RDR, "4dF.2+dF.1", "0", -5, 5),
        (RDR, "2/3", "67/100", Fraction(67, 100), Fraction(67, 100)),
        (RDR, "round(-5/2)", "-3", -3, -3),
    ],
)
def test_named_dialects(dialect, text, mean, minimum, maximum):
    die = dw.odds(text, dialect)
    assert abs(die.mean - Fraction(mean)) <= (1e-12 if maximum == inf else 0)
    assert (die.min, die.max) == (minimum, maximum)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    "text",
    COMMON_SPELLINGS.split(),
)
def test_common_spellings_mean_the_same_in_every_dialect(text, dialect):
    assert dw.odds(text, dialect).floats() == dw.odds(text).floats()


@pytest.mark.parametrize(
    ("text", "equivalent_text"),
    [
        ("4d6k3", "4d6kh3"),
        ("4d6d1", "4d6kh3"),
        ("4d6pl1", "4d6kh3"),
        ("3d6>=10", "sum(3d6)>=10"),
        ("3d6>10", "sum(3d6)>=11"),
        ("3d6<=10", "sum(3d6)<11"),
        ("4d6d1>=15", "sum(4d6kh3)>=15"),
        ("{2d6,1d8}>=20", "2d6+1d8+0>=20"),
        ("1d20>=15", "count(1d20>=15)"),
        ("1d20+5>15", "sum(1d20)>10"),
        ("1d20+1d4>=15", "sum(1d20+1d4)>=15"),
        ("3d6>2d6", "3d6-2d6+0>0"),
        ("5d10>=8!", "count(5d10!>=8)"),
        ("{2d6,2d6}>=7", "(sum(2d6)>=7)+(sum(2d6)>=7)"),
        ("4d6kh3!", "4d6!kh3"),
        ("5d10x10", "5d10!"),
        ("round(d6/2)", "ceil(d6/2)"),
        ("d66", "d{1..66}"),
    ],
)
def test_equal_readings_need_no_dialect(text, equivalent_text):
    assert dw.odds(text).floats() == dw.odds(equivalent_text).floats()


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("5d10>7", [2, 1.5, 0.99979]),
        ("5d10>=8", [1.5, 0.99979]),
        ("5d10cs>7", [27.5, 1.5]),
        ("2d6r<2", [9, 8, 47 / 6]),
        ("4d6r1k3", [8396 / 625, 13.2672]),
        ("3d6!>5", [63 / 4, 63 / 5]),
        ("{3d20+5}>21", [0.75, 0.93]),
        ("2d6!=4", [8.4, 11 / 12]),
        ("4d6kh3ro1", [13.2672, 12.6169]),
        ("round(-5/2)", [-2, -3]),
    ],
)
def test_different_readings_are_listed(text, means):
    with pytest.raises(dw.DiceError, match="different ways") as error_info:
        dw.odds(text)
    lines = error_info.value.message.splitlines()[1:]
    listed_means = [float(line.rpartition("mean ")[2]) for line in lines]
    assert sorted(listed_means) == pytest.approx(sorted(means), rel=1e-5)
    assert [float(dw.odds(line.split()[0]).mean) for line in lines] == pytest.approx(listed_means, rel=1e-5)


@pytest.mark.parametrize(
    ("dialect", "text", "expected_message"),
    [
        ("avrae", "4d6d1", "Write dl"),
        ("avrae", "4d6r1", "rr to reroll until clear"),
        ("avrae", "2d20kh", "needs a number"),
        ("avrae", "3d6e", "needs a condition"),
        ("avrae", "5d10cs>7", "count("),
        ("avrae", "4d6 kh3", "for a comment"),
        ("avrae", "1d20+5 d6", "operator is missing"),
        ("avrae", "1d20 adv dis", 'one "adv" or "dis"'),
        ("avrae", "1/49*49", "floating point"),
        ("avrae", "(3d6)e>15", "sum(3d6)!>=16"),
        ("roll20", "3d6+2>10", "target of each die"),
        ("roll20", "6d6mt3>4", 'condition on "mt"'),
        ("roll20", "1d20+?{Bonus}", "no default value"),
        ("foundry", "4d6r2<3", "limit on the number of rerolls"),
        (RDR, "3d6kh4", "more than there are"),
        (RDR, "2d8dh3", "more than there are"),
        (RDR, "4dF^2", "(4dF)^2"),
        (RDR, "5d6!=1d2", "condition on each die"),
        (RDR, "4d6!kh3dl1", "fixed number of dice"),
        (RDR, "{2d6*2}kh1", "every die inside the braces"),
        (RDR, "6d10>=6f<=6", "meets both conditions"),
        (RDR, "5d10>=8>=3", "count(5d10>=8)>=3"),
        (RDR, "4d6u>3", 'condition on "u"'),
        (RDR, "2d6//2", "starts a comment"),
        (RDR, "d6%-3", "d6%(0-3)"),
        (RDR, "{4dF}**2", "(4dF)^2"),
        (RDR, "1d6!3", "Write =3"),
        (RDR, "5d10>7f1", "Write =1"),
        ("roll20", "3d6x", "! to explode"),
        ("roll20", "4d6 kh3z", '"z" is not'),
        ("dnd", "d6", "roll20, foundry, avrae, rpg-dice-roller"),
    ],
)
def test_named_dialect_refusals(dialect, text, expected_message):
    with pytest.raises(dw.DiceError) as error_info:
        dw.odds(text, dialect)
    assert expected_message in str(error_info.value)


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("4d6d1", "4d6, drop the lowest"),
        ("2d20kh1+5>=15", "1 if (2d20, keep the highest) plus 5 is at least 15, otherwise 0"),
        ("count(5d10>=8f1)", "5d10, count the dice that show 8 or more, less those that show 1"),
        ("5d6!!kh2", "5d6, explode on the highest face into the same die, then keep the highest 2"),
        ("repeat(6,3d6)kh1", "6 totals of 3d6, keep the highest"),
        ("sum(3d6)ro<9", "the total of 3d6, reroll less than 9 once"),
        ("5d6rol2mt3", "5d6, reroll the lowest 2 once, then count the sets of 3 or more equal dice"),
        ("count(2d10>=7,=10)", "2d10, count the dice that show 7 or more, plus those that show 10"),
        ("floor((d6+1)/2)", "(1d6 plus 1) divided by 2, rounded down"),
    ],
)
def test_description(text, description):
    assert evaluate_to_output(text).notes == (f"Read as {description}.",)


@pytest.mark.parametrize(
    ("dialect", "text", "expected_warning"),
    [
        ("avrae", "4d6dl1", 'its spelling is "pl"'),
        ("avrae", "2d6 adv", 'ignores "adv"'),
        ("avrae", "8d6 Fireball", '"Fireball" on is taken as a comment'),
        ("foundry", "{2d6+1d8}kh2", "is one total"),
        ("roll20", "3d6!>10", "No face explodes"),
        ("roll20", "d20+?{Bonus|2}", 'takes its default, "2"'),
        (RDR, "4d6r=1r=2", "replaces the earlier modifier"),
        (None, "count(3d6>=1)", "Every face succeeds"),
    ],
)
def test_surprising_readings_have_a_warning(dialect, text, expected_warning):
    assert expected_warning in evaluate_to_output(text, dialect).notes[1]
