import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicewright import limits
from dicewright.anydice.runtime.builtin_functions import BUILTIN_FUNCTIONS
from dicewright.web.handler import TOOLS, handle

PAGE_SOURCE_DIRECTORY = Path(__file__).parents[2] / "web" / "src"


def send_request(tool="odds", **fields):
    reply = json.loads(handle(json.dumps({"tool": tool, **fields})))
    return reply.get("answer") or reply["error"]


@pytest.mark.parametrize(
    ("tool", "fields", "command"),
    [
        (
            "odds",
            {"text": "output 2d6", "view": "at-least"},
            ["run", "-e", "output 2d6", "--view", "at-least"],
        ),
        ("odds", {"text": "2d6\n\n# why\nd12", "language": "notation"}, ["odds", "2d6", "d12"]),
        ("make", {"target": "d33", "dice": "d6", "rolls": "3"}, ["make", "d33", "--rolls", "3"]),
        (
            "match",
            {"target": "d6+d4", "dice": "d4", "most": "3"},
            ["match", "d6+d4", "--dice=d4", "--max-dice=3"],
        ),
        ("relabel", {"dice": "2d6"}, ["relabel", "2d6"]),
        ("formulas", {}, ["formula"]),
        (
            "formulas",
            {"name": "at-least-k-successes", "values": {"n": "3", "s": ""}},
            ["formula", "at-least-k-successes", "n=3"],
        ),
    ],
)
def test_reply_contains_the_cli_json(cli, tool, fields, command):
    cli_document = json.loads(cli(*command, "--format", "json")[1])
    answer = send_request(tool, **fields)
    assert {key: answer[key] for key in cli_document} == cli_document


def test_exact_rows_contain_float_and_fraction():
    [output] = send_request(text="output d3", exact=True, view="at-most")["outputs"]
    assert output["odds"] == [[1, 1 / 3, "1/3"], [2, 2 / 3, "2/3"], [3, 1.0, "1"]]


def test_unbounded_die_has_note_instead_of_fractions():
    [output] = send_request(text="d6!", language="notation", exact=True)["outputs"]
    assert len(output["odds"][0]) == 2
    assert "no exact fractions" in output["notes"][-1]


def test_integers_that_javascript_would_round_are_strings():
    [output] = send_request(text="output 2^53 + d2")["outputs"]
    assert output["odds"] == [["9007199254740993", 0.5], ["9007199254740994", 0.5]]


def test_notation_error_has_line_and_column():
    error = send_request(text="d6\n\n  2d6 + ?", language="notation")
    assert (error["line"], error["column"]) == (3, 9)


def test_downsampling_keeps_local_maxima(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DISPLAYED_ROWS", 106)
    text = "output d6 output d{1..1000, 777:1000}"
    short, long = send_request(text=text)["outputs"]
    assert (len(short["odds"]), len(long["odds"])) == (6, 100)
    assert [777, 1001 / 2000] in long["odds"]
    assert "one in 10 is shown" in long["notes"][0]
    assert len(send_request(text=text, csv=True)["csv"].splitlines()) == 1007


def test_outputs_beyond_the_limit_are_left_out_with_a_note():
    answer = send_request(text="loop N over {1..501} { output N }")
    assert len(answer["outputs"]) == 500
    assert "first 500 of 501" in answer["notes"][0]


def test_an_answer_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RESPONSE_BYTES", 1000)
    assert send_request(text="output d100")["limit"]


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"text": "loop N over {1..101} { output d100000 + N }"}, "10,000,000"),
        ({"text": "output 300d20", "exact": True, "csv": True, "view": "at-most"}, "1 MB"),
        ({"text": "d6\n" * 700_000, "language": "notation"}, "2,000,000 characters"),
        ({"text": "d6\n" * 100_001, "language": "notation"}, "100,000 expressions"),
    ],
    ids=["outcomes", "fractions", "text", "lines"],
)
def test_size_limits_are_checked_before_serialization(monkeypatch, fields, limit):
    monkeypatch.setattr(limits, "MAX_RESPONSE_BYTES", 1 << 20)
    monkeypatch.setattr("dicewright.render.distribution.export.compute_probabilities", None)
    assert limit in send_request(**fields)["message"]


def test_summary_view_has_statistics_and_no_rows(cli):
    program = "output 2d6 output d2 output d{}"
    cli_document = json.loads(cli("run", "-e", program, "--exact", "--format", "json")[1])["outputs"]
    assert send_request(text=program, view="summary", exact=True)["outputs"] == [
        output | {"odds": []} for output in cli_document
    ]


def test_the_time_limit_is_explained_in_the_pages_terms():
    error = send_request(
        text="loop A over {1..99999} { loop B over {1..99999} { X: A * B } }", seconds="0.05"
    )
    assert error["slow"]
    assert "--" not in error["hint"]


def test_hints_and_notes_name_the_pages_controls():
    assert "leave out “Fractions”" in send_request(text="output 20000d100", exact=True)["hint"]
    [note] = send_request("match", target='output d4 named "--keep" output d6', dice="d4", most="1")["notes"]
    assert '"--keep". “Which output” picks' in note


def test_partial_flag_marks_only_gaps_from_rounding():
    program = "output 2000d20 + 100000 * d2 output 2000d20 output d{1, 9}"
    assert ["partial" in output for output in send_request(text=program)["outputs"]] == [True, False, False]
    assert "partial" not in send_request(text="d6!", language="notation")["outputs"][0]


def test_a_target_is_never_the_name_of_a_file(tmp_path):
    (curve := tmp_path / "curve.csv").write_text("1,1\n2,1\n")
    assert "message" in send_request("match", target=str(curve))


@pytest.mark.parametrize(
    "body", [b"", b"\xff", b"[]", b"[" * 100_000, b'{"tool": "os"}', b'{"seconds": "nan"}'], ids=len
)
def test_a_malformed_request_gets_a_plain_error(body):
    assert "fault" not in json.loads(handle(body))["error"]["message"]


FIELD_NAMES = (
    "text language dialect view exact csv roll target dice method factors count rolls low high mean sd"
)
FIELD_NAMES += " keep most terms tails output sameRange name expression values anySizes"
FIELD_TEXTS = [
    "",
    " ",
    "3",
    "-1",
    "2d6",
    "d4",
    "output d6",
    "notation",
    "derive",
    "dN",
    "1e999",
    "\ud800",
    "x\n\0",
]
FIELD_VALUES = st.sampled_from([*FIELD_TEXTS, *FIELD_TEXTS, True, None, 3, [], {"N": "3"}, {"n": 1}])


@settings(max_examples=150)
@given(
    st.sampled_from(TOOLS), st.dictionaries(st.sampled_from(FIELD_NAMES.split()), FIELD_VALUES, min_size=8)
)
def test_random_fields_cause_no_internal_error(tool, fields):
    assert "fault in dicewright" not in send_request(tool, **fields).get("message", "")


def test_the_editor_completes_the_whole_library():
    usages = json.loads((PAGE_SOURCE_DIRECTORY / "odds" / "library.json").read_bytes())
    parameter_pattern = re.compile("[A-Z]+")
    assert {parameter_pattern.sub("?", f"[{usage}]") for usage in usages} == {
        parameter_pattern.sub("?", builtin.display_name) for builtin in BUILTIN_FUNCTIONS.values()
    }
