"""The parser of what follows dice: rerolls, explosions, keeps and success counts."""

import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from .. import limits
from . import nodes
from .dialect_rules import WrittenModifier, order_modifiers
from .dialects import AVRAE, COMMON_KEYWORDS, DIALECTS, FOUNDRY, MAJORITY_KEYWORDS, ROLL20, RPG_DICE_ROLLER
from .modifiers import NEGATED_OPERATORS
from .nodes import Condition, FaceTest, Modifier, Operand
from .operand_parser import Lookahead, OperandParser
from .scanner import KEYWORD
from .traversal import has_dice

_COUNT_CONTINUATION = re.compile(r"[),]|[ds]?f")
_DROP_SHORTHAND = re.compile("-[lh](?![a-z_(])")
_HIGHEST, _LOWEST = (FaceTest[Operand]("highest", 0),), (FaceTest[Operand]("lowest", 0),)
_COUNT_KEYWORDS = "cs", "cf", "even", "odd"
_COMMON_SPELLINGS = {
    "r": "rr to reroll until clear, or ro to reroll once",
    "d": "dl to drop the lowest",
    "x": "! to explode, or * to multiply",
    "e": "! to explode",
    "cs": "count(5d10>=8) to count successes",
    "cf": "count(5d10<=1) to count failures",
    "df": "count(5d10>=8f=1) to subtract failures",
    "ph": "dh",
    "pl": "dl",
    "mi": "min",
    "ma": "max",
}


class PoolContext(NamedTuple):
    """What the modifier parser needs to know of the pool before the modifiers.

    `is_trivial_count` is None where a bare comparison cannot be a success count. Otherwise it tells whether
    counting with a test, which ends at a position, is no reading of the text.
    """

    is_in_count: bool  # the pool is the argument of count(...)
    is_trivial_count: Callable[[ModifierParser, FaceTest[Operand], int], bool] | None
    dice_count: nodes.Node | None  # None for a group
    is_braced: bool = False
    is_dialect_free: bool = False  # no roller has such a pool, so `<` and `>` are strict


