"""The input and the output of `make`."""

import io
import json
import re
from fractions import Fraction as F
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright.render.plan.formats import format_plan_csv, format_plan_text, serialize_plan
from dicewright.render.plan.html import format_plan_card

THIRDS = {"a": F(2, 3), "b": F(1, 3)}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        *[(text, {1: F(1, 2), 2: F(1, 2)}) for text in ("d2", " 1D2 ", "2", 2, "1-2", "1 to 2", "50%, 50%")],
        *[
            (text, {"yes": F(7, 20), "no": F(13, 20)})
            for text in ("35%", "35 %", "0.35", "7/20", "7 in 20", 0.35)
        ],
        *[
            (text, THIRDS)
            for text in ("a:2, b:1", "a=4;b=2;", "a: 2/3\r\nb: 1/3\n", "a,b,a", "a:1,b:0.5,c:0")
        ],
        ({"a": 2, "b": 1}, THIRDS),
        ("sun 70%, 30 % light rain", {"sun": F(7, 10), "light rain": F(3, 10)}),
        ("room 1, orc (big, mean)", {"room 1": F(1, 2), "orc (big, mean)": F(1, 2)}),
        ("max(d2, d2)", {1: F(1, 4), 2: F(3, 4)}),
        (dw.d(2) + 1, {2: F(1, 2), 3: F(1, 2)}),
        *[
            (text, THIRDS)
            for text in ("a:2 b:1", "a: 2 b: 1", "a=2/3 and b=1/3", "a:2 in 3 b:1 in 3", "a:2\rb:1")
        ],
        *[
            (text, {"hot sun": F(7, 10), "rain": F(3, 10)})
            for text in (
                "hot sun 70% rain 30%",
                "70% hot sun 30 % rain",
                "hot sun (70%), rain (30%)",
                "70%: hot sun, 30%: rain",
            )
        ],
        *[(text, {1: F(3, 5), 2: F(2, 5)}) for text in ("60/40", "60:40", "3 : 2", "60%/40%")],
        *[(text, {1: F(1, 2), 2: F(1, 2)}) for text in ("50/50", "50-50")],
        ("a:2 / b:1", THIRDS),
        ("50/30/20", {1: F(1, 2), 2: F(3, 10), 3: F(1, 5)}),
        ('"Room 1: 3 orcs":2, "b, c":1', {"Room 1: 3 orcs": F(2, 3), "b, c": F(1, 3)}),
        ("room 1, room 2", {"room 1": F(1, 2), "room 2": F(1, 2)}),
        ("goblin 3:1, orc 2:1", {"goblin 3": F(1, 2), "orc 2": F(1, 2)}),
        ("d4 >= 3", {0: F(1, 2), 1: F(1, 2)}),
    ],
    ids=repr,
)
def test_targets(target, expected):
    assert dict(dw.make(target).target.list_probabilities()) == expected


def test_a_die_may_have_thousands_commas():
    assert dw.make("d1,000,003").target.outcome_count == 1_000_003


