"""The words in a table's header that say what a column holds."""

import re

PROBABILITY = re.compile(r"%|^p$|^pr?\(|\b(chance|prob|percent|pct\b|odds|likelihood|share\b|pmf\b)")
WEIGHT = re.compile(r"\b(weight|freq|ways\b)")
COUNT = re.compile(r"^n$|\b(counts?|times|rolls|occurrences|combinations|tally|number of)\b")
DEFINITE_COUNT = re.compile(r"^(counts?|times|occurrences|tally)$")
RUNNING_TOTAL = re.compile(r"\brunning (total|sum)")
AT_LEAST = re.compile(
    r"≥|>=|\bat least|\b(or|and) (more|higher|greater|above|over|up|beat)\b|\b(greater|more) than or"
)
AT_MOST = re.compile(r"≤|<=|\bat most|\b(or|and) (less|lower|fewer|below|under)\b|\b(less|fewer) than or")
CUMULATIVE = re.compile(
    rf"{AT_LEAST.pattern}|{AT_MOST.pattern}|\bor (better|worse)|\b(cum\b|a?c?cumul|cdf|running)"
)
STRICT_INEQUALITY = re.compile(r"[<>](?!=)|\b(more|greater|higher|less|fewer|lower) than\b(?! or)|\bexceed")
OUTCOME = re.compile(r"^(#|x|\d*d[\d%]+)$|\b(outcome|result|value|total|sum|score|face|damage)s?\b|\broll$")
DEFINITE_OUTCOME = re.compile(r"^(outcome|result)s?$")
NAME = re.compile(r"^(name|entry|outcome|result|item|encounter|event|monster)s?$")
REMARK = re.compile(r"\b(note|comment|remark|description|detail)")
WEIGHT_MARKERS = PROBABILITY, WEIGHT, CUMULATIVE, STRICT_INEQUALITY


def search_header(header: str, *patterns: re.Pattern[str]) -> bool:
    """Return whether any of `patterns` occurs in `header`, ignoring case, hyphens and underscores."""
    normalized_header = re.sub(r"[_-]", " ", header.lower())
    return any(pattern.search(normalized_header) for pattern in patterns)
