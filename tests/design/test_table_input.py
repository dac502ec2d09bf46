"""Tables as people save and type them: each is read as it was meant, or refused with the cause."""

import csv
import io
import json
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dicewright as dw
from dicewright.design.target_parser import parse_match_target

EXPECTED = {-1: 0.125, 0: 0.375, 2: 0.5}


def parse_probabilities(text, **options):
    return parse_match_target(text, **options).output.die.floats()


@pytest.mark.parametrize(
    "text",
    [
        "-1,1\n0,3\n2,4",
        "\ufeffoutcome,weight\r\n-1,1\r\n\r\n0,3\r\n1,0\r\n2,4\r\n,\r\n",
        "2, 4\r0, 3\r-1, 1\r",
        "-1 1\n0   3\n+2 4",
        "Wurf;Anteil\n−1;12,5\xa0%\n0;37,5 %\n2;50 %",
        "sep=;\n-1;0,125\n0;0,375\n2;0,5",
        "-1\t12.5%\n0\t37.5%\n2\t50%\nTotal\t100%",
        '"-1","0,125"\n"0","0,375"\n"2","0,5"',
        "```csv\n-1.0,1/8\n0.0,3/8\n2.00E+00,5E-1\n```",
        "-1,1 in 8\n0,3 in 8\n2,1 in 2",
        '-1,"1,000.5"\n0,"3,001.5"\n2,"4,002"',
        "-1;1.000\n0;3.000\n2;4.000",
        "-1,1.125\n0,3.375\n2,4.5",
        "Damage output 2024,,\n,,\n,Roll,Ways\n,-1,1\n,0,3\n,2,4",
        "# from the playtest\nchance,note,outcome\n1,rare,-1\n3,,0\n# the usual\n4,common,2",
        "Roll,Ways\n-1,1\n0,3\nRoll,Ways\n2,4\n\nFrom the playtest",
        ",outcome,probability\n0,-1,.125\n1,0,.375\n2,2,.5",
        # The header or the percent signs mark the weights.
        "Chance,Gold\n1,-1\n3,0\n4,2",
        "# of ways,Gold\n1,-1\n3,0\n4,2",
        "Count,Hits\n4,2\n0,1\n3,0\n1,-1",
        "Item weight,Chance\n-1,1\n0,3\n2,4",
        "0.125,-1\n0.375,0\n0.5,2",
        "Roll,Running total\n-1,1\n0,4\n2,8",
        "Roll,At least\n-1,800\n0,700\n2,400",
        "Count,Damage\n1,-1\n3,0\n4,2",
        "12.5%,-1\n37.5%,0\n50%,2",
        "Hit count,Rolls\n-1,1\n0,3\n2,4",
        "Item weight,Chance\n-1,12.5%\n0,37.5%\n2,50%",
        "Total,Ways,Chance\n-1,1,13%\n0,3,37%\n2,4,50%",
        "Label,Roll,Count,XP\nlow,-1,1,10\nmid,0,3,20\nhigh,2,4,30",
        # Cumulative columns.
        "outcome,at least,exactly (%)\n-1,100,12.5\n0,87.5,37.5\n2,50,50",
        "Roll,Chance to hit or better\n-1,100\n0,87.5\n2,50",
        "Roll  At least\n   2       50%\n   0     87.5%\n  -1      100%",
        "Roll At most\n-1 0.125\n0 0.5\n2 1",
        "x,P(X ≤ x)\n-1,1/8\n0,1/2\n2,1",
        "Roll,Cumulative count\n-1,1\n0,4\n2,8",
        "-1,100%\n0,87.5%\n2,50%",
        "Roll,Chance\n-1,12.5\n0,50\n2,100",
        # Markdown, horizontal tables and exports.
        "## Loot\n\n| Total | Chance |\n|:--|--:|\n| -1 | 12.5% |\n| **0** | 37.5% |\n| 2 | 50% |\n",
        "Total | Ways\n--- | ---\n-1 | 1\n0 | 3\n2 | 4",
        "Outcome,-1,0,2,Total\nChance,12.5%,37.5%,50%,100%",
        "Loot\n| Ways | 1 | 3 | 4 |\n|---|---|---|---|\n| Gold | -1 | 0 | 2 |",
        "-1\t0\t1\t2\n1\t3\t0\t4",
        "Roll;-1;0;2\nAt least;1;0,875;0,5",
        '"output 1",0.875,1.17,-1,2\n#,%\n-1,12.5\n0,37.5\n2,50\n',
        '"output 1",0.875,1.17,-1,2\r#,%\r-1,100\r0,87.5\r2,50\r\r"b",1,0,1,1\r#,%\r1,100',
        "output,outcome,probability\nsum,-1,0.125\nsum,0,0.375\nsum,2,0.5\nother,2,1",
    ],
)
def test_layouts_of_one_distribution(text):
    assert parse_probabilities(text) == EXPECTED