@pytest.mark.parametrize(
    "dice",
    [
        "d2,d6,d100",
        "3d6 and coins + d%",
        "3 d6, 2 coins, 5 x d100",
        "2 6 100",
        "a coin, three d6 dice and d100 x2",
        "3×d6 d 100 d2's",
        [100, "D6", 2, 1],
    ],
)
def test_dice_set_spellings(dice):
    assert dw.make(7, dice).dice == (2, 6, 100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["d0"], "at least one side"),
        (["d7", "--with", "d1"], "d1s alone"),
        (["d7", "--with", "d6,d0"], "column 4: A d0 has no faces"),
        (["d7", "--with", "d6,banana"], 'column 4: "banana" is not a kind of die'),
        (["d7", "--with", "d6 3"], "column 4: 3 could be a number of dice"),
        (["d7", "--with", "3 standard"], "column 1: 3 could be a number of dice"),
        (["d7", "--with", ""], "no dice"),
        (["d7", "--with", "d5000"], "up to 1,000 sides"),
        (["a:50%, b:30%"], "add up to 80%"),
        (["a:0.5, b:0.3"], "add up to 80%"),
        (["a:1/2, b:2/3"], "add up to 7/6"),
        (["a:1, b"], "column 6: Either every result"),
        (["a:1, b:-1"], "negative"),
        (["a:0, b:0"], "No result has any chance"),
        (["a:1, b:x"], '"x" is not a weight'),
        (["120%"], "from 0 to 1"),
        (["1/0"], "divides by zero"),
        ([" , "], "nothing to make"),
        (["d6!"], "unbounded"),
        *[
            ([text], "only one possible result")
            for text in ("d1", "100%", "0%", "a:3", "a:1, b:0", "d6>0", "5-5")
        ],
        *[
            ([text], 'For weights, write "goblin:3, orc:2')
            for text in (
                "goblin 3, orc 2",
                "3 goblin, 2 orc",
                "goblin x3; orc x2",
                "goblin (3), orc (2)",
                "goblin,3,orc,2",
            )
        ],
        (["a:3 b:2, c:1"], "one result or several"),
        (["30/70"], '"30 in 70" for the fraction, or "30:70" for the ratio'),
        (["70-30"], '"30..70" for the range, or "70:30" for the ratio'),
        (["0,35"], '"0.35" or "0, 35"'),
        (["3000d20"], "needs exact odds"),
        (["d" + "9" * 5000], "10^300"),
        (["d7", "--count", "0"], "at least 1"),
        (["d7", "--count", "999"], "10^300"),
        (["4d6kh3", "--count", "6", "--method", "fewest"], "5,000 combinations"),
        (["d33", "--factors", "3,10"], "multiply to 30"),
        (["d33", "--factors", "3,11(4,4)"], "more than 11"),
        (["d33", "--factors", "3,11(4,3"], '")" is missing'),
        (["d33", "--factors", "3,11)"], "no matching"),
        (["d33", "--factors", "33,1"], "column 4: A factor of 2"),
        (["d33", "--factors", "33(" * 99], "nested"),
        (["d33", "--factors", "3,11", "--method", "table"], "does not take factors"),
        ([f"d{(10**20 + 39) * (10**21 + 117)}", "--method", "factor"], "42 digits"),
        (["d33", "--rolls", "3,7"], 'column 3: The red d6 shows 1 to 6, not "7"'),
        (["d33", "--rolls", "3", "--format", "html"], "same for any rolls"),
    ],
)
def test_invalid_input_is_refused(cli, arguments, message):
    status, out, err = cli("make", *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_json(cli):
    document = json.loads(cli("make", "d5", "--with", "d6", "--format", "json")[1])
    assert document["expected_rolls"] == "6/5"
    assert document["steps"] == [{"die": 6, "faces": [*({"result": n} for n in range(1, 6)), {"goto": 0}]}]


@pytest.mark.parametrize("method", ["table", "factor", "fewest"])
def test_a_huge_die_has_arithmetic_steps_and_no_face_tables(cli, method):
    document = json.loads(cli("make", "d1000003", "--method", method, "--format", "json")[1])
    assert document["steps"] is None
    assert document["each_chance"] == "1/1000003"
    assert len(document["plan"]) < 60
    assert isinstance(document["expected_rolls"], float) == (method == "fewest")


@pytest.mark.parametrize(
    ("target", "dice", "optimal"),
    [("d7", "d6", True), ("d100", "standard", True), ("d13", "standard", False), ("d1000003", "d6", False)],
)
def test_optimal_is_said_only_when_proved(target, dice, optimal):
    assert ("optimal" in format_plan_text(dw.make(target, dice, "fewest"))) == optimal


def test_rolls(cli):
    assert cli("make", "d33", "--rolls", "3")[1] == "Next, roll the red d6.\n"
    _, out, err = cli("make", "d33", "--rolls", "3,5,2")
    assert out.endswith("The result is 17.\n")
    assert err.startswith("The last roll was not needed.\n")


def test_interactive_prompts_again_after_an_invalid_roll(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"6 6\n9\n\xff\n\n3\r\n5\n")))
    status, out, err = cli("make", "d33", "--interactive")
    assert (status, err.count("shows 1 to 6")) == (0, 2)
    assert out.endswith("The result is 17.\n")
    status, _, err = cli("make", "d33", "--interactive")
    assert status == 2
    assert "ended before the white d6" in err