class ModifierParser:
    """Parses the modifiers of one pool into `written`, `scoring` and `margin`."""

    def __init__(self, parser: OperandParser, context: PoolContext) -> None:
        self.parser = parser
        self.context = context
        self.written: list[WrittenModifier] = []
        self.scoring: nodes.Scoring[Operand] | None = None
        self.set_count: nodes.SetCount[Operand] | None = None
        self.margin: FaceTest[Operand] | None = None
        self._keywords: list[str] = []

    def parse_modifiers(self) -> None:
        parser = self.parser
        while not self.margin:
            start = parser.position
            keyword = self._consume_drop_shorthand() or (
                "" if self._is_at_not_equal() else parser.consume_keyword()
            )
            if not keyword:
                if self.set_count or not self._parse_success_count():
                    return
                continue
            if len(self._keywords) == limits.MAX_MODIFIER_COUNT:
                parser.raise_limit_error(
                    f"A pool may have at most {limits.MAX_MODIFIER_COUNT} modifiers.", start
                )
            self._keywords.append(keyword)
            if modifier := self._parse_modifier(keyword, self._resolve_keyword(keyword, start), start):
                self.written.append(WrittenModifier(modifier, keyword, start))

    def get_ordered_modifiers(self) -> tuple[Modifier[Operand], ...]:
        """Return the modifiers in the order in which they apply."""
        count_keywords = _COUNT_KEYWORDS if self.context.is_in_count else ()
        is_common = all(
            keyword in COMMON_KEYWORDS or keyword in MAJORITY_KEYWORDS or keyword in count_keywords
            for keyword in self._keywords
        )
        return order_modifiers(self.parser, self.written, is_common, self.context.dice_count)

    def _consume_drop_shorthand(self) -> str:
        """Advance past `-L` or `-H`, and return the keyword that it stands for."""
        parser = self.parser
        match = _DROP_SHORTHAND.match(parser.code, parser.position)
        if not match or self.context.dice_count == (1,) or not parser.is_notation_letter(parser.position + 1):
            return ""
        parser.position = match.end()
        return "d" + match[0][1]

    def _resolve_keyword(self, keyword: str, start: int) -> str:
        """Return the canonical keyword for `keyword`, which was consumed from position `start`."""
        parser, named_dialect = self.parser, self.parser.named_dialect
        if named_dialect is AVRAE and parser.source.is_after_space(start):
            hint = "Remove the space to apply it, or put it in square brackets as a label."
            self._fail_after_keyword(start, f'After a space, Avrae takes "{keyword}" for a comment.', hint)
        if keyword in COMMON_KEYWORDS:
            if named_dialect and (spelling := named_dialect.native_spellings.get(keyword)):
                parser.warnings.append(
                    f'{named_dialect.title} has no "{keyword}"; its spelling is "{spelling}".'
                )
            return keyword
        if not named_dialect and keyword in MAJORITY_KEYWORDS and self._is_at_dice_count():
            return MAJORITY_KEYWORDS[keyword]
        if self.context.is_in_count and keyword in _COUNT_KEYWORDS:
            return keyword
        if keyword not in parser.dialect.keywords:
            if not named_dialect:
                parser.reject_token(start)
            titles = " and ".join(
                dialect.title for dialect in DIALECTS.values() if keyword in dialect.keywords
            )
            hint = (
                f"Write {_COMMON_SPELLINGS[keyword]}."
                if keyword in _COMMON_SPELLINGS
                else f"It belongs to {titles}."
            )
            self._fail_after_keyword(start, f'{named_dialect.title} has no modifier "{keyword}".', hint)
        return parser.dialect.keywords[keyword]

    def _is_at_dice_count(self) -> bool:
        start = self.parser.position
        operand = self.parser.parse_operand()
        self.parser.position = start
        return operand is not None

    def _parse_modifier(self, keyword: str, canonical_keyword: str, start: int) -> Modifier[Operand] | None:
        """Parse the arguments of `keyword`. Return its modifier, or None if it only scores or displays dice."""
        parser = self.parser
        match canonical_keyword:
            case "kh" | "kl" | "dh" | "dl":
                dice_count = self._parse_selected_count(keyword, start)
                return nodes.KeepByRank(canonical_keyword[0] == "k", canonical_keyword[1] == "h", dice_count)
            case "keep faces" | "drop faces":
                return nodes.KeepByFace(keyword == "k", self._require_condition(keyword, start))
            case "rr" | "ro":
                condition = self._parse_trigger(is_reroll=True)
                if (
                    parser.named_dialect is FOUNDRY
                    and keyword != "ro"
                    and self._is_after_limit(keyword, start)
                ):
                    message = (
                        "Foundry VTT takes this for a limit on the number of rerolls, which is not supported."
                    )
                    parser.fail(message, f"To compare the total, write as in sum(4d6{keyword}1)>=14.", start)
                return nodes.Reroll(condition or _LOWEST, canonical_keyword == "ro")
            case "rol" | "roh":
                rerolled_count = parser.parse_operand()
                return nodes.RerollByRank(keyword == "roh", 1 if rerolled_count is None else rerolled_count)
            case "u" | "uo":
                self._reject_condition(RPG_DICE_ROLLER, keyword, start)
                return nodes.RerollDuplicates(keyword == "uo")
            case "!" | "!!" | "!p" | "!!p" | "!o" | "!!o":
                return nodes.Explode(
                    self._parse_trigger() or _HIGHEST, "!!" in keyword, "p" in keyword, "o" in keyword
                )
            case "x" | "xo":
                condition, max_extra_dice = self._parse_trigger(is_foundry=True), None
                if condition and self._is_after_limit(keyword, start):
                    condition, max_extra_dice = self._parse_condition(), condition[0].threshold
                return nodes.Explode(
                    condition or _HIGHEST, once=keyword == "xo", max_extra_dice=max_extra_dice
                )
            case "e" | "ra":
                condition = self._require_condition(keyword, start)
                return nodes.Explode(condition, max_extra_dice=1 if keyword == "ra" else None)
            case "min" | "max":
                if (bound := parser.parse_operand(is_signed=True)) is None:
                    self._fail_after_keyword(start, f'"{keyword}" needs a number.', f"As in 4d6{keyword}3.")
                return nodes.Clamp(canonical_keyword == "min", bound)
            case "cs" | "cf" | "even" | "odd" | "f" | "df" | "sf" | "mt":
                self._parse_scoring(keyword, start)
            case "ms":
                self.margin = self._require_condition(keyword, start)[0]
            case "highlight" | "highlight sets":
                if canonical_keyword == "highlight sets":
                    parser.consume_integer()
                self._parse_condition(allows_not_equal=True)
        return None

    def _parse_selected_count(self, keyword: str, start: int) -> Operand:
        """Parse the number of dice that `keyword` keeps or drops."""
        parser = self.parser
        if keyword == "d" and parser.is_at(("%", "{", "(")) and parser.source.is_after_space(start):
            parser.reject_token(start)
        if (dice_count := parser.parse_operand()) is not None:
            return dice_count
        has_default = (len(keyword) == 2 and not parser.named_dialect) or parser.code[start] == "-"
        if not (has_default or keyword in parser.dialect.default_count_keywords) or (
            keyword == "k" and self.parser.peek_comparison()
        ):
            self._fail_after_keyword(start, f'"{keyword}" needs a number of dice.', f"As in 4d6{keyword}1.")
        return 1

    def _parse_scoring(self, keyword: str, start: int) -> None:
        """Parse a modifier that counts successes, failures or sets."""
        parser = self.parser
        success, failure, negates_failures = self.scoring or nodes.Scoring[Operand]()
        is_failure = keyword in ("f", "df", "sf")
        if (
            self.set_count
            or (self.scoring and keyword == "mt")
            or ((success or failure == _LOWEST) and not is_failure)
        ):
            parser.fail(
                "These dice are counted already.", "Put a rule for failures after the successes.", start
            )
        if keyword == "mt":
            min_size = parser.parse_operand()
            self.set_count = nodes.SetCount(2 if min_size is None else min_size)
            self._reject_condition(ROLL20, keyword, start)
        elif not is_failure:
            success = self._parse_condition(is_counted=True) if keyword[0] == "c" else (FaceTest(keyword, 0),)
            self.scoring = nodes.Scoring(
                success or (_HIGHEST if keyword == "cs" else _LOWEST), failure, negates_failures
            )
        else:
            if keyword == "f" and not self.scoring:
                self._fail_after_keyword(
                    start, '"f" needs a success count before it.', "As in count(5d10>=8f=1)."
                )
            if failure and negates_failures != (keyword == "sf"):
                parser.fail("These dice have a rule for failures already.", None, start)
            condition = self._parse_condition(is_counted=True, allows_not_equal=True)
            if (
                not condition
                and keyword == "df"
                and len(success) == 1
                and success[0].operator in NEGATED_OPERATORS
            ):
                condition = (FaceTest(NEGATED_OPERATORS[success[0].operator], success[0].threshold),)
            elif not condition and (keyword == "f" or (keyword == "df" and success)):
                condition = self._require_condition(keyword, start)
            self.scoring = nodes.Scoring(success, failure + (condition or _LOWEST), keyword == "sf")

    def _parse_success_count(self) -> bool:
        """Parse a bare comparison if it counts successes, and return whether it did."""
        parser, context = self.parser, self.context
        if context.is_in_count and self.scoring and parser.consume_text(","):
            if not (condition := self._parse_condition(is_counted=True, allows_not_equal=True)):
                parser.fail("A condition must follow this comma.", "As in count(5d10>=7,=10).")
            self.scoring = self.scoring._replace(success=self.scoring.success + condition)
            if len(self.scoring.success) > limits.MAX_MODIFIER_COUNT:
                parser.raise_limit_error(
                    f"A count may have at most {limits.MAX_MODIFIER_COUNT} conditions.", 0
                )
            return True
        if not (context.is_in_count or context.is_trivial_count) or not (
            lookahead := self.parser.peek_comparison()
        ):
            return False
        if not context.is_in_count and not self._is_success_count(lookahead):
            return False
        if self.scoring:
            return False
        self.scoring = nodes.Scoring(self._parse_condition(is_counted=True, allows_not_equal=True))
        return True

    def _is_success_count(self, lookahead: Lookahead) -> bool:
        """Return whether the bare comparison `lookahead`, outside count(...), is a success count."""
        parser, dialect, is_braced = self.parser, self.parser.optional_dialect, self.context.is_braced
        if lookahead.is_bracketed or parser.is_at("=="):
            return False
        if self.scoring or lookahead.begins_total:
            if parser.named_dialect is RPG_DICE_ROLLER and not parser.source.is_after_space(parser.position):
                hint = "To compare totals, write as in sum(3d6)>2d6 or count(5d10>=8)>=3."
                parser.fail(
                    "rpg-dice-roller takes this for a condition on each die, which is not supported here.",
                    hint,
                )
            return False
        if parser.is_at("!="):
            return False
        if parser.named_dialect:
            return parser.dialect.counts_successes
        if dialect and not dialect.counts_successes and not is_braced:
            return False
        operator, threshold = lookahead.test
        operators = [operator]
        if operator in ("<", ">") and not self.context.is_dialect_free:
            operators = (
                [operator + "=" * dialect.has_inclusive_conditions] if dialect else [operator, operator + "="]
            )
        has_modifier = KEYWORD.match(parser.code, lookahead.end) and not parser.code.startswith(
            "!=", lookahead.end
        )
        is_trivial = self.context.is_trivial_count
        assert is_trivial
        if not has_modifier and all(
            is_trivial(self, FaceTest(op, threshold), lookahead.end) for op in operators
        ):
            return False
        return parser.dialect.counts_successes or is_braced

    def _is_at_not_equal(self) -> bool:
        """Return whether a `!=` comes next that is a comparison, and not `!` with the condition `=N`."""
        parser = self.parser
        if not parser.is_at("!=") or parser.is_at("!=="):
            return False
        if self.context.is_in_count:
            return not self.scoring
        if not self.context.is_trivial_count or self.context.is_braced or self.context.is_dialect_free:
            return True
        lookahead = self.parser.peek_comparison()
        return not lookahead or lookahead.begins_total or lookahead.is_bracketed or parser.dialect is AVRAE

    def _is_after_limit(self, keyword: str, start: int) -> bool:
        """Return whether a bare number followed `keyword`, and a condition follows that, as in `x2>=9`."""
        argument = self.parser.code[start + len(keyword) : self.parser.position]
        if not argument or argument[0] in "<>=!" or not (lookahead := self.parser.peek_comparison()):
            return False
        return not (lookahead.begins_total or self.parser.is_at("!=") or self._is_count_condition(lookahead))

    def _is_count_condition(self, lookahead: Lookahead) -> bool:
        """Return whether `lookahead` is the success condition of count(...), as it is the last before the bracket."""
        is_last = _COUNT_CONTINUATION.match(self.parser.code, lookahead.end)
        return bool(self.context.is_in_count and not self.scoring and is_last)

    def _parse_trigger(self, is_reroll: bool = False, is_foundry: bool = False) -> Condition[Operand]:
        """Parse the condition of a reroll or an explosion, unless it compares totals or counts successes."""
        parser = self.parser
        if lookahead := self.parser.peek_comparison():
            threshold = lookahead.test.threshold
            if self._is_count_condition(lookahead) or (
                lookahead.begins_total and not (is_reroll or is_foundry)
            ):
                return ()
            if lookahead.is_bracketed and not (is_reroll or is_foundry or self.context.is_in_count):
                if isinstance(threshold, int) or not has_dice(threshold):
                    hint = "Write as in sum(3d6!)>=(4+1) to compare the total, or 3d6!>=[[4+1]] to explode."
                    parser.fail("This can compare the total, or say which faces explode.", hint)
                return ()
        return self._parse_condition(allows_not_equal=is_reroll or self._keywords[-1] != "!")

    def _require_condition(self, keyword: str, start: int) -> Condition[Operand]:
        if not (condition := self._parse_condition()):
            self._fail_after_keyword(
                start, f'"{keyword}" needs a condition.', f"As in {keyword}=1 or {keyword}>=5."
            )
        return condition

    def _reject_condition(self, dialect: object, keyword: str, start: int) -> None:
        """Fail if a comparison comes next and `dialect` is named, which takes it for a condition of `keyword`."""
        if (
            self.parser.named_dialect is dialect
            and not self.context.is_in_count
            and self.parser.peek_comparison()
        ):
            message = f'{self.parser.dialect.title} takes this for a condition on "{keyword}", which is not supported.'
            self.parser.fail(message, f"To compare the total, write as in sum(4d6{keyword})>=2.", start)

    def _parse_condition(
        self, is_counted: bool = False, allows_not_equal: bool = False
    ) -> Condition[Operand]:
        """Parse a condition, if one comes next.

        A condition that `is_counted` by count(...) is strict in every dialect. Where `allows_not_equal`, a `!=` is a
        comparison inside count(...) and in rpg-dice-roller; elsewhere it begins an explosion.
        """
        parser, context, start = self.parser, self.context, self.parser.position
        is_strict = context.is_dialect_free or (is_counted and context.is_in_count)
        if lookahead := self.parser.peek_comparison():
            if parser.is_at("!=") and not (
                allows_not_equal and (is_strict or parser.dialect is RPG_DICE_ROLLER)
            ):
                return ()
            (operator, threshold), parser.position = lookahead.test, lookahead.end
            is_inclusive = (
                operator in ("<", ">") and not is_strict and parser.dialect.has_inclusive_conditions
            )
            return (FaceTest(operator + "=" * is_inclusive, threshold),)
        if (face := parser.parse_operand()) is None:
            return ()
        if parser.optional_dialect and not parser.dialect.allows_bare_conditions:
            hint = f"Write ={parser.source.get_original_text(start, parser.position)}."
            parser.fail(
                f"{parser.dialect.title} needs a comparison operator before this number.", hint, start
            )
        return (FaceTest("=", face),)

    def _fail_after_keyword(self, start: int, message: str, hint: str) -> NoReturn:
        """Fail with `message`, unless the keyword at `start` is only the beginning of an unknown word."""
        if self.parser.next_character.isalpha() and not self.parser.source.is_after_space(
            self.parser.position
        ):
            self.parser.reject_token(start)
        self.parser.fail(message, hint, start)