@pytest.mark.parametrize(
    ("delimiter", "line_ending", "decimal_mark"), list(product(",;\t|", ["\n", "\r\n", "\r"], ".,"))
)
def test_delimiters_line_endings_and_decimal_marks(delimiter, line_ending, decimal_mark):
    weights = [text.replace(".", decimal_mark) for text in ("12.5", "37.5", "50")]
    rows = [("Chance", "Gold"), *zip(weights, EXPECTED)]
    for layout in rows, zip(*rows):
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, lineterminator=line_ending).writerows(layout)
        assert parse_probabilities(buffer.getvalue()) == EXPECTED


def test_an_output_of_an_export_is_selected_by_name_or_number():
    text = '"a",1,0,1,1\n#,%\n1,100\n\n"b, c",0.875,1.17,-1,2\n#,%\n-1,12.5\n0,37.5\n2,50\n'
    assert parse_probabilities(text, output=2) == parse_probabilities(text, output="b, c") == EXPECTED
    numbered_text = text.replace('"a"', '"10"').replace('"b, c"', '"20"')
    assert parse_probabilities(numbered_text, output="20") == EXPECTED
    assert "first of 2" in parse_match_target(text).output.notes[0]


@pytest.mark.parametrize("columns", ["Outcome,New chance", " outcome , NEW CHANCE", "1,3", (1, "New chance")])
def test_columns_select_by_header_or_position(columns):
    text = "Outcome,Old chance,New chance\n-1,10%,12.5%\n0,20%,37.5%\n2,70%,50%"
    assert parse_probabilities(text, columns=columns) == EXPECTED


