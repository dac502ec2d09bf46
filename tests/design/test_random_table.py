"""The input and the output of `table`. test_partition.py checks that its results are optimal."""

import json
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dicewright as dw
from dicewright.web.handler import handle

TARGETS = {"giant rat": Fraction(1, 2), "wolf": Fraction(3, 8), "dragon": Fraction(1, 8)}


def get_ranges(table):
    return {entry.name: (entry.outcomes[0], entry.outcomes[-1]) for entry in table.entries}


@pytest.mark.parametrize(
    "entries",
    [
        "giant rat:4, wolf:3, dragon:1",
        "giant rat:4 wolf:3 dragon:1",
        "giant rat: 4\nwolf: 3\ndragon: 1\n",
        "giant rat 50%\nwolf 37.5%\ndragon 12.5%",
        "giant rat,4\r\nwolf,3\r\ndragon,1",
        "giant rat    4\nwolf         3\ndragon       1",
        "Swamp\n\nChance;Monster\n50 %;giant rat\n37,5 %;wolf\n12,5 %;dragon\n100 %;Total",
        "Roll,Rarity,Monster,Weight\n1-2,common,giant rat,4\n3,common,wolf,3\n4,rare,dragon,1",
        "Exported by,Sam\nNotes,Weight,Who\nmany,4,giant rat\nsome,3,wolf\nfew,1,dragon",
        "Monster,XP,Count\ngiant rat,10,4\nwolf,50,3\ndragon,900,1",
        "| Name | Weight |\n|---|---|\n| giant rat | 4 |\n| wolf | 3 |\n| **dragon** | 1 |",
        "giant rat\twolf\tdragon\n4\t3\t1",
        "Name,giant rat,wolf,dragon\nWeight,4,3,1",
        "Name,Cumulative\ngiant rat,50%\nwolf,87.5%\ndragon,100%",
        TARGETS,
        {"giant rat": 0.5, "wolf": 0.375, "dragon": 0.125},
        [("giant rat", 4), ("wolf", 3), "dragon"],
        dw.Die({"giant rat": 4, "wolf": 3, "dragon": 1}),
    ],
    ids=repr,
)
def test_spellings_of_entries(entries):
    table = dw.build_random_table(entries, "d8")
    assert {entry.name: entry.target for entry in table.entries} == TARGETS
    assert {entry.name: entry.probability for entry in table.entries} == TARGETS


def test_lines_without_weights_are_equally_likely():
    assert get_ranges(dw.build_random_table("giant rat\nroom 3\nwolf", "d6")) == {
        "giant rat": (1, 2),
        "room 3": (3, 4),
        "wolf": (5, 6),
    }


def test_a_zero_weight_and_a_short_total_get_notes():
    table = dw.build_random_table("a:33%, b:33%, c:33%, d:0%", "d6")
    assert (len(table.entries), table.distance) == (3, 0)
    assert table.notes == (
        "The chances add up to 99%, so they were scaled to 100%.",
        'Entries of weight 0 are omitted: "d".',
    )


@pytest.mark.parametrize(
    ("roll", "expected"),
    [
        ("d66", {"a": (11, 26), "b": (31, 66)}),
        ("1D66+100", {"a": (111, 126), "b": (131, 166)}),
        ("d666", {"a": (111, 266), "b": (311, 666)}),
        ("d(66)", {"a": (1, 22), "b": (23, 66)}),
        ("d6/2", {"a": (Fraction(1, 2), 1), "b": (Fraction(3, 2), 3)}),
        ("min(d6!, 9)", {"a": (1, 2), "b": (3, 9)}),
    ],
)
def test_rolls(roll, expected):
    table = dw.build_random_table("a:1, b:2", roll, keep_order=True)
    assert (get_ranges(table), table.distance) == (expected, 0)


@pytest.mark.parametrize(
    ("entries", "expected_roll"),
    [
        ("a:30, b:25, c:5", "d12"),
        ("a, b", "d4"),
        ("a:49, b:51", "d4"),
        ("a:99, b:1", "d100"),
        ("a:35, b:1", "2d6"),
    ],
)
def test_the_recommended_roll_has_the_fewest_dice_that_come_close(entries, expected_roll):
    table = dw.build_random_table(entries, None)
    assert table.roll == expected_roll
    assert table.distance <= min(other.distance for other in table.comparison) + 0.02


def test_a_tie_keeps_the_given_order():
    assert list(get_ranges(dw.build_random_table("b:21, a:15"))) == ["b", "a"]