@pytest.mark.parametrize("method", ["table", "factor", "fewest"])
def test_names_stay_text(method):
    verified = dw.make({"<script>": 3, "=1+1\x1b[2J": 2, "R": 2}, "d6", method)
    assert "<script" not in format_plan_card(verified)
    assert "&lt;script&gt;" in format_plan_card(verified)
    assert "\x1b" not in format_plan_text(verified)
    assert "\n'=1+1" in format_plan_csv(verified)


def join_tokens(*tokens):
    return st.lists(st.sampled_from(tokens), max_size=5).map("".join)


@settings(max_examples=300)
@given(
    join_tokens("d", "0", "1", "7", "2d4 ", "%", "/", ".", ",", ":", "a", " ", "-", "(", ")", "²", "\n"),
    st.sampled_from(["d6", "coin", "d2,d3", "d30"]) | join_tokens("d", "6", "1", ",", "%", "coin"),
    st.sampled_from([None, "table", "factor", "fewest"]),
    st.none() | join_tokens("2", "4", "7", ",", "(", ")"),
    st.sampled_from([1, 1, 2]),
    join_tokens("1,", "2 ", "0", "h", "²", "-"),
)
def test_any_input_is_answered_or_refused(target, dice, method, factors, count, rolls):
    try:
        verified = dw.make(target, dice, method, factors=factors if method is None else None, count=count)
        assert "Example" in format_plan_text(verified)
        assert "Example" in format_plan_card(verified)
        json.dumps(serialize_plan(verified))
        verified.follow(rolls)
    except dw.DiceError as error:
        assert "plan does not" not in error.message


def test_an_expression_is_read_in_its_dialect_and_said_back(cli):
    status, out, err = cli("make", "2d6>5", "--dialect", "roll20", "--format", "json")
    assert (status, json.loads(out)["odds"]) == (0, [[0, "4/9"], [1, "4/9"], [2, "1/9"]])
    assert "count the dice that show 5 or more" in err


def test_thousands_are_not_a_list():
    assert [dw.make(text).target.outcome_count for text in ("1,000", "10,050", "100,200")] == [
        1000,
        10_050,
        2,
    ]


def test_prose_fits_a_narrow_terminal(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    assert max(map(len, cli("make", "d33")[1].splitlines())) <= 44


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("d33", "Target: 33 equally likely results, 1 to 33."),
        ("d4*5", "Target: 4 equally likely results, 5 to 20 in steps of 5."),
        ("a:2 b:1", 'Target: 2 results: "a" (2/3), "b" (1/3).'),
        ("a, b", 'Target: 2 equally likely results: "a", "b".'),
        ("2d6", "Target: 11 results: 2 (1/36), 3 (1/18), 4 (1/12), ..., 12 (1/36)."),
    ],
)
def test_every_format_states_the_reading(cli, target, expected):
    arguments = "make", target, "--with", "2 d6 and coin", "--format"
    assert cli(*arguments, "text")[1].splitlines()[1:3] == [expected, "Dice: coin, d6."]
    assert json.loads(cli(*arguments, "json")[1])["reading"] == [expected, "Dice: coin, d6."]
    assert escape(expected) in cli(*arguments, "html")[1]
    assert expected in cli(*arguments, "csv")[2]


@pytest.mark.parametrize(
    ("target", "dice"), [("d33", "d6"), ("d397", "d20"), ("20d6", "d6"), ("d99991", "d20")]
)
@pytest.mark.parametrize("method", ["table", "factor", "fewest"])
def test_card_font_sizes_are_at_least_10_points(target, dice, method):
    card = format_plan_card(dw.make(target, dice, method))
    assert min(map(float, re.findall(r"([\d.]+)pt\b", card))) >= 10


def test_a_grid_too_wide_for_the_card_is_split():
    card = format_plan_card(dw.make("d397", "d20"))
    assert card.count("<th>face") == 2
    assert all(f"<td>{20 * digit}<" in card.replace("\n", "") for digit in range(20))


@pytest.mark.parametrize("target", ["goblin 3 orc 2", "yes/no", "heads or tails"])
def test_words_without_commas_get_the_spelling_of_a_list(target):
    with pytest.raises(dw.DiceError, match="Put a comma between results"):
        dw.make(target)
