"""Executing one AnyDice call symbolically, within a work limit."""

from typing import Any

from ....core.errors import DiceError, LimitError
from ....symbolic.driver import MAX_FACE_COUNT, MAX_ROLL_COUNT, execute_with_restarts
from ....symbolic.queries import QueryEvaluator
from ....symbolic.state import Variables
from ....symbolic.work import UnsupportedOperationError, WorkCounter
from ...runtime.arguments import ArgumentCases
from ...runtime.context import ExecutionContext
from ...runtime.function_table import Function
from ...runtime.results import ResultWeights
from ...runtime.values import FreeValues
from ..interpreter import Interpreter
from .executor import AnyDiceExecutor
from .operators import chain_outcomes
from .translator import CarriedReadError, CarriedValue

MIN_WORK_LIMIT = 500
UNROLLED_PRUNING_THRESHOLD = 50_000  # cases
_MAX_ERROR_SEARCH_CASES = 1_000_000
# A base of work units for the cases, and more for each statement, is about a third of the cost of enumeration.
# That bounds the loss in both directions: after a failed attempt, and where an attempt is abandoned too early.
_CASES_PER_UNIT = 4
_CASES_PER_STATEMENT_UNIT = 8


def execute_symbolically(
    context: ExecutionContext,
    interpreter: Interpreter,
    function: Function,
    cases: ArgumentCases,
    free_values: FreeValues,
    iteration_count: int,
) -> ResultWeights | None:
    """Return the weight of each result, or None if the call is unsupported or `iteration_count` runs are cheaper."""
    profile = function.profile
    if len(cases.pools) > MAX_ROLL_COUNT or any(
        die.size > MAX_FACE_COUNT or len(die.get_complete_weights()) > len(die.weights)
        for die, _ in cases.pools.values()
    ):
        profile.fallback_reason = f"Its dice have more than {MAX_FACE_COUNT:,} faces, or are rounded."
        return None
    executors: list[AnyDiceExecutor] = []

    def run_attempt(queries: QueryEvaluator) -> ResultWeights:
        context.events.clear()
        executor = AnyDiceExecutor(
            interpreter, queries, cases.denominator, iteration_count // _CASES_PER_STATEMENT_UNIT
        )
        executors[:] = [executor]
        variables = _bind_arguments(queries, function, cases, free_values)
        results = executor.execute_body(function, variables, queries.initial_weights, 0)
        results = chain_outcomes(results, lambda value, weights: queries.evaluate_number(value, weights, 0))
        return {result: queries.drop_dead_rolls(weights, 0)[0] for result, weights in results.items()}

    work = WorkCounter(MIN_WORK_LIMIT + iteration_count // _CASES_PER_UNIT)
    try:
        results = execute_with_restarts(run_attempt, work, cases.count > UNROLLED_PRUNING_THRESHOLD)
    except (UnsupportedOperationError, RecursionError, DiceError) as error:
        token_index = executors[0].queries.location or function.definition.token_index
        reason = "is nested too deeply" if isinstance(error, RecursionError) else str(error)
        if isinstance(error, CarriedReadError):
            token_index = error.token_index
        elif isinstance(error, DiceError):
            # Enumeration finds the error that comes first in AnyDice's order, if it can get there in time.
            if cases.count > _MAX_ERROR_SEARCH_CASES or isinstance(error, LimitError):
                raise context.source.locate_error(error, token_index) from None
            reason = "has an error"
        if work.spent <= work.limit:  # a higher work limit would not help this call
            function.symbolic_retry_credit = 4 * cases.count
        context.events.clear()
        profile.fallback_reason = f"Line {context.source.get_line_number(token_index)} {reason}."
        return None
    context.events.update(dict.fromkeys(context.events))
    profile.symbolic_path_count += max(executors[0].max_path_count, len(results))
    profile.symbolic_case_count += cases.count
    return results


def _bind_arguments(
    queries: QueryEvaluator, function: Function, cases: ArgumentCases, free_values: FreeValues
) -> Variables:
    """Return the initial variables of `function`, with a symbolic roll for each rolled argument."""
    parameters = function.definition.parameters
    variables: Variables = dict(zip(function.free_variables, free_values))
    variables.update(dict.fromkeys(function.find_carried_variables(), CarriedValue()))
    variables.update(zip(parameters, cases.values))
    for index, (die, dice_count) in cases.pools.items():
        roll = queries.add_roll(die, dice_count)
        value: Any
        if dice_count > 1:
            value = queries.get_sequence(roll, (), cases.highest_first)
        elif cases.parameter_types[index] == "s":
            value = queries.get_sequence(None, (queries.get_sum_query(roll),), None)
        else:
            value = queries.get_sum_query(roll)
        variables[parameters[index]] = value
    return variables
