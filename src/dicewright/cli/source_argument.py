"""An argument that is either the text itself or the name of a file that holds it."""

import os
import re

from .input_output import read_text

# Text that looks like a file name is read as one, so that a mistyped name is reported as missing.
_FILE_NAME = re.compile(r"-|[^,;\n]*\.[a-z]{2,8}", re.IGNORECASE)


def read_source_argument(argument: str) -> str:
    """Return the contents of the file `argument`, or of standard input if it is "-"; otherwise `argument`."""
    return read_text(argument) if os.path.exists(argument) or _FILE_NAME.fullmatch(argument) else argument
