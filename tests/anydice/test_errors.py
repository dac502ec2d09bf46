"""Errors give the location, the cause and the likely fix. Notes report truncations that changed the odds."""

import pytest

from dicewright import DiceError, run

# The program, the text that the caret is under, and a substring of the message.
ERROR_CASES = [
    ("3d6", "3", "Write: output 3d6"),
    ("Output 3d6", "Output", "Write `output`"),
    ("ouput d6", "ouput", "Did you mean `output`?"),
    ("output 1D6", "D", "Write 1d6, not 1D6"),
    ("output highest 3 of 4d6", "highest", "goes in square brackets"),
    ("output (highest 3 of 4d6)", "highest", "goes in square brackets"),
    ("output [highest 3 of 4d6", "[", "never closed"),
    ("output [highest 3 of 4d6)", ")", "does not match the `[` on line 1"),
    ("output d6)", ")", "closes nothing"),
    ("output [1d6 + 2]", "[1d6 + 2]", "use round ones"),
    ("output 4d6kh3", "kh3", "Write [highest 3 of 4d6]"),
    ("output 5d6 drop highest", "drop highest", "Write [lowest 4 of 5d6]"),
    ("output 2d6!", "!", "Write 2d[explode d6]"),
    ("output 1.5 * d6", "1.5", "X * 15 / 10"),
    ("if d6 > 3 { output 1 }", "if", "a die that has not been rolled"),
    ("loop N over 3 { output N }", "loop", "over {1..N}"),
    ("output [hihgest 3 of 4d6]", "[hihgest 3 of 4d6]", "Did you mean [highest NUMBER of DICE]"),
    ("output [max of d6 and d8]", "[max of d6 and d8]", "[highest of NUMBER and NUMBER]"),
    ("output [f 1]\nfunction: f N:n { result: N }", "[f 1]", "must be defined above"),
    ("function: f A:n B:n { result: A }\noutput [f d4 d6]", "[f d4 d6]", "Put each in brackets"),
    ("function: f N:x { result: 1 }", "x", "type is n, s or d"),
    ("function: f N:n { output N }", "output", "with `result:`"),
    ("result: 3", "result", "Use `output` here"),
    ('output 3d6 named "x', '"', "never closed"),
    ('output d6 named "[N]"', '"[N]"', "N has no value"),
    ("\\ remark\noutput d6", "\\", "comment is never closed"),
    ("X = 3", "X", "Write `X: ...`"),
    ("X:\noutput X", ":", "should follow `:`"),
    ("ROLL: d6\noutput ROLLS", "ROLLS", "Did you mean ROLL?"),
    ("output d6 == 3", "==", "a single `=`"),
    ("output 2d6 3", "3", "An operator is missing"),
    ("output d6, d8", ",", "its own `output`"),
    ("output d6@3d6", "@", "this is a die"),
    ('set "explode depth" to 0', '"explode depth"', "1 or more"),
    ("function: f N:n {\n  result: 2 + (N - 700) ^ -1\n}\noutput [f d1000]", "^", "negative power"),
]


@pytest.mark.parametrize(("program", "expected_span", "expected_message"), ERROR_CASES)
def test_error_location_and_message(program, expected_span, expected_message):
    with pytest.raises(DiceError) as exception_info:
        run(program)
    error = exception_info.value
    assert program.split("\n")[error.line - 1][error.column - 1 :][: error.length] == expected_span
    assert expected_message in str(error)


def test_program_must_be_text():
    with pytest.raises(DiceError, match="text, not bytes"):
        run(b"output d6")


EXPECTED_NOTES = {
    "function: f N:n { if N > 1 { result: N } } output [f d4]": "[f N] gave no result in 25% of its rolls.",
    "function: g N:n { if N { result: 1 } } function: f N:n { result: [g N - 1] } output [f d5]": (
        "[f N] got no result from [g N] in 20% of its rolls."
    ),
    'set "maximum function depth" to 2 function: f N:n { if N = 2 { result: [f d2] } result: 0 } output [f d2]': (
        "[f N] was cut short by the maximum function depth (2) in 25% of its rolls."
    ),
    "X: [explode d2] output X + 1": "[explode DIE] stopped exploding at the explode depth (2) in 12.5% of its rolls.",
}


@pytest.mark.parametrize("program", EXPECTED_NOTES)
def test_note_is_attached_only_to_the_affected_output(program):
    affected, unaffected = run(program + " output d6")
    assert [note[: len(EXPECTED_NOTES[program])] for note in affected.notes] == [EXPECTED_NOTES[program]]
    assert unaffected.notes == ()
