"""From a text to its one AST: under the named dialect, or because the readings of all dialects agree."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core.distribution import statistics
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError, LimitError, truncate_text
from ..inputs.parameters import check_parameters_are_read, create_missing_parameter_error, validate_parameters
from .description import describe_tree
from .dialect_rules import apply_roller_rules
from .dialects import DIALECTS, Dialect, get_dialect
from .evaluator import are_distributions_equal, create_nesting_error, evaluate_expression
from .nodes import Node, Span
from .parser import Parser
from .scanner import KEYWORD, AmbiguityError, DialectRequired, ParameterScope, ParseFailure
from .source import Source
from .traversal import find_parameter_spans
from .unparser import unparse_node

_FREE_PARAMETER_SAMPLE = 20  # the value of a free parameter at which readings are compared
_MAX_NAME_LENGTH = 200
# A word, also in brackets, or an emoji. A keyword and a digit are more likely a mistyped modifier.
_TRAILING_TEXT_START = (
    rf"""[("'“]?(?!(?i:{KEYWORD.pattern})++\d)[^\W\d_]+|[\u2600-\u26ff\U0001f300-\U0001faff]"""
)


class ParsedExpression(NamedTuple):
    """A text and its AST. `values` holds the parameter values that were known when it was parsed."""

    source: Source
    tree: Node
    warnings: tuple[str, ...]
    values: Mapping[str, int]
    needs_values: bool  # the reading can change with the parameters that had no value

    @property
    def name(self) -> str:
        return truncate_text(" ".join(self.source.text.split()), _MAX_NAME_LENGTH)

    @property
    def parameter_spans(self) -> dict[str, Span]:
        """The span of the first use of each parameter, in the order of the text."""
        return find_parameter_spans(self.tree) if self.source.has_upper_case else {}

    @property
    def notes(self) -> tuple[str, ...]:
        """The reading in words, followed by the warnings."""
        values = {name: self.values[name] for name in self.parameter_spans if name in self.values}
        suffix = f"; {_format_assignments(values)}" if values else ""
        return f"Read as {describe_tree(self.tree)}{suffix}.", *self.warnings

    def compute_distribution(self, parameters: Mapping[str, int] | None = None) -> Distribution:
        """Return the distribution, with `parameters` in addition to `values`. Call it inside a request."""
        return evaluate_expression(self.tree, self.source, {**self.values, **(parameters or {})})


def parse_expression(
    text: str,
    dialect: str | None = None,
    parameters: Mapping[str, int] | None = None,
    *,
    free_parameter: str | None = None,
) -> ParsedExpression:
    """Parse `text`, in which every parameter except `free_parameter` must have a value in `parameters`.

    Comparing the readings of the dialects can compute distributions, so call it inside a request.
    """
    values: dict[str, int | None] = {**(parameters or {})}
    if free_parameter:
        values[free_parameter] = None
    expression = parse_with_scope(text, dialect, ParameterScope(values, free_parameter))
    for name, span in expression.parameter_spans.items():
        if name not in values:
            raise expression.source.locate_error(create_missing_parameter_error(truncate_text(name)), *span)
    return expression


def parse_expressions(
    texts: Sequence[str], dialect: str | None, parameters: Mapping[str, object] | None
) -> list[ParsedExpression]:
    """Parse `texts`, which together must read every one of the unvalidated `parameters`."""
    values = validate_parameters(parameters)
    expressions = [parse_expression(text, dialect, values) for text in texts]
    if values:
        read_names = [name for expression in expressions for name in expression.parameter_spans]
        check_parameters_are_read(values, dict.fromkeys(read_names))
    return expressions


def parse_with_scope(text: str, dialect_name: str | None, scope: ParameterScope) -> ParsedExpression:
    """Parse `text`, which may read parameters that `scope` does not declare."""
    dialect = None if dialect_name is None else get_dialect(dialect_name)
    source = Source(text, dialect.comment_pattern) if dialect else Source(text)
    try:
        if dialect:
            return _parse_named_dialect(source, dialect, scope)
        try:
            parser = Parser(source, None, False, scope)
            return _create_expression(parser, parser.parse_text())
        except DialectRequired:
            return _parse_all_dialects(source, scope)
    except ParseFailure as failure:
        from .diagnostics import create_syntax_error

        raise create_syntax_error(source, failure, scope.values) from None
    except RecursionError:
        raise create_nesting_error() from None


def _format_assignments(values: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _create_expression(parser: Parser, tree: Node) -> ParsedExpression:
    values = {name: value for name, value in parser.scope.values.items() if value is not None}
    return ParsedExpression(
        parser.source, tree, tuple(dict.fromkeys(parser.warnings)), values, parser.needs_values
    )


def _parse_named_dialect(source: Source, dialect: Dialect, scope: ParameterScope) -> ParsedExpression:
    parser = Parser(source, dialect, True, scope)
    try:
        tree = parser.parse_text()
    except ParseFailure as failure:
        index = source.get_text_span(failure.start, failure.end)[0]
        start = index - len(re.split(r"\s", source.text[:index][::-1], maxsplit=1)[0])
        word = re.compile(_TRAILING_TEXT_START).match(source.text, start)
        if not (dialect.allows_trailing_text and start and word):
            raise
        parser = Parser(Source(source.text, dialect.comment_pattern, start), dialect, True, scope)
        try:
            tree = parser.parse_text()
        except ParseFailure as prefix_failure:
            raise (prefix_failure if prefix_failure.error else failure) from None
        parser.warnings.append(f'The text from "{truncate_text(word[0])}" on is taken as a comment.')
    return _create_expression(parser, apply_roller_rules(parser, tree))


def _parse_all_dialects(source: Source, scope: ParameterScope) -> ParsedExpression:
    """Return the reading of the first dialect that has one, or raise AmbiguityError if two distributions differ."""
    readings: dict[str, ParsedExpression] = {}
    failures = []
    needs_values = False
    for dialect in DIALECTS.values():
        parser = Parser(source, dialect, False, scope)
        try:
            reading = _create_expression(parser, parser.parse_text())
            readings.setdefault(unparse_node(reading.tree), reading)
        except ParseFailure as failure:
            failures.append(failure)
        needs_values |= parser.needs_values
    if not readings:
        raise max(failures, key=lambda failure: (failure.start, failure.error is not None))
    first_reading, *other_readings = readings.values()
    if other_readings:
        sample = {scope.free_name: _FREE_PARAMETER_SAMPLE} if scope.free_name else {}
        known_names = first_reading.values.keys() | sample.keys()
        if any(reading.parameter_spans.keys() - known_names for reading in readings.values()):
            return first_reading._replace(needs_values=True)
        results = [_evaluate_reading(reading, sample) for reading in readings.values()]
        if not all(_are_results_equal(results[0], result) for result in results[1:]):
            raise _create_ambiguity_error(source, scope, readings, results)
    return first_reading._replace(needs_values=needs_values)


def _evaluate_reading(reading: ParsedExpression, parameters: Mapping[str, int]) -> Distribution | DiceError:
    try:
        return reading.compute_distribution(parameters)
    except LimitError:
        raise
    except DiceError as error:
        return error


def _are_results_equal(first: Distribution | DiceError, second: Distribution | DiceError) -> bool:
    if isinstance(first, DiceError) or isinstance(second, DiceError):
        return type(first) is type(second)
    return are_distributions_equal(first, second)


def _create_ambiguity_error(
    source: Source,
    scope: ParameterScope,
    readings: dict[str, ParsedExpression],
    results: list[Distribution | DiceError],
) -> AmbiguityError:
    """Return an error that lists each of `readings` by its spelling, with its dialects and its mean."""
    dialect_names: dict[str, list[str]] = {}
    for name, dialect in DIALECTS.items():
        try:
            dialect_names.setdefault(
                unparse_node(Parser(source, dialect, True, scope).parse_text()), []
            ).append(name)
        except ParseFailure:
            continue
    lines = ["Dice rollers read this in different ways:"]
    for (spelling, reading), result in zip(readings.items(), results):
        if isinstance(result, DiceError):
            mean = f"no mean ({result.message.rstrip('.').lower()})"
        else:
            mean = f"mean {statistics.convert_to_float(statistics.compute_moments(result)[0]):.6g}"
            values = {
                name: reading.values.get(name, _FREE_PARAMETER_SAMPLE)
                for name in scope.values
                if name in reading.parameter_spans or name == scope.free_name
            }
            mean += f" at {_format_assignments(values)}" if values else ""
        names = f" ({', '.join(dialect_names[spelling])})" if spelling in dialect_names else ""
        lines.append(
            f"  {truncate_text(spelling, _MAX_NAME_LENGTH)}{names}: {describe_tree(reading.tree)}; {mean}"
        )
    error = AmbiguityError("\n".join(lines), "Write the one that you mean, or name a dialect.")
    return source.locate_error(error, 0, len(source.code))
