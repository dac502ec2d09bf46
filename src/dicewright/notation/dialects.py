"""The syntax of the four rollers. Rules of a single roller are in dialect_rules.py."""

from typing import NamedTuple

from ..core.errors import DiceError, truncate_text
from ..inputs.text import coerce_text


def _map_keywords(*canonical_keywords: str, **synonyms: str) -> dict[str, str]:
    """Return the canonical keyword for each spelling of a modifier."""
    return {keyword: keyword for keyword in canonical_keywords} | synonyms


# No roller gives these another meaning, so every dialect accepts them.
COMMON_KEYWORDS = _map_keywords(
    *("kh", "kl", "dh", "dl", "rr", "ro", "rol", "roh", "u", "uo", "min", "max", "f", "mt"),
    *("!", "!!", "!p", "!!p", "!o", "!!o"),
)
# With no dialect named, `4d6k3` and `4d6d1` are read as three of the four rollers read them.
MAJORITY_KEYWORDS = _map_keywords(k="kh", d="dl")
_DISPLAY_KEYWORDS = _map_keywords(cs="highlight", cf="highlight", s="sort", sa="sort", sd="sort")


class Dialect(NamedTuple):
    """How one roller reads the spellings on which the rollers differ."""

    title: str
    keywords: dict[str, str]
    native_spellings: dict[str, str]  # the roller's own spelling of common keywords that it lacks
    has_inclusive_conditions: bool = False  # `>` and `<` in a modifier include the threshold
    counts_successes: bool = False  # a comparison directly after dice is a success count
    allows_bare_conditions: bool = True  # `r1` stands for `r=1`
    default_count_keywords: tuple[str, ...] = ("kh", "kl", "dh", "dl")  # these select 1 die by default
    modifier_order: str = "written"  # or "keep last", or "fixed"
    allows_trailing_text: bool = False  # words after the expression are a comment
    comment_pattern: str = "(?!)"  # a regular expression for further text to ignore
    round_function: str = "halfup"  # the function that `round` stands for
    total_function: str | None = None  # the function applied to a total that can be a fraction
    remainder_operator: str = "%"  # the operator that `%` stands for


ROLL20 = Dialect(
    "Roll20",
    COMMON_KEYWORDS | MAJORITY_KEYWORDS | _DISPLAY_KEYWORDS | _map_keywords(r="rr", m="highlight sets"),
    {"rr": "r"},
    has_inclusive_conditions=True,
    counts_successes=True,
    modifier_order="keep last",
    allows_trailing_text=True,
    remainder_operator="rem",
)
FOUNDRY = Dialect(
    "Foundry VTT",
    COMMON_KEYWORDS
    | MAJORITY_KEYWORDS
    | _map_keywords("x", "xo", "cs", "cf", "df", "sf", "ms", "even", "odd", r="ro"),
    {"ro": "r", "!": "x", "!o": "xo"},
    default_count_keywords=("kh", "kl", "dh", "dl", "k", "d"),
    remainder_operator="rem",
)
AVRAE = Dialect(
    "Avrae",
    COMMON_KEYWORDS
    | _map_keywords("e", "ra", ph="dh", pl="dl", mi="min", ma="max", k="keep faces", p="drop faces"),
    {"dh": "ph", "dl": "pl", "min": "mi", "max": "ma", "!": "e"},
    default_count_keywords=(),
    allows_trailing_text=True,
    comment_pattern=r"(?<!\S)(?:adv|dis)(?!\S)",
    total_function="trunc",
)
RPG_DICE_ROLLER = Dialect(
    "rpg-dice-roller",
    COMMON_KEYWORDS | MAJORITY_KEYWORDS | _DISPLAY_KEYWORDS | _map_keywords(r="rr"),
    {"rr": "r"},
    counts_successes=True,
    allows_bare_conditions=False,
    default_count_keywords=(),
    modifier_order="fixed",
    comment_pattern=r"//(?!\s*[-0-9(]).*",
    round_function="halfaway",
    total_function="hundredths",
)
DIALECTS = {"roll20": ROLL20, "foundry": FOUNDRY, "avrae": AVRAE, "rpg-dice-roller": RPG_DICE_ROLLER}


def get_dialect(name: str) -> Dialect:
    """Return the dialect called `name`, in any letter case, or raise DiceError."""
    if (dialect := DIALECTS.get(coerce_text(name).strip().lower())) is None:
        message = f'There is no dialect "{truncate_text(coerce_text(name))}".'
        raise DiceError(message, f"The dialects are {', '.join(DIALECTS)}.")
    return dialect
