"""`dicewright odds` and `dicewright roll`."""

import json
from collections import Counter
from fractions import Fraction

import pytest

import dicewright as dw
from dicewright.notation.dialect_resolution import parse_expression
from dicewright.notation.sampler import Sampler, roll_expressions


def test_odds_say_how_the_text_was_read(cli):
    status, out, err = cli("4d6k3", "--format", "json")
    [output] = json.loads(out)["outputs"]
    assert (status, output["name"], output["max"]) == (0, "4d6k3", 18)
    assert err == "4d6k3: Read as 4d6, keep the highest 3.\n"


def test_two_expressions_also_get_win_tie_and_lose(cli):
    assert "d6 against d4: win 58.33%, tie 16.67%, lose 25.00%" in cli("d6", "d4")[1]
    assert "win 100.00%, tie 0.00%, lose 0.00%" in cli("d6+6", "d4")[1]
    assert "against" not in cli("d6", "d4", "d8")[1]
    document = json.loads(cli("odds", "d6+3", "d4", "--exact", "--format", "json")[1])
    assert document["contest"] == {"win": "23/24", "tie": "1/24", "lose": "0"}
    _, out, err = cli("d6", "d4", "--format", "csv")
    assert "win" in err and "win" not in out


def test_ambiguous_text_needs_a_dialect(cli):
    status, out, err = cli("5d10>7")
    assert (status, out) == (2, "")
    assert "\n  count(5d10>=7) (roll20): " in err
    assert cli("5d10>7", "--dialect", "Roll20")[0] == 0
    assert cli("roll", "5d10>7")[0] == 2


@pytest.mark.parametrize("text", ["-1d4+2", "-d4+2", "-(d4-2)", "-abs(d4)+2"])
def test_an_expression_may_begin_with_a_minus(cli, text):
    assert json.loads(cli(text, "--format", "json")[1])["outputs"][0]["mean"] == -0.5
    assert cli("roll", text, "-n", 2)[0] == 0


def test_a_mistyped_command_gets_a_hint(cli):
    status, _, err = cli("mach", "4d6", "--dice", "d4")
    assert status == 2
    assert "`dicewright match`" in err
    assert cli("dF")[0] == 0


def test_a_file_name_points_to_run(cli, tmp_path):
    (tmp_path / "attack.txt").write_text("output d20")
    assert "dicewright run FILE" in cli(tmp_path / "attack.txt")[2]


def test_labels_stay_text(cli):
    for command in "odds", "roll":
        _, out, err = cli(command, "d2[\x1bc]", "+d2", "--format", "csv")
        assert "\x1b" not in out + err
        assert "\n'+d2," in out


@pytest.mark.parametrize(
    ("text", "faces", "expected"),
    [
        ("4d6kh3+2", [3, 1, 6, 3], "4d6kh3 [3, 1 dropped, 6, 3] + 2 = 14"),
        ("2d6rr1", [1, 4, 1, 5], "2d6rr1 [1->1->5, 4] = 9"),
        ("2d6!", [6, 2, 6, 1], "2d6! [6!, 6!, 1, 2] = 15"),
        ("2d6!!kl1", [6, 2, 3], "2d6!!kl1 [6!+3=9 dropped, 2] = 2"),
        ("d6!p", [6, 6, 1], "1d6!p [6!, (6-1)!, (1-1)] = 11"),
        ("count(3d10>=8f1)", [9, 1, 5], "count(3d10>=8f=1) [9 success, 1 failure, 5] = 0"),
        ("3d6rol1", [4, 2, 5, 6], "3d6rol1 [4, 2->6, 5] = 15"),
        ("3d6u", [4, 4, 5, 4, 1], "3d6u [4, 4->4->1, 5] = 10"),
        ("3d6mt", [4, 2, 4], "3d6mt2 [4 success, 2, 4 success] = 1"),
        (
            "repeat(2,2d6)kl1",
            [1, 3, 4, 1, 1, 2],
            "repeat(2,2d6)kl1 [(2d6 [3, 4] = 7) dropped, (2d6 [1, 2] = 3)] = 3",
        ),
        ("{2d6,d12}kh1/2", [3, 4, 5], "{2d6 [3, 4], 1d12 [5]}kh1 [7, 5 dropped] / 2 = 7/2"),
    ],
)
def test_a_roll_shows_each_die(text, faces, expected):
    face_iterator = iter(faces)
    [roll] = Sampler(lambda _: next(face_iterator)).sample_rolls(parse_expression(text), 1)
    assert str(roll) == expected


def test_a_seed_repeats_and_no_seed_does_not(cli):
    seeded_outputs = [cli("roll", "10d100", "-n", 3, "--seed", seed)[1] for seed in (1, 1, 2)]
    assert seeded_outputs[0] == seeded_outputs[1] != seeded_outputs[2]
    assert len(set(seeded_outputs[0].splitlines())) == 3
    assert seeded_outputs[0].startswith(str(dw.roll("10d100", seed=1)))
    assert dw.roll("20d100").working != dw.roll("20d100").working


def test_rolls_as_json(cli):
    rolls = json.loads(cli("roll", "4d6dl1", "-n", 6, "--format", "json")[1])["rolls"]
    assert len(rolls) == 6
    for roll in rolls:
        kept = [die["value"] for die in roll["pools"][0]["dice"] if not die["dropped"]]
        assert (len(kept), sum(kept)) == (3, roll["total"])


def test_rolls_follow_the_odds():
    text = "2d4kh1+d{0,0,3}"
    total_counts = Counter(roll.total for roll in roll_expressions([text], 5000, seed=1))
    die = dw.odds(text)
    assert all(abs(Fraction(total_counts[total], 5000) - die[total]) < 0.02 for total in range(9))


def test_a_die_too_large_for_odds_can_be_rolled():
    assert 1 <= dw.roll("d" + "9" * 30).total < 10**30


@pytest.mark.parametrize(
    "arguments",
    [
        ["d6", "-n", 0],
        ["d6", "-n", 10**9],
        ["d1!"],
        ["d6rr<=5!"],
        ["d6rr<=6"],
        ["2000000d6"],
        ["d6/0"],
        ["7d6u"],
    ],
)
def test_impossible_rolls_are_refused(cli, arguments):
    status, out, err = cli("roll", *arguments)
    assert (status, out) == (2, "")
    assert err.startswith("Error")
