"""Function calls: memoization, and the choice of backend for a call's cases."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import DiceError, LimitError
from .backends.enumeration import run_stages
from .backends.interpreter import Interpreter, Variables
from .runtime.arguments import BATCH_SIZE, ArgumentCases, coerce_arguments
from .runtime.builtin_functions import Builtin
from .runtime.cache import estimate_key_bytes
from .runtime.context import ExecutionContext
from .runtime.events import CALL_DEPTH_EVENT, EventProbabilities
from .runtime.function_table import Function
from .runtime.notes import has_additive_events
from .runtime.results import ResultWeights, mix_results
from .runtime.values import EMPTY_DIE, Dice, FreeValues, Value

# The result, the height of the call tree, and the truncation events.
type CallOutcome = tuple[Value, int, EventProbabilities | None]

COMPILE_THRESHOLD = 200  # cases and loop iterations, which take about as long to interpret as compiling does
_STAGE_OVERHEAD = 4  # starting the stages of a call takes as long as interpreting this many cases
SYMBOLIC_THRESHOLD = 2000  # cases
# With this multiple of its iterations as credit, an attempt may cost as much as enumerating the call.
_MAX_CREDIT_FACTOR = 4
_RETRY_FACTOR = 3


class Dispatcher:
    def __init__(self, context: ExecutionContext) -> None:
        self.context = context
        self.interpreter = Interpreter(context)
        context.call_function = self.call_function

    def call_function(
        self, function: Function | Builtin, arguments: tuple[Value, ...], free_values: FreeValues
    ) -> Value:
        """Return the result of a call, from the cache if possible."""
        context = self.context
        depth, max_depth = context.depth, context.settings.max_call_depth
        if depth >= max_depth:
            context.reached_depth = depth + 1
            context.events.record(CALL_DEPTH_EVENT, 1.0)
            return EMPTY_DIE
        if isinstance(function, Function):
            function.profile.call_count += 1
        elif function.apply_to_scalars and Dice not in map(type, arguments):  # cheaper than a cache lookup
            scalar_result: Value = function.apply_to_scalars(
                *coerce_arguments(function.parameter_types, arguments)[0]
            )
            return scalar_result
        elif function.is_commutative and type(arguments[1]) is not Dice:
            arguments = arguments[::-1]
        cache, key = context.cache, (function, arguments, free_values, context.settings.cache_key)
        outcome: CallOutcome | None = cache.get(key)
        # An outcome is valid at any depth at which its call tree fits. A truncated one is valid only at its own.
        if outcome is None or depth + outcome[1] > max_depth:
            outcome = cache.get((key, depth))
            if outcome is None:
                outcome = self._evaluate_call(function, arguments, free_values)
                is_truncated = depth + outcome[1] > max_depth
                key_bytes = estimate_key_bytes(arguments + free_values)
                cache.store_entry((key, depth) if is_truncated else key, outcome, outcome[0], key_bytes)
        result, height, events = outcome
        if depth + height > context.reached_depth:
            context.reached_depth = depth + height
        if events:
            for event, probability in events.items():
                context.events.record(event, probability)
        return result

    def _evaluate_call(
        self, function: Function | Builtin, arguments: tuple[Value, ...], free_values: FreeValues
    ) -> CallOutcome:
        context = self.context
        depth, reached_depth, events = context.depth, context.reached_depth, context.events
        if depth >= limits.MAX_CALL_DEPTH:
            raise LimitError(
                f"Function calls are nested more than {limits.MAX_CALL_DEPTH:,} deep.",
                "Check that the recursion ends.",
            )
        caller_events = events.pop_all() if events else None
        context.reached_depth = context.depth = depth + 1
        try:
            values, rolled_indices = coerce_arguments(function.parameter_types, arguments)
            cases = None
            if rolled_indices:
                highest_first = context.settings.highest_first
                cases = ArgumentCases(
                    function.parameter_types, values, rolled_indices, highest_first, context.cache
                )
            if isinstance(function, Builtin):
                result = self._call_builtin(function, values, cases)
            else:
                function.profile.cache_miss_count += 1
                context.reached_depth += function.has_calls  # built-ins may be called without the dispatcher
                if cases:
                    result = self._mix_cases(function, cases, free_values)
                else:
                    result = self._execute_single_case(function, values, free_values)
                if events and function.has_calls:
                    if function.has_additive_events is None:
                        function.has_additive_events = has_additive_events(function, context.functions)
                    if not function.has_additive_events:
                        events.update({event: None for event in events if event is not function})
            return result, context.reached_depth - depth, events.copy() if events else None
        except DiceError as error:
            if isinstance(function, Function) and function.compiled_bodies:
                from .backends.compiler.support import locate_compiled_error

                locate_compiled_error(context.source, error)
            raise
        finally:
            context.depth, context.reached_depth = depth, reached_depth
            if events:
                events.clear()
            if caller_events:
                events.update(caller_events)

    def _call_builtin(self, builtin: Builtin, values: list[Value], cases: ArgumentCases | None) -> Value:
        for value, parameter_type in zip(values, builtin.parameter_types):
            if type(value) is Dice and parameter_type != "d" and not value.die.total:
                return EMPTY_DIE
        if not cases:
            return builtin.apply_to_dice(self.context, *values)
        cases.check_enumeration_cost(cases.count, builtin.display_name)
        results: ResultWeights = {}
        for batch in cases.enumerate_batches():
            for reversed_arguments, weight in batch:
                result = builtin.apply_to_dice(self.context, *reversed_arguments[::-1])
                results[result] = results.get(result, 0) + weight
        return mix_results(results, cases.denominator)

    def _execute_single_case(self, function: Function, values: list[Value], free_values: FreeValues) -> Value:
        result: Value | None
        if body := self._get_compiled_body(function, (*free_values, *values), None):
            function.profile.compiled_case_count += 1
            result = body(*free_values, *values)
        else:
            function.profile.interpreted_case_count += 1
            initial_iteration_count = self.interpreter.iteration_count
            variables: Variables = dict(zip(function.free_variables, free_values))
            variables.update(zip(function.definition.parameters, values))
            result = self.interpreter.execute_block(function.definition.body, variables)
            function.execution_count += self.interpreter.iteration_count - initial_iteration_count
        if result is None:
            self.context.events[function] = 1.0
        return EMPTY_DIE if result is None else result

    def _mix_cases(self, function: Function, cases: ArgumentCases, free_values: FreeValues) -> Value:
        context = self.context
        if not cases.count:
            return EMPTY_DIE
        if context.depth == 1 and (budget := get_current_budget()).progress:
            budget.activity = f"Running {function.display_name}"
        results = None
        if cases.max_roll_count > SYMBOLIC_THRESHOLD:
            results = self._try_symbolic_execution(function, cases, free_values, cases.max_roll_count)
        if results is None:
            results = self._enumerate_cases(function, cases, free_values)
        if None in results:
            context.events.record(function, results[None] / cases.denominator)
        return context.cache.intern_dice(mix_results(results, cases.denominator))

    def _try_symbolic_execution(
        self, function: Function, cases: ArgumentCases, free_values: FreeValues, iteration_count: int
    ) -> ResultWeights | None:
        """Return the results if symbolic execution is cheaper than `iteration_count` iterations.

        Each iteration, enumerated or avoided, earns one credit. An attempt's work limit is a fraction of the cost of
        its credit, which a failure spends. So the failures together cost a fraction of enumerating everything.
        """
        if iteration_count <= max(SYMBOLIC_THRESHOLD, cases.credited_count):
            return None
        function.symbolic_credit += iteration_count - cases.credited_count
        cases.credited_count = iteration_count
        credit = min(function.symbolic_credit, _MAX_CREDIT_FACTOR * iteration_count)
        if credit <= max(function.symbolic_retry_credit, _RETRY_FACTOR * SYMBOLIC_THRESHOLD):
            return None
        from .backends.lowering.call import execute_symbolically

        results = execute_symbolically(self.context, self.interpreter, function, cases, free_values, credit)
        if results is None:
            function.symbolic_credit -= credit
            function.symbolic_retry_credit = max(function.symbolic_retry_credit, _RETRY_FACTOR * credit)
        return results

    def _enumerate_cases(
        self, function: Function, cases: ArgumentCases, free_values: FreeValues
    ) -> ResultWeights:
        """Return the results of the cases, switching to symbolic execution if it wins before a costly stage."""
        context = self.context
        results: ResultWeights = defaultdict(int)
        symbolic_results = None
        event_totals: EventProbabilities = {}

        def finish_case(weight: int) -> None:
            context.events.drain_into(event_totals, weight / cases.denominator)

        def should_stop(iteration_count: int) -> bool:
            nonlocal symbolic_results
            symbolic_results = self._try_symbolic_execution(function, cases, free_values, iteration_count)
            if symbolic_results is None:
                cases.check_enumeration_cost(
                    iteration_count, function.display_name, function.profile.fallback_reason
                )
            return symbolic_results is not None

        inputs = *free_values, *cases.values
        context.cache.pending_results.append(results)
        try:
            if body := self._get_compiled_body(function, inputs, cases):
                run_stages(body(inputs, cases.axis_totals, results, finish_case), cases, should_stop)
            elif cases.count <= BATCH_SIZE or not should_stop(cases.count):
                self._interpret_cases(function, cases, free_values, results, finish_case)
        finally:
            context.cache.pending_results.pop()
        if symbolic_results is not None:
            return symbolic_results
        if body:
            function.profile.compiled_case_count += cases.count
        else:
            function.profile.interpreted_case_count += cases.count
        if event_totals:
            context.events.update(event_totals)
        return results

    def _interpret_cases(
        self,
        function: Function,
        cases: ArgumentCases,
        free_values: FreeValues,
        results: ResultWeights,
        finish_case: Callable[[int], None],
    ) -> None:
        """Interpret the body once for each case. This is the reference semantics of a call."""
        initial_iteration_count, events = self.interpreter.iteration_count, self.context.events
        execute_block, body = self.interpreter.execute_block, function.definition.body
        variables: Variables = dict(zip(function.free_variables, free_values))
        parameters = function.definition.parameters
        bindings = dict(zip(parameters, cases.values))
        for case_number, weight in enumerate(
            cases.enumerate_bindings(parameters, bindings, [*cases.pools]), 1
        ):
            if not case_number % BATCH_SIZE:
                get_current_budget().check()
            variables |= bindings
            result = execute_block(body, variables)
            if type(result) is tuple:
                result = sum(result)
            results[result] += weight
            if events:
                finish_case(weight)
        function.execution_count += self.interpreter.iteration_count - initial_iteration_count

    def _get_compiled_body(
        self, function: Function, inputs: FreeValues, cases: ArgumentCases | None
    ) -> Callable[..., Any] | None:
        """Return the body compiled for the types of `inputs`, once it has run often enough to repay that."""
        if function.execution_count < COMPILE_THRESHOLD:
            function.execution_count += max(cases.count - _STAGE_OVERHEAD, 0) if cases else 1
            if function.execution_count < COMPILE_THRESHOLD:
                return None
        context = self.context
        key: Hashable = tuple(map(type, inputs))
        entry = function.compiled_bodies.get(key)
        # Direct calls do not check the depth, so close to the limit another body is needed.
        if entry and context.depth + entry[1] > context.settings.max_call_depth:
            entry = function.compiled_bodies.get(key := (key, context.depth))
        if not entry:
            from .backends.compiler.entry import compile_function

            entry = function.compiled_bodies[key] = compile_function(
                self.interpreter, function, inputs, cases
            )
        if context.depth + entry[1] > context.reached_depth:
            context.reached_depth = context.depth + entry[1]
        return entry[0]