def test_many_entries_report_a_lower_bound(cli):
    entries = ", ".join(f"e{index}:{index * index % 37 + index}" for index in range(1, 21))
    document = json.loads(cli("table", entries, "--on", "3d20", "--format", "json")[1])
    assert not document["optimal"]
    assert 0 < document["lower_bound"] < document["distance"] < 0.03
    assert "lower bound" in document["summary"]


def test_output_formats(cli):
    arguments = "table", '"=1|<b>\x1b":1, b:3', "--on", "d4", "--format"
    document = json.loads(cli(*arguments, "json")[1])
    assert [(entry["outcomes"], entry["probability"]) for entry in document["entries"]] == [
        ([1], "1/4"),
        ([2, 3, 4], "3/4"),
    ]
    assert "1    =1|<b>?  25.00%  25.00%" in cli(*arguments, "text")[1]
    assert "| 1 | =1\\|\\<b>? | 25.00% | 25.00% |" in cli(*arguments, "markdown")[1]
    assert cli(*arguments, "csv")[1].splitlines()[1:] == ["1,1,'=1|<b>?,0.25,0.25", "2,4,b,0.75,0.75"]
    card = cli(*arguments, "html")[1]
    assert "<td>=1|&lt;b&gt;" in card
    assert min(map(float, re.findall(r"([\d.]+)pt\b", card))) >= 10


def test_the_web_tool_matches_the_command(cli, tmp_path):
    path = tmp_path / "entries.csv"
    path.write_text("Name,Day,Night\nwolf,1,5\ncrow,4,2\n")
    arguments = "table", path, "--on", "2d6", "--keep-order", "--columns", "Name,Night", "--format"
    request = {
        "tool": "table",
        "entries": path.read_text(),
        "roll": "2d6",
        "keepOrder": True,
        "columns": "1,3",
    }
    answer = json.loads(handle(json.dumps(request)))["answer"]
    assert [answer.pop(key) for key in ("card", "csv", "markdown")] == [
        cli(*arguments, name)[1] for name in ("html", "csv", "markdown")
    ]
    assert answer == json.loads(cli(*arguments, "json")[1])
    assert answer["columns"]["weight"] == "Night"


@pytest.mark.parametrize(
    ("entries", "roll", "message"),
    [
        ("a, b, c, d, e", "d4", "5 entries, but d4 has only 4 outcomes"),
        ("a, b", "d6!", "unbounded"),
        ("a, b", "2d66", "digits or a die of 66 sides"),
        ("a, b", "d2000000", "limit is 1,000,000"),
        ("a, b", 6, "table notation or a Die"),
        ("goblin", "d6", "not a list of entries"),
        ("", "d6", "not a list of entries"),
        (7, "d6", "not a int"),
        ("a:1, b:-1", "d6", "negative"),
        ("goblin 3, orc 2", "d6", "weights, or parts of the names"),
        ("goblin,\norc,2\nelf,1", "d6", "line 1, column 1: This row has no weight"),
        ("goblin,1\norc,many\nelf,1", "d6", 'line 2, column 5: The weight "many"'),
        ("goblin,n/a\norc,2\nelf,1", "d6", 'line 1, column 8: The weight "n/a"'),
        ("Monster,Days\ngoblin,many\norc,2\nelf,1", "d6", 'line 2, column 8: The weight "many"'),
        (
            "Monster,Weight,Notes\ngoblin,,rare\norc,2,\nelf,1,",
            "d6",
            "line 2, column 7: The weight is missing",
        ),
        ("goblin,1\ngoblin,2", "d6", "on line 1 already"),
        ("Roll,Monster\n1,goblin\n2,orc", "d6", "--columns"),
        ("Name,Day,Night\nwolf,1,5\ncrow,4,2", "d6", '--columns "Name,Day" or --columns "Name,Night"'),
        ("goblin,12,5%\norc,87,5%", "d6", "3 columns and no header"),
        (list(range(101)), None, "--on d1000"),
        (list(range(1001)), "d2000", "limit is 1,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_invalid_input_is_refused(entries, roll, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.build_random_table(entries, roll)


@given(st.lists(st.sampled_from([*'ab012,,;:=|\t\n\n "%./()', "name", "weight", "total"])).map("".join))
def test_any_text_is_parsed_or_refused(text):
    try:
        table = dw.build_random_table(text, "d20")
    except dw.DiceError as error:
        assert error.message
    else:
        assert (
            sum(entry.target for entry in table.entries)
            == sum(entry.probability for entry in table.entries)
            == 1
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d6,Monster\n1-4,goblin\n5-6,orc", "range of rolls"),
        ("Monster,Rarity\ngoblin,common\ndragon,rare", "no rows of numbers"),
    ],
)
def test_the_cells_of_a_table_without_weights_do_not_become_entries(text, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.build_random_table(text, roll="d20")
