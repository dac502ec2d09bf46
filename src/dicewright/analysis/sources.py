"""The three kinds of source that take parameters: table notation, an AnyDice program and a Python function."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

from ..api.callbacks import wrap_exceptions
from ..api.dice import Die, coerce_die
from ..api.output import Output
from ..core.errors import DiceError, truncate_repr
from ..inputs.parameters import (
    check_parameters_are_read,
    collect_parameter_values,
    create_missing_parameter_error,
    parse_parameter_values,
    require_parameter_mapping,
    validate_parameter_name,
)
from ..inputs.source_kind import is_program
from ..notation.template import NotationTemplate
from .mean_finder import MeanFinder

type SourceArgument = str | Sequence[str] | Die | Callable[..., Any]


class Evaluator(NamedTuple):
    """Computes outputs that fail together. `name` is that of the only output; "" if it is unknown."""

    name: str
    evaluate: Callable[[dict[str, Any]], Sequence[Output]]
    mean_finder: MeanFinder | None = None


class ParametricSource(NamedTuple):
    """A parsed source and the values of its `parameters`. Each of `evaluators` fails independently."""

    parameters: dict[str, list[Any]]
    evaluators: list[Evaluator]
    count_dice: Callable[[dict[str, Any]], int]


def create_source(
    source: SourceArgument, parameters: Mapping[str, Any], dialect: str | None
) -> ParametricSource:
    """Parse `source`, and raise DiceError if one of its parameters is missing or never read."""
    if isinstance(source, Die):
        check_parameters_are_read(require_parameter_mapping(parameters), ())
        return create_function_source(lambda: source, {})
    if callable(source):
        return create_function_source(source, parameters)
    if isinstance(source, str):
        return (
            create_program_source(source, parameters)
            if is_program(source)
            else create_notation_source([source], parameters, dialect)
        )
    if isinstance(source, list | tuple) and source and all(isinstance(text, str) for text in source):
        return create_notation_source(source, parameters, dialect)
    raise DiceError(
        f"`source` must be table notation, an AnyDice program or a function; got {truncate_repr(source)}.",
        "For example: lambda size: dw.d(6).pool(size).highest(3)",
    )


def create_program_source(text: str, parameters: Mapping[str, Any]) -> ParametricSource:
    """Return the source for the AnyDice program `text`."""
    from ..anydice.program import ProgramTemplate

    values = _parse_integer_parameters(parameters)
    template = ProgramTemplate(text, values)
    return ParametricSource(values, [Evaluator("", template.evaluate)], template.count_dice)


def create_notation_source(
    texts: Sequence[str], parameters: Mapping[str, Any], dialect: str | None
) -> ParametricSource:
    """Return the source with one output for each of `texts`. Each parameter must be read by at least one."""
    values = _parse_integer_parameters(parameters)
    templates = [NotationTemplate(text, dialect, values) for text in texts]
    read_names = dict.fromkeys(name for template in templates for name in template.parameter_defaults)
    for name in read_names:
        if name not in values:
            raise create_missing_parameter_error(name)
    check_parameters_are_read(values, read_names)
    return ParametricSource(
        values,
        [
            Evaluator(template.name, partial(_evaluate_template, template), MeanFinder(template))
            for template in templates
        ],
        lambda combination: sum(template.count_dice(combination) for template in templates),
    )


def create_function_source(function: Callable[..., Any], parameters: Mapping[str, Any]) -> ParametricSource:
    """Return the source that calls `function` with each parameter as a keyword argument, of any type."""
    from inspect import signature

    values = {
        name: collect_parameter_values(name, given)
        for name, given in require_parameter_mapping(parameters).items()
    }
    try:
        signature(function).bind(**values)
    except (TypeError, ValueError) as error:
        raise DiceError(f"`parameters` do not fit the function: {error}.") from None
    default_name = getattr(function, "__name__", "function").strip("<>").replace("lambda", "output 1")

    @wrap_exceptions
    @wraps(function)
    def call_function(*arguments: Any) -> Any:
        return function(**dict(zip(values, arguments)))

    def evaluate(combination: dict[str, Any]) -> list[Output]:
        result = call_function(*combination.values())
        if result is None:
            raise DiceError("The function returned None.", "It must return a die.")
        dice = result if isinstance(result, Mapping) else {default_name: result}
        return [Output(str(name), coerce_die(die)) for name, die in dice.items()]

    # A function's dice cannot be counted, so the order of the values decides ties.
    return ParametricSource(values, [Evaluator("", evaluate)], lambda _: 0)


def _evaluate_template(template: NotationTemplate, combination: dict[str, Any]) -> list[Output]:
    return [template.evaluate(combination)]


def _parse_integer_parameters(parameters: Mapping[str, Any]) -> dict[str, list[int]]:
    return {
        validate_parameter_name(name): parse_parameter_values(name, values)
        for name, values in require_parameter_mapping(parameters).items()
    }
