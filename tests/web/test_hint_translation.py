import json

import pytest

from dicewright.web.handler import handle
from dicewright.web.hint_translation import translate_hint


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("Leave out --keep.", "Leave out “Also keep highest and keep lowest”."),
        ("Try --keep-order, or --on 2d6.", "Try “Keep this order”, or “Roll” 2d6."),
        ("Give --same-range or --tails.", "Give “Same lowest and highest outcome” or “Tails”."),
        ("`dicewright range` takes all three.", "The Range tab takes all three."),
        ("Try `dicewright match` with --mean.", "Try the Match tab with “Mean”."),
        ("For example: dicewright match 4d6kh3", "For example: 4d6kh3"),
        ('The output "--keep" is 3 --abs(d4).', 'The output "--keep" is 3 --abs(d4).'),
    ],
)
def test_options_become_controls_and_user_text_is_unchanged(hint, expected):
    assert translate_hint(hint) == expected


def test_an_error_message_names_the_control():
    response = json.loads(handle(json.dumps({"tool": "match", "target": "1,1\n2,1", "columns": "1,1"})))
    assert response["error"]["message"].startswith("“Columns” takes")