def test_the_answer_states_the_columns(cli, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("At least,Gold\n100%,1\n75%,2\n25%,3\n")
    arguments = "match", path, "--max-dice", 1, "--format"
    document = json.loads(cli(*arguments, "json")[1])
    assert document["columns"] == {
        "outcome": "Gold",
        "weight": "At least",
        "kind": "at-least",
        "horizontal": False,
    }
    assert 'outcomes in column "Gold" and cumulative "at least" chances' in document["reading"][0]
    assert document["reading"][0] in " ".join(cli(*arguments, "text")[1].split())
    assert document["reading"][0] in cli(*arguments, "csv")[2]


def test_a_binary_spreadsheet_is_refused(cli, tmp_path):
    for content in b"PK\x03\x04\x14\x00\x00\x00", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":
        (tmp_path / "table.xlsx").write_bytes(content)
        assert "save it as CSV" in cli("match", tmp_path / "table.xlsx")[2]


def test_percentages_that_fall_short_are_scaled_with_a_note():
    output = parse_match_target("1,20%\n2,60%").output
    assert output.die[1] == Fraction(1, 4)
    assert "add up to 80%" in output.notes[0]


def test_a_cumulative_column_may_miss_100_by_float_error():
    assert parse_probabilities("#,%\n1,99.9999999999\n2,75") == pytest.approx({1: 0.25, 2: 0.75})


def test_sorted_weights_are_not_cumulative_under_a_weight_header():
    assert parse_probabilities("Roll,Weight\n1,100\n2,75\n3,25") == {1: 0.5, 2: 0.375, 3: 0.125}


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (
            "Outcome,Old chance,New chance\n1,10%,25%\n2,90%,75%",
            None,
            '"Outcome,Old chance" or --columns "Outcome,New',
        ),
        (
            "Success count,Chance,Total\n1,25%,4\n2,75%,5",
            None,
            '"Success count,Chance" or --columns "Total,Chance"',
        ),
        ("Tickets,Gold\n10,1\n20,2\n70,3", None, '"Tickets,Gold" or --columns "Gold,Tickets"'),
        ("Hit count,Games\n0,16\n1,32\n2,24", None, "--columns"),
        ("Weight,Count\n10,3\n20,1\n30,7", None, "--columns"),
        ("Level,Alice,Bob\n1,2,3\n2,5,1", None, "--columns"),
        ("a,b\n1,2\n2,2", "a,c", 'no column "c". The columns are "a", "b"'),
        ("a,b\n1,2\n2,2", "a", "two different columns"),
        ("a,b\n1,2\n2,2", "a,1", "two different columns"),
        ("a,b,b\n1,2,3\n2,2,3", "a,b", '2 columns "b"'),
    ],
)
def test_unclear_columns_are_refused(text, columns, message):
    with pytest.raises(dw.DiceError, match=message):
        parse_match_target(text, columns=columns)


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("1,2\n\n2,lots", 3, 3, 'weight "lots" is not a number'),
        ("1,lots\n2,2\n3,3", 1, 3, 'weight "lots" is not a number'),
        ("one,2\n2,2\n3,3", 1, 1, 'outcome "one" is not an integer'),
        ("roll,weight\n1-3,some\n4,2", 2, 1, "not"),
        ("1,2\n2.5,2", 2, 1, "not an integer"),
        ("1,2\n2,\n3,1", 2, 2, "weight is missing"),
        ("1,2\n,2", 2, 1, "outcome is missing"),
        ("roll,weight\n#N/A,2\n2,2", 2, 1, "not an integer"),
        ("500;1\n1.000;2", 2, 1, "decimals or for thousands"),
        ("1,2\n2,-2", 2, 3, "negative"),
        ("1,2\n2,1/0", 2, 3, "not a number"),
        ("1,2\n1,3", 2, 1, "on line 1 already"),
        ("1;900\n2;1.200", 2, 3, "decimals or for thousands"),
        ('1,900\n2,"1,200"', 2, 4, "decimals or for thousands"),
        ("1;0,5\n2;0.5", 2, 3, "mix decimal points"),
        ("1,0,25\n2,0,75", 1, 5, "3 columns and no header"),
        ("outcome,weight\n1,0,25\n2,0,75", 2, 5, "more numbers than the header"),
        ("1,50%\n2,50", 2, 3, "no percent sign"),
        ("Roll,1,2,3,4\nWays,1,2,x,1", 2, 10, 'weight "x" is not a number'),
        ("Roll,1,x,3\nWays,1,2,1", 1, 8, 'outcome "x" is not an integer'),
        ("Ways,Gold\nfew,none\n3,1\n4,2", 2, 5, 'outcome "none" is not an integer'),
        ("1,100\n2,75\n3,25", 1, 3, "weights or cumulative"),
        ("Roll,Chance\n2,83%\n3,67%\n4,50%", 2, 3, "add up to 200%"),
        ("Roll,At least\n2,83%\n3,67%", 2, 3, "never reaches 100%"),
        ("Roll,At least\n1,50%\n2,100%", 2, 3, "do not steadily fall"),
        ("Roll,More than\n1,50%\n2,0%", 2, 3, "passing each outcome"),
        ("1\n2\n3", 1, 1, "only one column"),
        ("a," + "1," * 200 + "\n" + "b,1,1\n" * 101, None, None, "the limits are 100 columns"),
        ("1,0\n2,0", None, None, "Every weight"),
        ("outcome,weight", None, None, "no rows of numbers"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_errors_give_the_position_and_the_cause(text, line, column, message):
    with pytest.raises(dw.DiceError, match=message) as caught:
        parse_match_target(text)
    assert (caught.value.line, caught.value.column) == (line, column)


TOKENS = [*'0123,,;|\t\n\n\n"%.-/e #\r\\', "outcome", "weight", "total", "at least"]


@given(st.sampled_from(["1,1\n", "a,b\n", ""]), st.lists(st.sampled_from(TOKENS)).map("".join))
def test_any_text_is_parsed_or_refused(prefix, text):
    try:
        probabilities = parse_probabilities(f"{prefix}{text}\n2,1")
    except dw.DiceError as error:
        assert error.message
    else:
        assert sum(probabilities.values()) == pytest.approx(1)
