"""The test that tells an AnyDice program from table notation and from a table of numbers."""

import re

DATA_ROW = re.compile(r'^[ \t",;|]{0,9}[-+]?\d+ *"?[\t;,|][ "]*[.\d]', re.MULTILINE)


def is_program(text: str) -> bool:
    """Return whether `text` is AnyDice. A table may say "output" too, but has rows outside braces and comments."""
    if not re.search(r"\boutput\b", text) or re.match(r"\W*output\W+outcome\W", text):
        return False
    code = "".join(text.split("\\")[::2]).replace("\r", "\n")
    return not DATA_ROW.search(code.partition("{")[0] + code.rpartition("}")[2])
