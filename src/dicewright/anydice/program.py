"""Execution of a whole program: its outputs, settings and function definitions."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING

from .. import limits
from ..api.dice import Die
from ..api.output import Output
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.distribution import statistics
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError, LimitError
from .backends.interpreter import Interpreter, Variables
from .dispatcher import Dispatcher
from .runtime.builtin_functions import BUILTIN_NAMES
from .runtime.context import ExecutionContext
from .runtime.notes import format_note
from .runtime.recursion_limit import run_with_recursion_limit
from .runtime.values import Value, coerce_face_distribution, format_integer, format_value
from .syntax.lexer import ProgramSource
from .syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    FunctionDefinition,
    Name,
    OutputStatement,
    SetStatement,
    Statement,
)
from .syntax.parser import Parser

if TYPE_CHECKING:
    from .parameters import ParameterAnalysis

_LARGE_OUTPUT_BITS = 1 << 14  # MAX_OUTPUT_COUNT bounds the memory of smaller outputs
type Notes = dict[str, str]  # each note, keyed by its wording without a probability


@explain_wrong_calls
def run(
    program: str,
    *,
    exact: bool = False,
    time_limit: float | None = None,
    parameters: Mapping[str, int | str] | None = None,
) -> list[Output]:
    """Return the outputs of the AnyDice source text `program`.

    `exact` forbids rounding. `time_limit` is in seconds, 60 by default. Each of `parameters` is a predefined
    variable, and replaces a top-level assignment of a plain number to its name, such as `N: 5`.
    """
    return run_request(
        partial(run_with_recursion_limit, _run_once, program, parameters), time_limit, exact=exact
    ).outputs


def run_with_profile(
    program: str, *, exact: bool = False, parameters: Mapping[str, int | str] | None = None
) -> tuple[list[Output], list[str]]:
    """Return the outputs of `program`, and lines that describe how each function was evaluated."""
    program_run = run_request(partial(run_with_recursion_limit, _run_once, program, parameters), exact=exact)
    profiles = program_run.context.functions.profiles.items()
    return program_run.outputs, [
        line for node, profile in profiles for line in profile.format_lines(node.display_name)
    ]


class ProgramTemplate:
    """A program that is parsed once and run many times with different parameters. Not thread-safe.

    `parameter_defaults` maps each parameter to the number that the program assigns to it, or to None. It
    includes `given_names`, which must all be read. The runs share one cache of bounded size.
    """

    def __init__(self, text: str, given_names: Collection[str] = ()) -> None:
        self._source = ProgramSource(text)
        self._statements = run_with_recursion_limit(_parse_program, self._source)
        self._analysis = run_with_recursion_limit(_analyze_parameters, self._source, self._statements)
        self._analysis.check_names(given_names)
        self.parameter_defaults = self._analysis.find_defaults(given_names)
        self._context = ExecutionContext(self._source)
        Dispatcher(self._context)
        self._cache_precision: tuple[bool, int] | None = None

    def evaluate(self, values: Mapping[str, int]) -> list[Output]:
        """Return the outputs for the validated parameter `values`, under the current budget."""
        self._analysis.check_names(values)
        return run_request(partial(run_with_recursion_limit, self._run_program, values))

    def count_dice(self, values: Mapping[str, int]) -> int:
        """Return a static estimate of the number of dice that the program rolls for the parameter `values`."""
        return self._analysis.count_dice({**self.parameter_defaults, **values})

    def _run_program(self, values: Mapping[str, int]) -> list[Output]:
        budget = get_current_budget()
        if self._cache_precision != (precision := (budget.exact, budget.bits)):
            self._cache_precision = precision
            self._context.cache.clear()
        self._context.reset_program_state()
        return _ProgramRun(self._context, self._statements, values).outputs


def _parse_program(source: ProgramSource) -> Block:
    return Parser(source, BUILTIN_NAMES).parse_program()


def _analyze_parameters(source: ProgramSource, statements: Block) -> ParameterAnalysis:
    from .parameters import ParameterAnalysis

    return ParameterAnalysis(source, statements)


def _run_once(text: str, parameters: Mapping[str, int | str] | None) -> _ProgramRun:
    source = ProgramSource(text)
    statements = _parse_program(source)
    values = {}
    if parameters is not None:
        from ..inputs.parameters import validate_parameters

        if values := validate_parameters(parameters):
            _analyze_parameters(source, statements).check_names(values)
    context = ExecutionContext(source)
    Dispatcher(context)
    try:
        return _ProgramRun(context, statements, values)
    finally:
        # Break the reference cycles, so that memory is freed without waiting for the garbage collector.
        context.cache.clear()
        del context.call_function


class _OutputRefiner:
    """Recomputes rounded outputs under the current budget, with one rerun of the program for all of them."""

    def __init__(self, text: str, parameters: Mapping[str, int]) -> None:
        self._arguments = text, dict(parameters) or None
        self._distributions: dict[tuple[bool, int], list[Distribution]] = {}

    def recompute_output(self, output_index: int) -> Distribution:
        budget = get_current_budget()
        if (precision := (budget.exact, budget.bits)) not in self._distributions:
            outputs = run_with_recursion_limit(_run_once, *self._arguments).outputs
            self._distributions[precision] = [output.die.distribution for output in outputs]
        return self._distributions[precision][output_index]


class _ProgramRun(Interpreter):
    """Interprets the top level on construction, and propagates notes from calls through variables to outputs."""

    refiner: _OutputRefiner | None = None
    output_bits = 0  # of the large distributions among the outputs

    def __init__(self, context: ExecutionContext, statements: Block, parameters: Mapping[str, int]) -> None:
        Interpreter.__init__(self, context)
        self.parameters = parameters
        self.outputs: list[Output] = []
        self.pending_notes: Notes = {}
        self.variable_notes: dict[str, Notes] = {}
        self.large_distributions: set[Distribution] = set()
        if parameters:
            statements = [
                Assign(statement.name, parameters[statement.name], statement.token_index)
                if type(statement) is Assign
                and statement.name in parameters
                and statement.literal is not None
                else statement
                for statement in statements
            ]
        self.execute_block(statements, dict(parameters))

    def evaluate_call(self, node: Call, variables: Variables) -> Value:
        value = Interpreter.evaluate_call(self, node, variables)
        context = self.context
        if context.events:
            function = context.functions.resolve(node.signature)
            assert function is not None
            for event, probability in context.events.items():
                self.add_note(*format_note(function.display_name, event, probability, context.settings))
            context.events.clear()
        return value

    def add_note(self, generic_note: str, note: str) -> None:
        """Add `note`, or fall back to `generic_note` if the same event is pending with another probability."""
        self.observes_assignments = True
        self.pending_notes[generic_note] = (
            note if self.pending_notes.get(generic_note, note) == note else generic_note
        )

    def pop_notes(self, expression: Expression) -> Notes:
        """Return the notes on the just evaluated `expression` and on the variables that it read."""
        if self.variable_notes:
            for name in sorted(self.context.functions.find_read_variables(expression)):
                for generic_note, note in self.variable_notes.get(name, {}).items():
                    self.add_note(generic_note, note)
        notes, self.pending_notes = self.pending_notes, {}
        return notes

    def observe_assignment(self, statement: Assign) -> None:
        self.variable_notes[statement.name] = self.pop_notes(statement.value)

    def execute_top_level_statement(self, statement: Statement, variables: Variables) -> None:
        try:
            if type(statement) is OutputStatement:
                self.execute_output(statement, variables)
            elif type(statement) is SetStatement:
                self.execute_set(statement, variables)
            elif type(statement) is FunctionDefinition:
                self.context.functions.add_definition(statement)
        except DiceError as error:
            raise self.context.source.locate_error(error, statement.token_index) from None

    def execute_output(self, statement: OutputStatement, variables: Variables) -> None:
        distribution = coerce_face_distribution(self.evaluate_expression(statement.value, variables))
        output_index = len(self.outputs)
        if output_index >= limits.MAX_OUTPUT_COUNT:
            raise LimitError(f"The program has more than {limits.MAX_OUTPUT_COUNT:,} outputs.")
        bit_count = distribution.size * (distribution.total.bit_length() + 64)
        if bit_count > _LARGE_OUTPUT_BITS and distribution not in self.large_distributions:
            self.add_large_distribution(distribution, bit_count)
        parts = statement.name_parts
        name = (
            f"output {output_index + 1}"
            if not parts
            else parts[0]
            if len(parts) == 1
            else self.format_name(statement, parts, variables)
        )
        notes = tuple(self.pop_notes(statement.value).values()) if self.observes_assignments else ()
        recompute = None
        if distribution.support is not None:
            statistics.check_moment_precision(distribution)
            self.refiner = self.refiner or _OutputRefiner(self.context.source.text, self.parameters)
            recompute = partial(self.refiner.recompute_output, output_index)
        self.outputs.append(Output(name, Die.from_distribution(distribution, recompute), notes))

    def add_large_distribution(self, distribution: Distribution, bit_count: int) -> None:
        """Raise LimitError if the outputs, which are all held until the program ends, exceed MAX_OUTPUT_BITS."""
        self.large_distributions.add(distribution)
        self.output_bits += bit_count
        if self.output_bits > limits.MAX_OUTPUT_BITS:
            raise LimitError(
                f"The first {len(self.outputs) + 1:,} outputs exceed the limit of {limits.MAX_OUTPUT_BITS >> 23:,} MB.",
                "Use fewer outputs or smaller dice.",
            )

    def format_name(self, statement: OutputStatement, name_parts: list[str], variables: Variables) -> str:
        parts = name_parts.copy()
        for index in range(1, len(parts), 2):
            if (value := variables.get(name := parts[index])) is None:
                error = DiceError(
                    f"The output name contains [{name}], but the variable {name} has no value.",
                    f"Give it one first, or write ({name}) or [{name.lower()}] if it is only text.",
                )
                raise self.context.source.locate_error(error, statement.name_token_index)
            parts[index] = (
                format_integer(value)
                if type(value) is int
                else format_value(self.evaluate_expression(Name(name, 0), variables))
            )
        return "".join(parts)

    def execute_set(self, statement: SetStatement, variables: Variables) -> None:
        context, value = self.context, statement.value
        context.settings.set_value(
            statement.setting, value if isinstance(value, str) else self.evaluate_expression(value, variables)
        )
        context.functions.apply_settings(context.settings)
